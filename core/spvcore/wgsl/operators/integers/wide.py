"""Arithmetic on wide integers, one component at a time. Most operations are calls of polyfills."""

import operator
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from ....grammar import Op
from ...ast.constructors import (
    cast_signedness,
    extract_parts,
    make_call,
    make_literal,
    make_swizzle,
    negate_condition,
    with_type,
)
from ...ast.expressions import Expression
from ...ast.types import BOOL, F32, U32, Scalar, ScalarKind, WgslType, make_vector_type
from ...opcodes import make_glsl_key
from ...query import QueryDatabase
from ..evaluation import divide_truncating
from ..folding import build_operation, convert_number, defer_to_runtime
from ..registry import Operator
from .representation import (
    call_wide_polyfill,
    convert_integer,
    convert_signedness,
    get_components,
    get_known_integers,
    join_components,
    make_integer_constant,
    make_unemulated_error,
)

_SIGNED, _UNSIGNED = ScalarKind.SIGNED, ScalarKind.UNSIGNED
_WORDS = make_vector_type(Scalar.U32, 2)


class _Polyfill(NamedTuple):
    template: str
    kind: ScalarKind = _UNSIGNED
    """How `evaluate` reads wide operands."""
    evaluate: Callable[..., int] | None = None
    """For what OpSpecConstantOp allows, as the length of an array may depend on it."""


_POLYFILLS = {
    Op.IAdd: _Polyfill("add_u64", _UNSIGNED, operator.add),
    Op.ISub: _Polyfill("sub_u64", _UNSIGNED, operator.sub),
    Op.IMul: _Polyfill("mul_u64", _UNSIGNED, operator.mul),
    Op.SNegate: _Polyfill("negate_i64", _SIGNED, operator.neg),
    Op.UDiv: _Polyfill("div_u64", _UNSIGNED, operator.floordiv),
    Op.UMod: _Polyfill("rem_u64", _UNSIGNED, operator.mod),
    Op.SDiv: _Polyfill("div_i64", _SIGNED, divide_truncating),
    Op.SRem: _Polyfill("rem_i64", _SIGNED, lambda left, right: left - right * divide_truncating(left, right)),
    Op.SMod: _Polyfill("mod_i64", _SIGNED, operator.mod),
    Op.ShiftLeftLogical: _Polyfill("shift_left_u64", _UNSIGNED, lambda base, count: base << count % 64),
    Op.ShiftRightLogical: _Polyfill("shift_right_u64", _UNSIGNED, lambda base, count: base >> count % 64),
    Op.ShiftRightArithmetic: _Polyfill("shift_right_i64", _SIGNED, lambda base, count: base >> count % 64),
    Op.ULessThan: _Polyfill("less_u64", _UNSIGNED, operator.lt),
    Op.SLessThan: _Polyfill("less_i64", _SIGNED, operator.lt),
    Op.BitFieldInsert: _Polyfill("insert_bits_u64"),
    Op.BitFieldUExtract: _Polyfill("extract_bits_u64"),
    Op.BitFieldSExtract: _Polyfill("extract_bits_i64"),
    # These two give only the high half of the product.
    Op.UMulExtended: _Polyfill("mul_high_u64"),
    Op.SMulExtended: _Polyfill("mul_high_i64"),
    make_glsl_key("SAbs"): _Polyfill("abs_i64"),
    make_glsl_key("SSign"): _Polyfill("sign_i64"),
    make_glsl_key("UMin"): _Polyfill("min_u64"),
    make_glsl_key("UMax"): _Polyfill("max_u64"),
    make_glsl_key("SMin"): _Polyfill("min_i64"),
    make_glsl_key("SMax"): _Polyfill("max_i64"),
}
_BITWISE_OPERATORS = {Op.BitwiseAnd: "&", Op.BitwiseOr: "|", Op.BitwiseXor: "^", Op.Not: "~"}
# In terms of "less than": whether the operands are swapped, and whether the result is negated.
_ORDERINGS = {"GreaterThan": (True, False), "LessThanEqual": (True, True), "GreaterThanEqual": (False, True)}
_BIT_SEARCHES = {"FindILsb": "lowest_bit_u64", "FindUMsb": "highest_bit_u64", "FindSMsb": "highest_bit_i64"}


def _call_polyfill(polyfill: _Polyfill, database: QueryDatabase, type: WgslType, *operands: Expression) -> Expression:
    arguments = [
        convert_signedness(database, operand, polyfill.kind)
        if operand.type.is_wide
        else cast_signedness(operand, Scalar.U32)
        for operand in operands
    ]
    values = [value for argument in arguments for value in get_known_integers(argument) or ()]
    if polyfill.evaluate and len(values) == len(arguments):
        with suppress(ZeroDivisionError):
            result = polyfill.evaluate(*values)
            return make_literal(result, BOOL) if type is BOOL else make_integer_constant(result, type)
    return call_wide_polyfill(database, polyfill.template, type, *arguments)


def _build_bitwise(symbol: str, database: QueryDatabase, type: WgslType, *operands: Expression) -> Expression:
    return build_operation(database, symbol, type, *operands)


def _build_equality(is_equal: bool, database: QueryDatabase, type: WgslType, *operands: Expression) -> Expression:
    left, right = operands
    if left.value is not None and right.value is not None:
        return make_literal((left.value == right.value) == is_equal, BOOL)
    words = build_operation(database, "==" if is_equal else "!=", _WORDS.with_scalar(Scalar.BOOL), left, right)
    return make_call("all" if is_equal else "any", BOOL, words)


def _build_ordering(
    less_than: str, is_swapped: bool, is_negated: bool, database: QueryDatabase, type: WgslType, *operands: Expression
) -> Expression:
    result = _OPERATORS[less_than](database, type, *(operands[::-1] if is_swapped else operands))
    return negate_condition(result) if is_negated else result


def _build_clamp(
    prefix: str, database: QueryDatabase, type: WgslType, value: Expression, low: Expression, high: Expression
) -> Expression:
    raised = _OPERATORS[make_glsl_key(f"{prefix}Max")](database, type, value, low)
    return _OPERATORS[make_glsl_key(f"{prefix}Min")](database, type, raised, high)


def _build_bit_count(database: QueryDatabase, type: WgslType, operand: Expression) -> Expression:
    words = convert_integer(database, convert_signedness(database, operand, _UNSIGNED), Scalar.U64)
    counts = (make_call("countOneBits", U32, word) for word in extract_parts(words))
    return convert_integer(database, build_operation(database, "+", U32, *counts), type.source_scalar)


def _build_bit_reversal(database: QueryDatabase, type: WgslType, operand: Expression) -> Expression:
    return make_call("reverseBits", type, make_swizzle(operand, (1, 0)))


def _build_bit_search(template: str, database: QueryDatabase, type: WgslType, operand: Expression) -> Expression:
    position = call_wide_polyfill(database, template, make_vector_type(Scalar.I32, 1), operand)
    return convert_integer(database, position, type.source_scalar)


def _convert_from_float(template: str, database: QueryDatabase, type: WgslType, operand: Expression) -> Expression:
    return call_wide_polyfill(database, template, type, convert_number(database, operand, F32))


def _convert_to_float(template: str, database: QueryDatabase, type: WgslType, operand: Expression) -> Expression:
    """An integer that f32 must round is too large for f16, so converting through f32 never rounds twice."""
    return convert_number(database, call_wide_polyfill(database, template, F32, operand), type)


def _build_ldexp(database: QueryDatabase, type: WgslType, significand: Expression, exponent: Expression) -> Expression:
    bounds = (make_integer_constant(bound, exponent.type) for bound in (Scalar.I16.minimum, Scalar.I16.maximum))
    clamped = convert_integer(database, _build_clamp("S", database, exponent.type, exponent, *bounds), Scalar.I32)
    return build_operation(database, "ldexp", type, significand, defer_to_runtime(database, clamped))


_OPERATORS: dict[str, Operator] = {
    **{key: partial(_call_polyfill, polyfill) for key, polyfill in _POLYFILLS.items()},
    **{op: partial(_build_bitwise, symbol) for op, symbol in _BITWISE_OPERATORS.items()},
    **{
        f"Op{prefix}{name}": partial(_build_ordering, f"Op{prefix}LessThan", *row)
        for name, row in _ORDERINGS.items()
        for prefix in "SU"
    },
    **{make_glsl_key(f"{prefix}Clamp"): partial(_build_clamp, prefix) for prefix in "SU"},
    **{make_glsl_key(name): partial(_build_bit_search, template) for name, template in _BIT_SEARCHES.items()},
    Op.IEqual: partial(_build_equality, True),
    Op.INotEqual: partial(_build_equality, False),
    Op.BitCount: _build_bit_count,
    Op.BitReverse: _build_bit_reversal,
    Op.ConvertFToU: partial(_convert_from_float, "u64_from_f32"),
    Op.ConvertFToS: partial(_convert_from_float, "i64_from_f32"),
    Op.ConvertUToF: partial(_convert_to_float, "f32_from_u64"),
    Op.ConvertSToF: partial(_convert_to_float, "f32_from_i64"),
    make_glsl_key("Ldexp"): _build_ldexp,
    Op.Select: lambda database, type, condition, if_true, if_false: build_operation(
        database, "select", type, if_false, if_true, condition
    ),
}


def build_wide_operation(database: QueryDatabase, key: str, type: WgslType, *operands: Expression) -> Expression:
    """A scalar operand of a vector operation, such as a bit offset, applies to every component."""
    if key not in _OPERATORS:
        raise make_unemulated_error(key, "64-bit")
    count, component = type.component_count, make_vector_type(type.source_scalar, 1)
    columns = [
        get_components(operand) if operand.type.component_count > 1 else [operand] * count for operand in operands
    ]
    results = (_OPERATORS[key](database, component, *arguments) for arguments in zip(*columns, strict=True))
    return join_components(type, [with_type(result, component) for result in results])
