"""Deletes the functions that no entry point, linked function or module-level instruction reaches."""

from ...grammar import Op
from ...model import Function, Module, Symbol, get_function
from ...validation.unused_ids import is_exported
from ..actions.source_actions import SourceAction
from ..common.edits import TextEdit
from ..common.symbol_search import SymbolSearch
from ..document import Document, Stream
from .shared.effects import iter_users
from .shared.refactoring import find_def_use_blocker
from .shared.rewrite import Rewrite


def _is_uncalled(symbol: Symbol) -> bool:
    function = get_function(symbol)
    return bool(function) and all(user.function is function for user in iter_users(symbol)) and not is_exported(symbol)


def _create_search(module: Module) -> SymbolSearch:
    return SymbolSearch(module, _is_uncalled)


def _has_uncalled_functions(document: Document) -> bool:
    return document.get_cache(_create_search).find_match() is not None


def _compute_edits(module: Module) -> Stream[TextEdit]:
    """Any operand keeps a function, because OpEnqueueKernel and others name one without a call."""
    uncalled: set[Function] = set()
    worklist: list[Function] = []
    for header in module.find_by_opcode(Op.Function):
        if header.result and header.function:
            if is_exported(header.result) or any(user.function is None for user in iter_users(header.result)):
                worklist.append(header.function)
            else:
                uncalled.add(header.function)
    while worklist:
        symbols = {symbol for inst in module.get_body(worklist.pop()) for symbol in inst.ids}
        callees = uncalled.intersection(map(get_function, symbols))
        uncalled -= callees
        worklist += callees
        yield None
    rewrite = Rewrite(module)
    rewrite.deleted.update(inst for function in uncalled for inst in module.get_body(function))
    yield from rewrite.iter_edits()


DELETE_UNCALLED_FUNCTIONS = SourceAction(
    "deleteUncalledFunctions",
    "Delete uncalled functions",
    _has_uncalled_functions,
    find_def_use_blocker,
    _compute_edits,
)
