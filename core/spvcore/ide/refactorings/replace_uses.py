"""Replaces all uses of a local value with another value of the same type."""

from collections.abc import Iterator
from itertools import islice

from ...grammar import Op
from ...model import Instruction, Module, Symbol
from ...support.messages import truncate_text
from ..document import Cursor, Document, OperationRejected
from .shared.control_flow import get_complete_cfg
from .shared.refactoring import Refactoring, RefactoringOffer
from .shared.rewrite import Rewrite
from .shared.values import find_local_value, is_data_type, replace_value

MAX_OFFER_COUNT = 3


def _find_conflict(module: Module, inst: Instruction, replacement: Symbol) -> str | None:
    """Return why `replacement` cannot replace the result of `inst`, or None."""
    definition = replacement.definition
    if definition is None or definition.op == Op.Function or replacement.type != inst.type:
        return f"it is not a value of type {inst.type}"
    is_copy = inst.op == Op.CopyObject and replacement in inst.operands and inst.type.op != Op.TypeSampledImage
    if not (is_copy or is_data_type(inst.type)):
        return f"a value of type {inst.type} can be replaced only with the operand of its OpCopyObject"
    return None if _is_dominator(module, definition, inst) else "its definition does not dominate that value's"


def _is_dominator(module: Module, definition: Instruction, inst: Instruction) -> bool:
    if not definition < inst or definition.function not in (None, inst.function):
        return False
    if definition.block is None or inst.block is None:
        return True
    return bool(get_complete_cfg(module, inst.function)) and definition.block.dominates(inst.block)


def _iter_offers(document: Document, cursor: Cursor) -> Iterator[RefactoringOffer]:
    """A code action takes no input, so the candidates are the operands of the definition."""
    if inst := find_local_value(cursor):
        operands = (symbol for symbol in dict.fromkeys(inst.ids) if not _find_conflict(document.module, inst, symbol))
        for operand in islice(operands, MAX_OFFER_COUNT):
            yield RefactoringOffer(f"Replace all uses of {inst.result} with {operand}", operand.name)


def _build_rewrite(document: Document, cursor: Cursor, name: str) -> Rewrite | None:
    module, inst = document.module, find_local_value(cursor)
    if inst is None or inst.result is None:
        return None
    replacement = module.symbols.get(name)
    if conflict := _find_conflict(module, inst, replacement) if replacement else "it is not defined":
        raise OperationRejected(f"{truncate_text(name) or 'An empty id'} cannot replace {inst.result}: {conflict}")
    return replace_value(Rewrite(module), inst.result, name)


REPLACE_USES = Refactoring("replaceUses", _iter_offers, _build_rewrite)
