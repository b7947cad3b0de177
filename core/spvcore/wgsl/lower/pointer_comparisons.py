"""Comparisons and differences of pointers into one array, which become those of their indexes."""

from collections.abc import Sequence
from functools import reduce

from ...grammar import Op
from ...model import Symbol
from ..analysis.pointers import may_be_null
from ..ast.constructors import cast_signedness, make_binary, make_literal, negate_condition
from ..ast.expressions import Expression
from ..ast.types import BOOL, I32, Scalar
from ..errors import UNSUPPORTED_INSTRUCTION, TranslationError
from ..memory.emitter import AccessPath, Emitter
from ..memory.pointers import check_element_stride, get_path_shape, resolve_access_path
from ..operators.folding import build_operation
from ..operators.integers import convert_integer
from .instructions import register_lowering


def _resolve_operands(emitter: Emitter, pointers: Sequence[Symbol]) -> list[AccessPath]:
    """Return paths that differ only in array indexes."""
    subject = f"WGSL supports {emitter.inst.op} only"
    if any(may_be_null(emitter.database, pointer) for pointer in pointers):
        message = f"{subject} on pointers that cannot be null; keep an index instead, with -1 for null"
        raise TranslationError(UNSUPPORTED_INSTRUCTION, message)
    left, right = paths = [resolve_access_path(emitter, pointer) for pointer in pointers]
    # Two descriptors may be bound to the same memory.
    has_descriptor_index = left.root.type.pointee.is_array and left.root.type.pointee.innermost.is_block
    if (
        get_path_shape(left) != get_path_shape(right)
        or emitter.database.get_id_info(left.root).op == Op.Select
        or (has_descriptor_index and left.indexes[:1] != right.indexes[:1])
    ):
        message = f"{subject} on pointers that are known to point into the same array; compare indexes instead"
        raise TranslationError(UNSUPPORTED_INSTRUCTION, message)
    return [AccessPath(root, [cast_signedness(index, Scalar.I32) for index in indexes]) for root, indexes in paths]


@register_lowering(Op.PtrEqual)
def _lower_pointer_equality(emitter: Emitter, *pointers: Symbol) -> Expression:
    left, right = _resolve_operands(emitter, pointers)
    pairs = (pair for pair in zip(left.indexes, right.indexes, strict=True) if pair[0] != pair[1])
    tests = [build_operation(emitter.database, "==", BOOL, *pair) for pair in pairs]
    return reduce(lambda first, second: make_binary("&&", BOOL, first, second), tests or [make_literal(True, BOOL)])


@register_lowering(Op.PtrNotEqual)
def _lower_pointer_inequality(emitter: Emitter, *pointers: Symbol) -> Expression:
    return negate_condition(_lower_pointer_equality(emitter, *pointers))


@register_lowering(Op.PtrDiff)
def _lower_pointer_difference(emitter: Emitter, *pointers: Symbol) -> Expression:
    """The result is undefined unless both point into one array, so only their last indexes matter."""
    left, right = _resolve_operands(emitter, pointers)
    check_element_stride(emitter, emitter.inst, left)
    difference = build_operation(emitter.database, "-", I32, left.indexes[-1], right.indexes[-1])
    return convert_integer(emitter.database, difference, emitter.result_type.source_scalar)
