"""Numbers the numeric ids from 1, in the order of their definitions. Named ids stay."""

from functools import partial

from ...model import ChangeKind, Changes, Module, Symbol
from ...model.binary_comments import ID_COMMENT, find_binary_header
from ..actions.source_actions import SourceAction
from ..common.descriptions import is_numeric_id
from ..common.edits import TextEdit
from ..common.id_comments import delete_id_comment, replace_binary_header
from ..common.id_numbers import parse_id_number
from ..common.symbol_search import SymbolSearch
from ..document import Document, Stream
from .shared.refactoring import find_def_use_blocker
from .shared.rewrite import Rewrite


def _is_out_of_sequence(module: Module, symbol: Symbol) -> bool:
    """The ids are in sequence exactly if each but %1 is defined after the one with the preceding number."""
    if not is_numeric_id(symbol.name) or symbol.name == "%1":
        return False
    number = parse_id_number(symbol)
    previous = module.symbols.get(f"%{number - 1}") if number else None
    return not (previous and previous.definition and symbol.definition and previous.definition < symbol.definition)


def _create_search(module: Module) -> SymbolSearch:
    search = SymbolSearch(module, partial(_is_out_of_sequence, module))

    def queue_successors(changes: Changes) -> None:
        numbers = filter(None, map(parse_id_number, changes[ChangeKind.DEFINITION]))
        search.queue_symbols(filter(None, (module.symbols.get(f"%{number + 1}") for number in numbers)))

    module.listeners.append(queue_successors)
    return search


def _can_renumber(document: Document) -> bool:
    return document.get_cache(_create_search).find_match() is not None


def _compute_edits(module: Module) -> Stream[TextEdit]:
    rewrite = Rewrite(module)
    symbols = [inst.result for inst in module.instructions if inst.result and is_numeric_id(inst.result.name)]
    for number, symbol in enumerate(symbols, 1):
        if symbol.name != f"%{number}":
            rewrite.replace_id(symbol.occurrences, symbol, f"%{number}")
        yield None
    yield from rewrite.iter_edits()
    if header := find_binary_header(module.source):
        # Without their id comments, the named ids of an opened binary take the numbers from the new bound up.
        for inst in module.instructions:
            if inst.result and ID_COMMENT.search(module.source.buffer.lines[module.source.get_line_number(inst)]):
                yield from delete_id_comment(module, inst)
            yield None
        yield replace_binary_header(module, header._replace(bound=len(symbols) + 1, largest_id=None))


RENUMBER_IDS = SourceAction("renumberIds", "Renumber ids", _can_renumber, find_def_use_blocker, _compute_edits)
