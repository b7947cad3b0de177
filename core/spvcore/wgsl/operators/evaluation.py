"""Evaluates WGSL operators and built-in functions on known values: numbers, Booleans and tuples of them."""

import math
import operator
import struct
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..ast.expressions import Expression
from ..ast.types import MAX_FINITE, STRUCT_FORMATS, Scalar, WgslType

CORRECTLY_ROUNDED = frozenset({"+", "-", "*", "select", "abs", "min", "max", "clamp", "ldexp"})
_OVERFLOW_MARGIN = 4
"""Any other float operation may overflow in an intermediate result, or by its error, this far below the maximum."""


def round_value(value: Any, scalar: Scalar) -> Any:
    """Return `value` as `scalar` holds it. Raises OverflowError for a float that is out of range."""
    if isinstance(value, tuple):
        return tuple(round_value(component, scalar) for component in value)
    if scalar.is_integer:
        return scalar.wrap_integer(value)
    if scalar is Scalar.BOOL:
        return bool(value)
    if not abs(value) <= MAX_FINITE[scalar]:
        raise OverflowError
    return struct.unpack(STRUCT_FORMATS[scalar], struct.pack(STRUCT_FORMATS[scalar], value))[0]


def map_components(function: Callable[..., Any], *values: Any) -> Any:
    """Apply `function` to scalars, or to each component of vectors."""
    length = max((len(value) for value in values if isinstance(value, tuple)), default=0)
    if not length:
        return function(*values)
    return tuple(
        function(*(value[index] if isinstance(value, tuple) else value for value in values)) for index in range(length)
    )


def iter_scalars(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple):
        for part in value:
            yield from iter_scalars(part)
    else:
        yield value


def is_representable(value: Any) -> bool:
    """WGSL has no constant that is infinite or a NaN, and Dawn drops the sign of one that is zero."""
    if isinstance(value, float):
        return math.isfinite(value) and (value != 0 or math.copysign(1, value) > 0)
    return not isinstance(value, tuple) or all(map(is_representable, value))


def divide_truncating(dividend: Any, divisor: Any) -> Any:
    if isinstance(dividend, float):
        return dividend / divisor
    magnitude = abs(dividend) // abs(divisor)
    return -magnitude if (dividend < 0) != (divisor < 0) else magnitude


def _compute_remainder(dividend: Any, divisor: Any) -> Any:
    if (dividend, divisor) == (-(2**31), -1):
        raise OverflowError
    if isinstance(dividend, float):
        return dividend - divisor * math.trunc(_check_intermediate(dividend / divisor))
    return dividend - divisor * divide_truncating(dividend, divisor)


def _check_intermediate(value: float) -> float:
    """A compiler also rejects an intermediate result that overflows. This assumes f16, which has the smaller range."""
    round_value(value, Scalar.F16)
    return value


def _compute_smoothstep(low: float, high: float, x: float) -> float:
    ratio = _check_intermediate(_check_intermediate(x - low) / _check_intermediate(high - low))
    t = min(max(ratio, 0.0), 1.0)
    return t * t * (3 - 2 * t)


_EVALUATORS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": lambda left, right=None: -left if right is None else left - right,
    "*": operator.mul,
    "/": divide_truncating,
    "%": _compute_remainder,
    "<<": lambda base, count: base << count % 32,
    ">>": lambda base, count: base >> count % 32,
    "&": operator.and_,
    "&&": operator.and_,
    "|": operator.or_,
    "||": operator.or_,
    "^": operator.xor,
    "~": operator.invert,
    "!": operator.not_,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "select": lambda if_false, if_true, condition: if_true if condition else if_false,
    "abs": abs,
    "min": min,
    "max": max,
    "clamp": lambda x, low, high: min(max(x, low), high),
    "pow": lambda x, y: math.exp(y * math.log(x)),
    "exp2": lambda x: 2.0**x,
    "inverseSqrt": lambda x: 1 / math.sqrt(x),
    **{name: getattr(math, name) for name in ("sqrt", "exp", "log", "log2", "radians", "degrees", "ldexp")},
    **{name: getattr(math, name) for name in ("sin", "cos", "tan", "asin", "acos", "atan", "atan2")},
    **{name: getattr(math, name) for name in ("sinh", "cosh", "tanh", "asinh", "atanh")},
    "acosh": lambda x: math.log(x + math.sqrt(_check_intermediate(x * x) - 1)),
    "smoothstep": _compute_smoothstep,
}


def evaluate_operation(operation: str, type: WgslType, operands: Sequence[Expression]) -> Any:
    """Return the result before any wrapping or rounding, or None if it is unknown, undefined or may overflow."""
    if operation not in _EVALUATORS:
        return None
    if any(operand.value is None or not operand.type.is_scalar_or_vector for operand in operands):
        return None
    margin = _OVERFLOW_MARGIN if type.is_float and operation not in CORRECTLY_ROUNDED else 1
    try:
        exact = map_components(_EVALUATORS[operation], *(operand.value for operand in operands))
        map_components(lambda component: round_value(component * margin, type.scalar), exact)
    except ArithmeticError, ValueError:
        return None
    return round_value(exact, type.scalar) if operation == "~" else exact
