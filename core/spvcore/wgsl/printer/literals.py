"""Prints scalar literals so that each denotes exactly one value.

WGSL may convert a float literal that its type cannot represent to either neighboring value, with or without a suffix,
and ignores decimal digits after the twentieth. So `0.1` does not identify an f32, and is written in hexadecimal.
"""

import math
import struct
from decimal import Decimal
from functools import lru_cache

from ..ast.expressions import Constant
from ..ast.types import STRUCT_FORMATS, Scalar

SUFFIXES = {Scalar.BOOL: "", Scalar.I32: "i", Scalar.U32: "u", Scalar.F32: "f", Scalar.F16: "h"}

_MAX_DECIMAL_DIGITS = 20
_POSITIONAL_EXPONENTS = range(-4, 20)
"""The powers of ten at which a literal is written without scaling."""
_FRACTION_HEX_DIGITS = 10
"""Enough for any f32 that is written without scaling."""


def format_literal(literal: Constant) -> str:
    """An i32 or f32 has no suffix by default, as those are the types that abstract numbers convert to."""
    value, scalar = literal.value, literal.type.scalar
    if scalar is Scalar.BOOL:
        return "true" if value else "false"
    if scalar.is_float:
        # The cache cannot tell -0.0 from 0.0, so the sign is part of its key.
        text = _format_float(value, math.copysign(1, value), scalar)
    elif literal.has_suffix and value == -(2**31):
        # The minus sign is an operator, and 2147483648i is out of range.
        return f"i32({value})"
    else:
        text = f"{value:#x}" if literal.is_hexadecimal else str(value)
    return text + SUFFIXES[scalar] if literal.has_suffix or scalar is Scalar.U32 else text


@lru_cache(maxsize=4096)
def _format_float(value: float, _sign: float, scalar: Scalar) -> str:
    """Return a literal for the `scalar` nearest to the finite `value`."""
    (value,) = struct.unpack(STRUCT_FORMATS[scalar], struct.pack(STRUCT_FORMATS[scalar], value))
    exact = Decimal(value)
    digit_count = len(bytes(exact.as_tuple().digits).rstrip(b"\0"))
    is_positional = exact.adjusted() in _POSITIONAL_EXPONENTS
    if digit_count > _MAX_DECIMAL_DIGITS:
        text = _format_hexadecimal(value, is_positional)
        # naga rejects the `h` suffix on a hexadecimal literal.
        return f"f16({text})" if scalar is Scalar.F16 else text
    positional = f"{exact:f}.0" if value.is_integer() else f"{exact:f}"
    text = positional if is_positional else f"{exact:.{digit_count - 1}e}"
    return f"{text}h" if scalar is Scalar.F16 else text


def _format_hexadecimal(value: float, is_positional: bool) -> str:
    """The exponent is always present, as a suffix would otherwise be read as a digit."""
    exponent = 0 if is_positional else math.frexp(value)[1] - 1
    fraction_bits = 4 * _FRACTION_HEX_DIGITS
    integer, fraction = divmod(int(math.ldexp(abs(value), fraction_bits - exponent)), 1 << fraction_bits)
    significand = f"{integer:#x}.{fraction:0{_FRACTION_HEX_DIGITS}x}".rstrip("0").rstrip(".")
    return f"{'-' if value < 0 else ''}{significand}p{exponent}"
