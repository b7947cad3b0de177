"""Floating-point formats, and conversions between their bit patterns and values.

A *pattern* is the exponent and fraction fields without the sign bit; `bits` includes the sign bit.
"""

import math
from typing import NamedTuple


class FloatFormat(NamedTuple):
    name: str
    width: int
    fraction_bits: int
    max_finite: int
    """The pattern of the largest finite value. Those above it are an infinity or NaNs."""

    @property
    def sign_bit(self) -> int:
        return 1 << (self.width - 1)

    @property
    def max_exponent(self) -> int:
        return (self.sign_bit - 1) >> self.fraction_bits

    @property
    def bias(self) -> int:
        return self.max_exponent >> 1

    @property
    def has_infinity(self) -> bool:
        return self.max_finite < self.max_exponent << self.fraction_bits


F32 = FloatFormat("a 32-bit float", 32, 23, 0x7F7F_FFFF)
F64 = FloatFormat("a 64-bit float", 64, 52, 0x7FEF_FFFF_FFFF_FFFF)

# By width and FPEncoding.
FORMATS: dict[tuple[int, int | None], FloatFormat] = {
    (16, None): FloatFormat("a 16-bit float", 16, 10, 0x7BFF),
    (32, None): F32,
    (64, None): F64,
    (16, 0): FloatFormat("a BFloat16KHR float", 16, 7, 0x7F7F),
    (8, 4214): FloatFormat("a Float8E4M3EXT float", 8, 3, 0x7E),
    (8, 4215): FloatFormat("a Float8E5M2EXT float", 8, 2, 0x7B),
    (6, 4223): FloatFormat("a Float6E2M3EXT float", 6, 3, 0x1F),
    (6, 4224): FloatFormat("a Float6E3M2EXT float", 6, 2, 0x1F),
    (4, 4225): FloatFormat("a Float4E2M1EXT float", 4, 1, 0x7),
}


class TabulatedFormat(NamedTuple):
    """A format without the usual sign, exponent and fraction. Its literals are never rounded."""

    name: str
    range_description: str
    values: tuple[float, ...]


TABULATED_FORMATS: dict[tuple[int, int | None], TabulatedFormat] = {
    (8, 4226): TabulatedFormat(
        "a Float8UnsignedE8M0EXT float",
        "a power of two from `0x1p-127` to `0x1p+127`",
        (*(2.0**power for power in range(-127, 128)), math.nan),
    ),
    (8, 4227): TabulatedFormat(
        "an MXInt8EXT float",
        "a multiple of 1/64 between -2 and 2",
        (*(step / 64 for step in range(128)), math.nan, *(step / 64 for step in range(-127, 0))),
    ),
}


def decompose_float(pattern: int, format: FloatFormat) -> tuple[int, int]:
    """Return `(significand, power)` such that `pattern`, taken as finite, is `significand * 2**power`."""
    exponent, fraction = divmod(pattern, 1 << format.fraction_bits)
    leading_one = 1 << format.fraction_bits if exponent else 0
    return leading_one | fraction, max(exponent, 1) - format.bias - format.fraction_bits


def decode_float(bits: int, format: FloatFormat) -> float:
    pattern = bits & (format.sign_bit - 1)
    if pattern <= format.max_finite:
        magnitude = math.ldexp(*decompose_float(pattern, format))
    elif format.has_infinity and pattern == format.max_finite + 1:
        magnitude = math.inf
    else:
        magnitude = math.nan
    return -magnitude if bits & format.sign_bit else magnitude


def round_toward_zero(significand: int, power: int, format: FloatFormat) -> int:
    """Return the pattern of `significand * 2**power`, truncated. On overflow it is at least `format.sign_bit`."""
    if not significand:
        return 0
    exponent = max(significand.bit_length() - 1 + power, 1 - format.bias)
    excess_bit_count = exponent - format.fraction_bits - power
    truncated = significand >> excess_bit_count if excess_bit_count >= 0 else significand << -excess_bit_count
    return ((exponent + format.bias - 1) << format.fraction_bits) + truncated


def format_hex_float(pattern: int, format: FloatFormat) -> str:
    """Format a nonzero `pattern` as a hexadecimal literal. Infinities and NaNs use the first non-finite exponent."""
    significand, power = decompose_float(pattern, format)
    fraction_bit_count = significand.bit_length() - 1
    padding = -fraction_bit_count % 4
    digits = f"{significand << padding:x}".rstrip("0")
    return f"0x1{'.' if digits[1:] else ''}{digits[1:]}p{power + fraction_bit_count:+d}"


ENCODING_WIDTHS = {encoding: width for width, encoding in (*FORMATS, *TABULATED_FORMATS) if encoding is not None}
"""By its value, the width that each FP Encoding requires."""
