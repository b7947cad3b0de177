"""Deletes the instructions in functions that have no side effect, and that no instruction with one depends on."""

from ...model import Module, Symbol
from ..actions.source_actions import SourceAction
from ..common.edits import TextEdit
from ..common.symbol_search import SymbolSearch
from ..document import Document, Stream
from .shared.effects import has_users, is_annotation, is_pure
from .shared.refactoring import find_def_use_blocker
from .shared.rewrite import Rewrite


def _is_dead(symbol: Symbol) -> bool:
    return symbol.definition is not None and not has_users(symbol) and is_pure(symbol.definition)


def _create_search(module: Module) -> SymbolSearch:
    return SymbolSearch(module, _is_dead)


def _has_dead_instructions(document: Document) -> bool:
    return document.get_cache(_create_search).find_match() is not None


def _compute_edits(module: Module) -> Stream[TextEdit]:
    """Liveness propagates from the side effects, so a cycle of phis that only feed each other is dead too."""
    rewrite = Rewrite(module)
    worklist = []
    for inst in module.instructions:
        if is_pure(inst):
            rewrite.deleted.add(inst)
        elif not is_annotation(inst):
            worklist.append(inst)
        yield None
    while worklist:
        yield None
        for symbol in worklist.pop().ids:
            if symbol.definition in rewrite.deleted:
                rewrite.deleted.remove(symbol.definition)
                worklist.append(symbol.definition)
    yield from rewrite.iter_edits()


DELETE_DEAD_INSTRUCTIONS = SourceAction(
    "deleteDeadInstructions", "Delete dead instructions", _has_dead_instructions, find_def_use_blocker, _compute_edits
)
