"""Bitcasts between types whose components differ in width, or that WGSL lacks. The bits pass through 32-bit words.

An f16 is packed and unpacked, as naga rejects `bitcast` between f16 vectors and 32-bit types. Every finite f16 is an
f32, so no rounding occurs.
"""

from collections.abc import Sequence
from itertools import batched

from ....grammar import Op
from ...ast.constructors import extract_parts, make_composite, make_swizzle, make_zero, with_type
from ...ast.expressions import Constant, Expression
from ...ast.types import U32, Scalar, WgslType, make_vector_type
from ...query import QueryDatabase
from ..folding import build_operation, convert_number, reinterpret_bits
from ..polyfills import call_polyfill
from ..registry import register_operator
from .representation import convert_integer, get_components, join_components

_VEC2F = make_vector_type(Scalar.F32, 2)


@register_operator(Op.Bitcast)
def build_bitcast(database: QueryDatabase, type: WgslType, operand: Expression) -> Expression:
    source, target = operand.type.source_scalar, type.source_scalar
    is_native = not operand.type.emulated and not type.emulated
    if is_native:
        result = reinterpret_bits(database, operand, type)
        if source.width == target.width or isinstance(result, Constant):
            return result
    if source.is_integer and target.is_integer and source.width == target.width:
        return convert_integer(database, operand, target)
    if type.is_wide and type.component_count == 1 and source.width == 32:
        return with_type(reinterpret_bits(database, operand, type), type)
    return with_type(_join_words(database, type, _split_into_words(database, operand)), type)


def _split_into_words(database: QueryDatabase, operand: Expression) -> list[Expression]:
    """Return the bits of `operand` as u32 scalars, with zeros after the last component."""
    type, width = operand.type, operand.type.source_scalar.width
    if type.is_wide:
        return [word for component in get_components(operand) for word in extract_parts(component)]
    if width == 32:
        return extract_parts(reinterpret_bits(database, operand, type.with_scalar(Scalar.U32)))
    if type.is_integer and type.length == 1:
        return [convert_integer(database, operand, Scalar.U16)]
    words, count = [], 32 // width
    for indexes in batched(range(type.length), count, strict=False):
        padding = [make_zero(make_vector_type(type.scalar, 1))] * (count - len(indexes))
        group = make_composite(make_vector_type(type.scalar, count), [make_swizzle(operand, indexes), *padding])
        if type.is_float:
            words.append(build_operation(database, "pack2x16float", U32, convert_number(database, group, _VEC2F)))
        else:
            words.append(call_polyfill(database, f"pack_{count}x{width}", U32, group))
    return words


def _join_words(database: QueryDatabase, type: WgslType, words: Sequence[Expression]) -> Expression:
    scalar = type.source_scalar
    if type.is_wide:
        component = make_vector_type(scalar, 1)
        return join_components(type, [make_composite(component, pair) for pair in batched(words, 2, strict=True)])
    if scalar.width == 32:
        return reinterpret_bits(database, join_components(type.with_scalar(Scalar.U32), words), type)
    if type.is_integer and type.length == 1:
        return convert_integer(database, with_type(words[0], make_vector_type(Scalar.U16, 1)), scalar)
    groups, count = [], 32 // scalar.width
    for word, indexes in zip(words, batched(range(type.length), count, strict=False), strict=True):
        if type.is_float:
            group = build_operation(database, "unpack2x16float", _VEC2F, word)
        else:
            argument = reinterpret_bits(database, word, make_vector_type(type.scalar, 1))
            template = f"unpack_{count}x{scalar.width}"
            group = call_polyfill(database, template, make_vector_type(type.scalar, count), argument)
        groups.append(make_swizzle(group, range(len(indexes))))
    joined = groups[0] if len(groups) == 1 else make_composite(type.with_scalar(groups[0].type.scalar), groups)
    return convert_number(database, joined, type)
