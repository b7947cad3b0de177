"""Builds operations so that WGSL compiles them, whatever constants they are given.

WGSL evaluates constant expressions at compile time, and rejects those that overflow or are undefined. SPIR-V lets
integers wrap, and leaves the rest to run time. So each operation on constants is evaluated here first: an integer that
wraps is replaced by its value, and any other operation that could be rejected gets an operand that is deferred to run
time. The same evaluation gives the lengths of arrays.
"""

import operator
import struct
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..ast.constructors import (
    cast_signedness,
    get_latest_stage,
    make_binary,
    make_bitcast,
    make_call,
    make_concrete,
    make_constant,
    make_conversion,
    make_literal,
    make_unary,
)
from ..ast.expressions import Constant, EvaluationStage, Expression
from ..ast.types import F32, MAX_FINITE, STRUCT_FORMATS, U32, Scalar, TypeKind, WgslType, is_same_type
from ..query import QueryDatabase
from .evaluation import (
    CORRECTLY_ROUNDED,
    evaluate_operation,
    is_representable,
    iter_scalars,
    map_components,
    round_value,
)
from .overrides import GUARDED_OPERATIONS
from .polyfills import call_polyfill

_TOTAL_OPERATIONS = frozenset(
    {"==", "!=", "<", "<=", ">", ">=", "&", "|", "^", "&&", "||", "~", "!", ">>", "select", "all", "any"}
    | {"abs", "min", "max", "clamp", "sign", "step", "floor", "ceil", "round", "trunc", "fract", "sin", "cos", "atan"}
    | {"countOneBits", "reverseBits", "firstLeadingBit", "firstTrailingBit", "extractBits", "insertBits"}
    | {"pack4x8snorm", "pack4x8unorm", "pack2x16snorm", "pack2x16unorm", "dot4I8Packed", "dot4U8Packed"}
    | {"unpack4x8snorm", "unpack4x8unorm", "unpack2x16snorm", "unpack2x16unorm", "modf", "frexp"}
)
"""These have a result for all operands."""
_POLYNOMIAL_OPERATIONS = frozenset(
    {"+", "-", "*", "dot", "cross", "length", "distance", "mix", "fma", "reflect", "faceForward", "determinant"}
    | {"pack2x16float"}
)
"""These can only overflow, so they are safe on operands below `_MAX_SAFE_MAGNITUDE`."""
_MAX_SAFE_MAGNITUDE = 6e4
_MAX_SAFE_F16_MAGNITUDE = 7


class _OperandRule(NamedTuple):
    """What WGSL requires of some operands if they are constant, even where the others are not."""

    indexes: tuple[int, ...]
    is_satisfied: Callable[..., bool]


_OPERAND_RULES = {
    **dict.fromkeys(("/", "%"), _OperandRule((1,), lambda divisor: divisor != 0)),
    **dict.fromkeys(("<<", ">>"), _OperandRule((1,), lambda count: count < 32)),
    "clamp": _OperandRule((1, 2), operator.le),
    "smoothstep": _OperandRule((0, 1), lambda low, high: 0 < abs(high - low) <= MAX_FINITE[Scalar.F16]),
    "extractBits": _OperandRule((1, 2), lambda offset, count: offset + count <= 32),
    "insertBits": _OperandRule((2, 3), lambda offset, count: offset + count <= 32),
    "ldexp": _OperandRule((1,), lambda exponent: exponent <= 16),
}


def build_operation(database: QueryDatabase, operation: str, type: WgslType, *operands: Expression) -> Expression:
    """`operation` is a WGSL operator or the name of a built-in function, and `type` is that of the result."""
    arguments, value = list(operands), None
    if operation in GUARDED_OPERATIONS and type.is_integer and get_latest_stage(operands) is EvaluationStage.OVERRIDE:
        return GUARDED_OPERATIONS[operation](*operands)
    if operation in _OPERAND_RULES and not _is_rule_satisfied(operation, arguments):
        index = _OPERAND_RULES[operation].indexes[-1]
        arguments[index] = defer_to_runtime(database, arguments[index])
    if get_latest_stage(arguments) is not EvaluationStage.RUNTIME:
        exact = evaluate_operation(operation, type, arguments)
        value = None if exact is None else round_value(exact, type.scalar)
        # naga cannot evaluate `&` or `|` on constant vectors of Booleans.
        is_boolean_bitwise = operation in ("&", "|") and type.scalar is Scalar.BOOL and value is not None
        if (type.is_integer and value != exact) or is_boolean_bitwise:
            return make_constant(value, type)
        if not is_representable(value) or (value is None and not _is_always_accepted(operation, type, arguments)):
            arguments[0], value = defer_to_runtime(database, arguments[0]), None
        elif all(isinstance(argument, Constant) for argument in arguments[:2]) or operation in ("<<", ">>", "ldexp"):
            arguments[0] = make_concrete(arguments[0])
        if type.is_float and (value != exact or operation not in CORRECTLY_ROUNDED):
            # The compiler's value may differ from this one, so it cannot prove a later operation safe.
            value = None
    if operation[0].isalpha():
        return make_call(operation, type, *arguments, value=value)
    if len(arguments) == 1:
        return make_unary(operation, arguments[0], value)
    return make_binary(operation, type, arguments[0], arguments[1], value)


def _is_rule_satisfied(operation: str, arguments: Sequence[Expression]) -> bool:
    rule = _OPERAND_RULES[operation]
    checked = [arguments[index] for index in rule.indexes]
    if get_latest_stage(checked) is EvaluationStage.RUNTIME or (operation in ("/", "%") and checked[0].type.is_float):
        return True
    values = [operand.value for operand in checked]
    return None not in values and all(iter_scalars(map_components(rule.is_satisfied, *values)))


def _is_always_accepted(operation: str, type: WgslType, arguments: Sequence[Expression]) -> bool:
    """For an operation whose value is unknown here, though the compiler may evaluate it."""
    if operation in _TOTAL_OPERATIONS or (type.is_integer and operation in ("+", "-", "*", "dot")):
        return True
    if operation in ("/", "%") and arguments[1].value is not None:
        return all(divisor >= 1 for divisor in iter_scalars(arguments[1].value))
    if any(argument.value is None for argument in arguments):
        return False
    magnitude = max(abs(scalar) for argument in arguments for scalar in iter_scalars(argument.value))
    limit = _MAX_SAFE_F16_MAGNITUDE if arguments[0].type.scalar is Scalar.F16 else _MAX_SAFE_MAGNITUDE
    if operation == "normalize" and arguments[0].type.kind is TypeKind.VECTOR:
        return bool(1 / limit < magnitude < limit)
    return operation in _POLYNOMIAL_OPERATIONS and bool(magnitude < limit)


def defer_to_runtime(database: QueryDatabase, operand: Expression) -> Expression:
    """Hide the value of `operand` from the compiler."""
    if operand.stage is EvaluationStage.RUNTIME:
        return operand
    return call_polyfill(database, "at_runtime", operand.type, operand)


def guard_index(database: QueryDatabase, index: Expression, length: int) -> Expression:
    """Defer an `index` that may be out of bounds at compile time. `length` is 0 for a runtime-sized array."""
    is_in_bounds = index.value is not None and 0 <= index.value < (length or 2**31)
    return index if is_in_bounds else defer_to_runtime(database, index)


def build_number(database: QueryDatabase, value: Any, type: WgslType, bits: int | None = None) -> Expression:
    """Return a scalar, as a literal if one would keep its bits. `bits` are those of an f32, for a NaN's payload."""
    if is_representable(value):
        return make_literal(value, type)
    bits = bits or struct.unpack("I", struct.pack("f", value))[0]
    wide = call_polyfill(database, "from_bits", F32, make_literal(bits, U32, is_hexadecimal=True))
    return convert_number(database, wide, type)


def convert_number(database: QueryDatabase, operand: Expression, type: WgslType) -> Expression:
    """Convert the value of a scalar or vector `operand` to `type`."""
    if is_same_type(operand.type, type):
        return operand
    if operand.stage is EvaluationStage.RUNTIME or operand.value is None:
        return make_conversion(type, defer_to_runtime(database, operand) if type.scalar is Scalar.F16 else operand)
    try:
        exact = map_components(float if type.is_float else int, operand.value)
        value = round_value(exact, type.scalar)
    except OverflowError:
        return make_conversion(type, defer_to_runtime(database, operand))
    if (type.is_integer and value != exact) or not is_representable(value):
        return make_conversion(type, defer_to_runtime(database, operand))
    return make_constant(value, type) if isinstance(operand, Constant) else make_conversion(type, operand, value)


def reinterpret_bits(database: QueryDatabase, operand: Expression, type: WgslType) -> Expression:
    """Return the scalar or vector of `type` that has the bits of `operand`."""
    if operand.type.is_integer and type.is_integer:
        return cast_signedness(operand, type.scalar)
    if is_same_type(operand.type, type):
        return operand
    if isinstance(operand, Constant):
        packed = struct.pack(STRUCT_FORMATS[operand.type.scalar] * operand.type.length, *iter_scalars(operand.value))
        values = struct.unpack(STRUCT_FORMATS[type.scalar] * type.length, packed)
        if is_representable(values):
            return make_constant(values if type.length > 1 else values[0], type)
    return make_bitcast(type, defer_to_runtime(database, operand) if type.is_float else operand)
