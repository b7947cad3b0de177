"""Converts the digits of an unsigned floating-point literal to a bit pattern.

The result must match spirv-as bit for bit. For some literals, mostly in formats of 16 bits or fewer, spirv-as writes a
pattern that is arithmetically wrong. Both patterns are returned, so that the caller can warn when they differ.
"""

import math
import struct
from typing import NamedTuple
lazy from decimal import Decimal

from .float_formats import F32, F64, FloatFormat, decode_float, decompose_float, round_toward_zero

_F32_INFINITY = F32.max_finite + 1
_F32_MIN_EXPONENT = 1 - F32.bias
_INT8_MIN = -128


class BitPatterns(NamedTuple):
    assembled: int
    """The pattern that spirv-as writes."""
    exact: int
    """The arithmetically correct pattern. On overflow it is at least the format's `sign_bit`."""


def encode_decimal(digits: str, format: FloatFormat) -> BitPatterns | None:
    """Return the patterns of the decimal `digits`, or None if it is out of range for `format`."""
    if format is F64:
        pattern = int.from_bytes(struct.pack(">d", float(digits)))
        return BitPatterns(pattern, pattern) if pattern <= F64.max_finite else None
    # Like spirv-as, round to the nearest 32-bit float first, and then truncate to a narrower format.
    pattern = _round_to_f32(digits)
    if pattern > F32.max_finite:
        return None
    return BitPatterns(pattern, pattern) if format is F32 else _narrow_f32(pattern, format)


def _round_to_f32(digits: str) -> int:
    """Return the pattern of the 32-bit float nearest to `digits`, with ties to even."""
    double = float(digits)
    if double == 0:
        return 0
    if double == math.inf:
        return _F32_INFINITY
    # frexp normalizes to [0.5, 1), and IEEE 754 to [1, 2). Denormals share the minimum exponent.
    exponent = max(math.frexp(double)[1] - 1, _F32_MIN_EXPONENT)
    significand = math.ldexp(double, F32.fraction_bits - exponent)
    if significand % 1 == 0.5:
        # The tie may be an artifact of rounding to a double, so move toward the exact decimal value.
        direction = int(Decimal(digits).compare(Decimal.from_float(double)))
        significand += direction / 4
    # The significand's leading one, and any carry from rounding, add to the exponent field.
    return ((exponent - _F32_MIN_EXPONENT) << F32.fraction_bits) + round(significand)


def _narrow_f32(f32_pattern: int, format: FloatFormat) -> BitPatterns | None:
    """Return the patterns of a 32-bit float truncated to `format`, or None if it is out of range."""
    significand, power = decompose_float(f32_pattern, F32)
    exact = round_toward_zero(significand, power, format)
    if exact > format.max_finite:
        return None

    has_max_exponent = (exact >> format.fraction_bits) == format.max_exponent
    if has_max_exponent and not format.has_infinity:
        # These values are finite, but spirv-as treats the maximum exponent as an overflow, and saturates.
        if decode_float(f32_pattern, F32) > decode_float(format.max_finite, format):
            return None
        return BitPatterns(format.max_finite, exact)

    exponent = significand.bit_length() - 1 + power
    if format.width <= 8 and significand and exponent < _INT8_MIN:
        # spirv-as stores the exponent in a signed byte, so it wraps around instead of underflowing to zero.
        normalized = round_toward_zero(significand, power - exponent, format)
        fraction_field = normalized % (1 << format.fraction_bits)
        exponent_field = (exponent + format.bias) & format.max_exponent
        wrapped = (exponent_field << format.fraction_bits) | fraction_field
        return None if decode_float(wrapped, format) == math.inf else BitPatterns(wrapped, exact)

    return BitPatterns(exact, exact)


def encode_hex(integer_part: str, fraction: str, exponent: int, format: FloatFormat) -> BitPatterns | None:
    """Return the patterns of `0x{integer_part}.{fraction}p{exponent}`, or None if it has too many digits."""
    significand = int((integer_part + fraction) or "0", 16)
    fraction_power = -4 * len(fraction)
    # spirv-as stores exponents in a signed integer as wide as the float, and at least a byte.
    exponent_limit = 1 << (max(format.width, 8) - 1)
    digits_exponent = format.bias + significand.bit_length() + fraction_power
    if abs(digits_exponent) > exponent_limit:
        return None

    exact = round_toward_zero(significand, fraction_power + exponent, format)
    assembled = round_toward_zero(significand, fraction_power + _saturate_exponent(exponent, exponent_limit), format)
    is_denormal = 0 < assembled < (1 << format.fraction_bits)
    if assembled >= format.sign_bit:
        assembled = format.max_exponent << format.fraction_bits
    elif is_denormal and format.width < 8:
        # spirv-as shifts the leading one two bits too far, which drops it unless there are three fraction bits.
        leading_one = 1 << (assembled.bit_length() - 1)
        assembled = (assembled - leading_one) | (leading_one >> 2)
    return BitPatterns(assembled, exact)


def _saturate_exponent(exponent: int, limit: int) -> int:
    """Return `exponent` as spirv-as parses it: a magnitude within 11 of `limit`, or above it, becomes `limit - 2`."""
    if abs(exponent) < limit - 11:
        return exponent
    return limit - 2 if exponent > 0 else 2 - limit
