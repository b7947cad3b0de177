"""Chooses how to build an operator, by the widths of its types, and composes those that are several operations."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

from ....grammar import Op
from ...ast.constructors import make_composite, with_type
from ...ast.expressions import Expression
from ...ast.types import SCALARS, Scalar, ScalarKind, WgslType, make_vector_type
from ...opcodes import make_glsl_key
from ...query import QueryDatabase
from ..composites import UNDEFINED_COMPONENT
from ..polyfills import call_polyfill
from ..registry import OPERATORS, Operator
from .bitcasts import build_bitcast
from .narrow import build_narrow_operation
from .representation import (
    call_wide_polyfill,
    convert_integer,
    convert_signedness,
    convert_to_index,
    get_components,
    make_integer_constant,
)
from .wide import build_wide_operation

_SIGNED, _UNSIGNED = ScalarKind.SIGNED, ScalarKind.UNSIGNED
# The position of the first operand that is a count, an offset or an index. All later ones are too.
_FIRST_INDEX_OPERAND = {
    **dict.fromkeys((Op.ShiftLeftLogical, Op.ShiftRightLogical, Op.ShiftRightArithmetic, Op.VectorExtractDynamic), 1),
    **dict.fromkeys((Op.BitFieldSExtract, Op.BitFieldUExtract), 1),
    Op.BitFieldInsert: 2,
}
_DOT_KINDS = {"S": (_SIGNED, _SIGNED), "U": (_UNSIGNED, _UNSIGNED), "SU": (_SIGNED, _UNSIGNED)}
_STRUCTURAL_OPS = (Op.CompositeExtract, Op.CompositeInsert, Op.VectorExtractDynamic)
"""These only move components, however those are held."""


def build_operator(database: QueryDatabase, key: str, type: WgslType, operands: Sequence[Any]) -> Expression:
    """Apply the operator `key` to `operands`, which may be or give integers of any width."""
    if not _has_emulated_type(type, operands):
        return OPERATORS[key](database, type, *operands)
    if first := _FIRST_INDEX_OPERAND.get(key):
        operands = [*operands[:first], *(convert_to_index(database, operand) for operand in operands[first:])]
    if key in _COMPOSED_OPERATORS:
        return with_type(_COMPOSED_OPERATORS[key](database, type, *operands), type)
    return _build_primitive(database, key, type, *operands)


def _has_emulated_type(type: WgslType, operands: Sequence[Any]) -> bool:
    for operand in operands:
        if isinstance(operand, Expression) and operand.type.emulated is not None:
            return True
    return type.emulated is not None


def _build_primitive(database: QueryDatabase, key: str, type: WgslType, *operands: Expression) -> Expression:
    if type.is_wide or any(operand.type.is_wide for operand in operands):
        return build_wide_operation(database, key, type, *operands)
    if key != Op.Select and _has_emulated_type(type, operands):
        return build_narrow_operation(database, key, type, *operands)
    return with_type(OPERATORS[key](database, type, *operands), type)


def _build_conversion(kind: ScalarKind, database: QueryDatabase, type: WgslType, operand: Expression) -> Expression:
    is_extension = type.source_scalar.width > operand.type.source_scalar.width
    source = convert_signedness(database, operand, kind) if is_extension else operand
    return convert_integer(database, source, type.source_scalar)


def _build_composite(database: QueryDatabase, type: WgslType, *parts: Expression) -> Expression:
    """The parts of a vector may be shorter vectors, which the constructor of an array does not accept."""
    return make_composite(type, [one for part in parts for one in get_components(part)] if type.is_wide else parts)


def _build_shuffle(
    database: QueryDatabase, type: WgslType, first: Expression, second: Expression, *indexes: int
) -> Expression:
    if not type.is_wide:
        return OPERATORS[Op.VectorShuffle](database, type, first, second, *indexes)
    components = [*get_components(first), *get_components(second)]
    return make_composite(type, [components[0 if index == UNDEFINED_COMPONENT else index] for index in indexes])


def _build_carry_operation(
    op: str, database: QueryDatabase, type: WgslType, left: Expression, right: Expression
) -> Expression:
    """Return a struct of the sum or difference, and of its carry or borrow."""
    part = type.get_part_type(0)
    low = _build_primitive(database, op, part, left, right)
    compared = (low, left) if op == Op.IAdd else (left, right)
    overflows = _build_primitive(database, Op.ULessThan, make_vector_type(Scalar.BOOL, part.component_count), *compared)
    one, zero = (make_integer_constant(value, part) for value in (1, 0))
    return make_composite(type, [low, _build_primitive(database, Op.Select, part, overflows, one, zero)])


def _build_extended_product(
    op: str, kind: ScalarKind, database: QueryDatabase, type: WgslType, *factors: Expression
) -> Expression:
    part = type.get_part_type(0)
    if part.is_wide:
        high = build_wide_operation(database, op, part, *factors)
    else:
        word = part.with_scalar(SCALARS[kind, 32])
        extended = (_build_conversion(kind, database, word, factor) for factor in factors)
        product = _build_primitive(database, Op.IMul, word, *extended)
        count = make_integer_constant(part.source_scalar.width, word)
        shifted = _build_primitive(database, Op.ShiftRightLogical, word, product, count)
        high = convert_integer(database, shifted, part.source_scalar)
    return make_composite(type, [_build_primitive(database, Op.IMul, part, *factors), high])


def _build_dot(prefix: str, database: QueryDatabase, type: WgslType, *operands: Any) -> Expression:
    """Any operand after the two vectors is a Packed Vector Format, which their being scalars already implies."""
    kinds, vectors = _DOT_KINDS[prefix], []
    scalar = SCALARS[kinds[0], max(type.source_scalar.width, 32)]
    for kind, vector in zip(kinds, operands, strict=False):
        is_packed = vector.type.component_count == 1
        unpacked = build_bitcast(database, make_vector_type(SCALARS[kind, 8], 4), vector) if is_packed else vector
        vectors.append(convert_integer(database, convert_signedness(database, unpacked, kind), scalar))
    sum_type = make_vector_type(scalar, 1)
    if type.is_wide:
        pairs = zip(*map(get_components, vectors), strict=True)
        products = [_build_primitive(database, Op.IMul, sum_type, *pair) for pair in pairs]
        total = reduce(partial(_build_primitive, database, Op.IAdd, sum_type), products)
    else:
        total = with_type(OPERATORS[f"Op{prefix}Dot"](database, sum_type, *vectors), sum_type)
    return convert_integer(database, total, type.source_scalar)


def _build_saturating_dot(prefix: str, database: QueryDatabase, type: WgslType, *operands: Any) -> Expression:
    """Only the addition of the accumulator saturates: any other overflow is undefined."""
    kind = _DOT_KINDS[prefix][0]
    scalar = SCALARS[kind, type.source_scalar.width]
    sum_type = make_vector_type(SCALARS[kind, max(scalar.width, 32)], 1)
    total = _build_dot(prefix, database, sum_type, *operands[:2])
    accumulator = convert_integer(database, convert_signedness(database, operands[2], kind), sum_type.source_scalar)
    if type.is_wide:
        template = "add_saturating_i64" if kind is _SIGNED else "add_saturating_u64"
        return call_wide_polyfill(database, template, type, total, accumulator)
    result = call_polyfill(database, "add_saturating", sum_type, total, accumulator)
    if type.is_narrow:
        bounds = (make_integer_constant(bound, sum_type) for bound in (scalar.minimum, scalar.maximum))
        result = _build_primitive(database, make_glsl_key(f"{prefix[0]}Clamp"), sum_type, result, *bounds)
    return convert_integer(database, with_type(result, make_vector_type(scalar, 1)), type.source_scalar)


_COMPOSED_OPERATORS: dict[str, Operator] = {
    **{op: OPERATORS[op] for op in _STRUCTURAL_OPS},
    **{f"Op{prefix}Dot": partial(_build_dot, prefix) for prefix in _DOT_KINDS},
    **{f"Op{prefix}DotAccSat": partial(_build_saturating_dot, prefix) for prefix in _DOT_KINDS},
    Op.Bitcast: build_bitcast,
    Op.SConvert: partial(_build_conversion, _SIGNED),
    Op.UConvert: partial(_build_conversion, _UNSIGNED),
    Op.CompositeConstruct: _build_composite,
    Op.VectorShuffle: _build_shuffle,
    Op.IAddCarry: partial(_build_carry_operation, Op.IAdd),
    Op.ISubBorrow: partial(_build_carry_operation, Op.ISub),
    Op.UMulExtended: partial(_build_extended_product, Op.UMulExtended, _UNSIGNED),
    Op.SMulExtended: partial(_build_extended_product, Op.SMulExtended, _SIGNED),
}
