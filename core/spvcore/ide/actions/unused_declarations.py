"""Removes unused declarations, with their names and decorations."""

from collections.abc import Iterator

from ...grammar import Op
from ...model import CONSTANT_OPS, GROUP_DECORATE_OPS, VARIABLE_OPS, Instruction, Module, Symbol
from ...validation.unused_ids import is_exported
from ..common.edits import TextEdit
from ..common.hazards import Hazard
from ..common.id_comments import delete_instructions
from ..document import Document

_DECLARATION_OPS = CONSTANT_OPS | VARIABLE_OPS | {Op.Undef, Op.ExtInstImport, Op.String}


def has_unused(document: Document) -> bool:
    return any(map(_is_removable, document.unused_ids.symbols))


def find_blocker(document: Document) -> str | None:
    """Any hazard may be the only use of a declaration."""
    return document.hazards.describe_first(Hazard)


def remove_unused(module: Module) -> Iterator[TextEdit | None]:
    removed: set[Instruction] = set()
    yield from iter_removal_steps([*module.symbols.values()], removed)
    yield from delete_instructions(module, sorted(removed))


def iter_removal_steps(worklist: list[Symbol], removed: set[Instruction]) -> Iterator[None]:
    """Add to `removed` each declaration in `worklist` that only removed instructions use, transitively."""
    while worklist:
        symbol = worklist.pop()
        if symbol.definition and symbol.definition not in removed and _is_removable(symbol):
            owned = {symbol.definition, *symbol.annotations}
            if all(inst in owned or inst in removed for inst in symbol.occurrences):
                removed |= owned
                worklist += (operand for inst in owned for operand in inst.ids)
        yield None


def _is_removable(symbol: Symbol) -> bool:
    inst = symbol.definition
    if inst is None or inst.template.is_malformed or not (inst.declares_type or inst.op in _DECLARATION_OPS):
        return False
    # A group decoration instruction decorates other ids too.
    return not is_exported(symbol) and not any(user.op in GROUP_DECORATE_OPS for user in symbol.annotations)
