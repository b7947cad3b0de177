"""Arithmetic, bitwise, logical and relational instructions.

In SPIR-V the opcode says whether an integer is signed. In WGSL its type does, so operands are cast to suit the opcode,
and results are cast back.
"""

import operator
from functools import partial

from ...grammar import Op
from ..ast.constructors import (
    cast_signedness,
    extract_parts,
    make_call,
    make_composite,
    make_constant,
    make_conversion,
    make_runtime_call,
    make_transpose,
    make_unary,
    negate_condition,
)
from ..ast.expressions import Constant, Effect, EvaluationStage, Expression
from ..ast.types import Scalar, TypeKind, WgslType, make_vector_type
from ..query import QueryDatabase
from .evaluation import iter_scalars, map_components
from .folding import build_operation, convert_number
from .polyfills import call_polyfill
from .registry import OPERATORS, register_operator

SIGNED, UNSIGNED = Scalar.I32, Scalar.U32
ANY_SIGN = Scalar.NONE
"""The result is the same for both signednesses, so the operands need only agree."""

_ORDERINGS = {"LessThan": "<", "LessThanEqual": "<=", "GreaterThan": ">", "GreaterThanEqual": ">="}
# The WGSL operator or function, and the signedness of its integer operands.
_OPERATIONS: dict[str, tuple[str, Scalar]] = {
    **dict.fromkeys((Op.IAdd, Op.FAdd), ("+", ANY_SIGN)),
    **dict.fromkeys((Op.ISub, Op.FSub, Op.FNegate), ("-", ANY_SIGN)),
    **dict.fromkeys((Op.IMul, Op.FMul, Op.VectorTimesScalar, Op.MatrixTimesScalar), ("*", ANY_SIGN)),
    **dict.fromkeys((Op.MatrixTimesVector, Op.VectorTimesMatrix, Op.MatrixTimesMatrix), ("*", ANY_SIGN)),
    Op.SNegate: ("-", SIGNED),
    Op.FDiv: ("/", ANY_SIGN),
    Op.SDiv: ("/", SIGNED),
    Op.UDiv: ("/", UNSIGNED),
    Op.FRem: ("%", ANY_SIGN),
    Op.SRem: ("%", SIGNED),
    Op.UMod: ("%", UNSIGNED),
    Op.BitwiseAnd: ("&", ANY_SIGN),
    Op.BitwiseOr: ("|", ANY_SIGN),
    Op.BitwiseXor: ("^", ANY_SIGN),
    Op.Not: ("~", ANY_SIGN),
    Op.BitCount: ("countOneBits", ANY_SIGN),
    Op.BitReverse: ("reverseBits", ANY_SIGN),
    Op.Dot: ("dot", ANY_SIGN),
    Op.All: ("all", ANY_SIGN),
    Op.Any: ("any", ANY_SIGN),
    **dict.fromkeys((Op.IEqual, Op.LogicalEqual, Op.FOrdEqual), ("==", ANY_SIGN)),
    **dict.fromkeys((Op.INotEqual, Op.LogicalNotEqual), ("!=", ANY_SIGN)),
    **{
        f"Op{prefix}{relation}": (symbol, sign)
        for relation, symbol in _ORDERINGS.items()
        for prefix, sign in (("S", SIGNED), ("U", UNSIGNED), ("FOrd", ANY_SIGN))
    },
}
# An unordered comparison is true for a NaN, so it is the negation of the opposite ordered one.
_NEGATED_OPS = {
    Op.FUnordEqual: Op.FOrdNotEqual,
    Op.FUnordNotEqual: Op.FOrdEqual,
    Op.FUnordLessThan: Op.FOrdGreaterThanEqual,
    Op.FUnordLessThanEqual: Op.FOrdGreaterThan,
    Op.FUnordGreaterThan: Op.FOrdLessThanEqual,
    Op.FUnordGreaterThanEqual: Op.FOrdLessThan,
    Op.Ordered: Op.Unordered,
}
_POLYFILLS = {
    Op.FMod: "fmod",
    Op.FOrdNotEqual: "ordered_not_equal",
    Op.LessOrGreater: "ordered_not_equal",
    Op.IsNan: "is_nan",
    Op.IsInf: "is_inf",
    Op.Unordered: "unordered",
}
_DERIVATIVES = {
    f"Op{opcode}{control}": f"{function}{control}"
    for opcode, function in (("DPdx", "dpdx"), ("DPdy", "dpdy"), ("Fwidth", "fwidth"))
    for control in ("", "Coarse", "Fine")
}
_INTEGER_DOT_SIGNS = {"S": (SIGNED, SIGNED), "U": (UNSIGNED, UNSIGNED), "SU": (SIGNED, UNSIGNED)}
_UNPACK_FUNCTIONS = {SIGNED: "unpack4xI8", UNSIGNED: "unpack4xU8"}


def build_with_signedness(
    operation: str, sign: Scalar, database: QueryDatabase, type: WgslType, *operands: Expression
) -> Expression:
    """Apply `operation`, reading integer `operands` as `sign`."""
    if not operands[0].type.scalar.is_integer:
        return build_operation(database, operation, type, *operands)
    if sign is ANY_SIGN:
        sign = _choose_signedness(operands, type.scalar)
    arguments = [cast_signedness(operand, sign) for operand in operands]
    result_type = type.with_scalar(sign) if type.is_integer else type
    return cast_signedness(build_operation(database, operation, result_type, *arguments), type.scalar)


def _choose_signedness(operands: tuple[Expression, ...], result: Scalar) -> Scalar:
    """Return the one that needs fewest casts. A literal needs none, but a sole literal keeps its type."""
    signs = {operand.type.scalar for operand in operands if not isinstance(operand, Constant) or len(operands) == 1}
    if len(signs) == 1:
        return signs.pop()
    return result if result.is_integer else operands[0].type.scalar


def build_polyfill_call(template: str, database: QueryDatabase, type: WgslType, *operands: Expression) -> Expression:
    return call_polyfill(database, template, type, *operands)


def _build_negation(opposite: str, database: QueryDatabase, type: WgslType, *operands: Expression) -> Expression:
    return make_unary("!", OPERATORS[opposite](database, type, *operands))


def _build_derivative(function: str, database: QueryDatabase, type: WgslType, operand: Expression) -> Expression:
    """WGSL has derivatives only of f32."""
    wide = convert_number(database, operand, type.with_scalar(Scalar.F32))
    return convert_number(database, make_runtime_call(function, wide.type, wide, effect=Effect.CONVERGENT), type)


@register_operator(Op.LogicalNot)
def _build_logical_not(database: QueryDatabase, type: WgslType, operand: Expression) -> Expression:
    return negate_condition(operand) if operand.value is None else build_operation(database, "!", type, operand)


def _build_logical_operation(symbol: str, database: QueryDatabase, type: WgslType, *operands: Expression) -> Expression:
    """Both operands are already evaluated, so short-circuiting is safe. Inlining undoes it where it would not be."""
    return build_operation(database, symbol * 2 if type.kind is TypeKind.SCALAR else symbol, type, *operands)


@register_operator(Op.Transpose)
def _build_transpose(database: QueryDatabase, type: WgslType, matrix: Expression) -> Expression:
    return make_transpose(matrix)


@register_operator(Op.OuterProduct)
def _build_outer_product(database: QueryDatabase, type: WgslType, column: Expression, row: Expression) -> Expression:
    columns = [build_operation(database, "*", column.type, column, factor) for factor in extract_parts(row)]
    return make_composite(type, columns)


@register_operator(Op.SMod)
def _build_signed_modulo(database: QueryDatabase, type: WgslType, *operands: Expression) -> Expression:
    """The result has the sign of the divisor. It is not a call if it can be early enough to size a workgroup."""
    dividend, divisor = (cast_signedness(operand, SIGNED) for operand in operands)
    signed = dividend.type
    divisors = [] if divisor.value is None else list(iter_scalars(divisor.value))
    if divisors and all(divisors) and dividend.value is not None:
        result = make_constant(map_components(operator.mod, dividend.value, divisor.value), signed)
    elif divisors and dividend.stage is EvaluationStage.OVERRIDE and all(0 < value <= 2**30 for value in divisors):
        remainder = build_operation(database, "%", signed, dividend, divisor)
        result = build_operation(
            database, "%", signed, build_operation(database, "+", signed, remainder, divisor), divisor
        )
    else:
        result = call_polyfill(database, "smod", signed, dividend, divisor)
    return cast_signedness(result, type.scalar)


def _build_shift(
    symbol: str, sign: Scalar, database: QueryDatabase, type: WgslType, base: Expression, count: Expression
) -> Expression:
    base = cast_signedness(base, sign)
    shifted = build_operation(database, symbol, base.type, base, cast_signedness(count, UNSIGNED))
    return cast_signedness(shifted, type.scalar)


def _build_bit_field(
    function: str, sign: Scalar, database: QueryDatabase, type: WgslType, *operands: Expression
) -> Expression:
    values = [cast_signedness(value, type.scalar if sign is ANY_SIGN else sign) for value in operands[:-2]]
    offset, count = (cast_signedness(operand, UNSIGNED) for operand in operands[-2:])
    return cast_signedness(build_operation(database, function, values[0].type, *values, offset, count), type.scalar)


def _build_extended_operation(
    symbol: str, sign: Scalar, database: QueryDatabase, type: WgslType, *operands: Expression
) -> Expression:
    """Return a struct of the low word of the result, and of its carry, borrow or high word."""
    left, right = (cast_signedness(operand, sign) for operand in operands)
    word, boolean = left.type, left.type.with_scalar(Scalar.BOOL)
    if symbol == "*":
        high = call_polyfill(database, "smul_high" if sign is SIGNED else "umul_high", word, left, right)
    elif symbol == "+":
        headroom = build_operation(database, "~", word, right)
        high = make_conversion(word, build_operation(database, ">", boolean, left, headroom))
    else:
        high = make_conversion(word, build_operation(database, "<", boolean, left, right))
    low, scalar = build_operation(database, symbol, word, left, right), type.get_part_type(0).scalar
    return make_composite(type, [cast_signedness(low, scalar), cast_signedness(high, scalar)])


def _build_integer_dot(
    signs: tuple[Scalar, Scalar], saturates: bool, database: QueryDatabase, type: WgslType, *operands: Expression
) -> Expression:
    factors, sum_type = list(operands[:2]), make_vector_type(signs[0], 1)
    if factors[0].type.kind is TypeKind.SCALAR:
        factors = [
            make_call(_UNPACK_FUNCTIONS[sign], make_vector_type(sign, 4), cast_signedness(factor, UNSIGNED))
            for factor, sign in zip(factors, signs, strict=True)
        ]
    total = build_operation(database, "dot", sum_type, *(cast_signedness(factor, signs[0]) for factor in factors))
    if saturates:
        total = call_polyfill(database, "add_saturating", sum_type, total, cast_signedness(operands[2], signs[0]))
    return cast_signedness(total, type.scalar)


OPERATORS.update(
    {
        **{op: partial(build_with_signedness, *operation) for op, operation in _OPERATIONS.items()},
        **{op: partial(build_polyfill_call, template) for op, template in _POLYFILLS.items()},
        **{op: partial(_build_negation, opposite) for op, opposite in _NEGATED_OPS.items()},
        **{op: partial(_build_derivative, function) for op, function in _DERIVATIVES.items()},
        **{f"Op{name}Dot": partial(_build_integer_dot, signs, False) for name, signs in _INTEGER_DOT_SIGNS.items()},
        **{
            f"Op{name}DotAccSat": partial(_build_integer_dot, signs, True) for name, signs in _INTEGER_DOT_SIGNS.items()
        },
        Op.LogicalAnd: partial(_build_logical_operation, "&"),
        Op.LogicalOr: partial(_build_logical_operation, "|"),
        Op.ShiftLeftLogical: partial(_build_shift, "<<", ANY_SIGN),
        Op.ShiftRightLogical: partial(_build_shift, ">>", UNSIGNED),
        Op.ShiftRightArithmetic: partial(_build_shift, ">>", SIGNED),
        Op.BitFieldInsert: partial(_build_bit_field, "insertBits", ANY_SIGN),
        Op.BitFieldSExtract: partial(_build_bit_field, "extractBits", SIGNED),
        Op.BitFieldUExtract: partial(_build_bit_field, "extractBits", UNSIGNED),
        Op.IAddCarry: partial(_build_extended_operation, "+", UNSIGNED),
        Op.ISubBorrow: partial(_build_extended_operation, "-", UNSIGNED),
        Op.UMulExtended: partial(_build_extended_operation, "*", UNSIGNED),
        Op.SMulExtended: partial(_build_extended_operation, "*", SIGNED),
    }
)
