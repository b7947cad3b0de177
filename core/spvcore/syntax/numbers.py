"""Converts numeric literals between text and words, matching spirv-as bit for bit."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from . import floats
from .float_formats import (
    F32,
    F64,
    FORMATS,
    TABULATED_FORMATS,
    FloatFormat,
    TabulatedFormat,
    decode_float,
    format_hex_float,
)


class NumberType(NamedTuple):
    width: int
    is_float: bool = False
    signed: bool = False
    encoding: int | None = None
    """A float's FPEncoding, where it has one."""


class LiteralError(ValueError):
    """A literal that cannot be assembled. `replacement` is a corrected literal, if one is known."""

    def __init__(self, message: str, replacement: str | None = None) -> None:
        super().__init__(message)
        self.replacement = replacement


class NumberLiteral(NamedTuple):
    words: tuple[int, ...]
    value: int | float
    warning: str | None = None


UINT32 = NumberType(32)
FLOAT32 = NumberType(32, is_float=True)
_INT32 = NumberType(32, signed=True)

_WORD_MASK = 0xFFFF_FFFF
_INTEGER = re.compile(r"[+-]?(?:0[xX](?P<hex>[0-9a-fA-F]++)|(?P<octal>0[0-7]*+)|(?P<decimal>[1-9][0-9]*+))")
_BASES: dict[str | None, int] = {"hex": 16, "octal": 8, "decimal": 10}
_DECIMAL_FLOAT = re.compile(r"[+-]?((?=\.?[0-9])[0-9]*+(?:\.[0-9]*+)?)(?:[eE][+-]?[0-9]++)?")
_HEX_FLOAT = re.compile(r"[+-]?0[xX]([0-9a-fA-F]*+)(?:\.([0-9a-fA-F]*+))?p([+-]?)([0-9]++)")
_F32_INFINITY_AND_NAN = {"0x1p+128": "infinity", "0x1p128": "infinity", "0x1.8p+128": "NaN", "0x1.8p128": "NaN"}


def parse_number(text: str, type: NumberType) -> NumberLiteral:
    """Parse `text` as a literal of `type`, or raise LiteralError."""
    return _parse_float(text, type) if type.is_float else _parse_integer(text, type)


def parse_raw_number(text: str) -> int:
    """Return the word of a number after a raw word, whose type is inferred from `text`, or raise LiteralError."""
    if "." in text:
        return parse_number(text, FLOAT32).words[0]
    return parse_number(text, _INT32 if text.startswith("-") else UINT32).words[0]


def parse_immediate(text: str) -> int:
    """Return the value of `text`, a raw word without its `!`, or raise LiteralError."""
    is_negative_zero = re.fullmatch("-(0[xX])?0++", text)
    return 0 if is_negative_zero else _parse_integer(text, UINT32).words[0]


def decode_number(words: Sequence[int], type: NumberType) -> int | float:
    """Return the value of `words`, ignoring bits beyond `type.width`. A float of unknown format gives its bits."""
    bits = join_words(words)
    if type.is_float and (format := FORMATS.get((type.width, type.encoding))):
        return decode_float(bits, format)
    if type.is_float and (table := TABULATED_FORMATS.get((type.width, type.encoding))):
        return table.values[bits % len(table.values)]
    if bits.bit_length() < type.width:
        return bits
    bits &= (1 << type.width) - 1
    return bits - (1 << type.width) if type.signed and bits and bits.bit_length() == type.width else bits


def format_number(words: Sequence[int], type: NumberType) -> str | None:
    """Return a short literal that assembles to exactly `words`, or None if there is none."""
    if type.width > 64 or len(words) != len(_split_into_words(0, type.width)):
        return None
    if type.is_float and (format := FORMATS.get((type.width, type.encoding))):
        return _format_float(join_words(words), format)
    text = repr(decode_number(words, type)).removesuffix(".0")
    try:
        return text if parse_number(text, type).words == tuple(words) else None
    except LiteralError:
        return None


def _format_float(bits: int, format: FloatFormat) -> str | None:
    value = decode_float(bits, format)
    pattern = bits & (format.sign_bit - 1)
    candidates = []
    if pattern <= format.max_finite:
        precisions = (17,) if format is F64 else (6, 7, 8, 9)
        candidates = [repr(float(f"{value:.{digits}g}")).removesuffix(".0") for digits in precisions]
    if pattern:
        sign = "-" if bits & format.sign_bit else ""
        is_denormal = pattern < (1 << format.fraction_bits)
        candidates.insert(0 if is_denormal else len(candidates), sign + format_hex_float(pattern, format))
    for text in candidates:
        with suppress(LiteralError):
            if join_words(_parse_rounded(text, format).words) == bits:
                return text
    return None


def join_words(words: Sequence[int]) -> int:
    return words[0] if len(words) == 1 else sum(word << 32 * index for index, word in enumerate(words))


def _split_into_words(bits: int, width: int) -> tuple[int, ...]:
    return (bits & _WORD_MASK,) if width <= 32 else (bits & _WORD_MASK, bits >> 32 & _WORD_MASK)


def _quote_literal(text: str) -> str:
    return f"`{text}`" if len(text) <= 48 else f"`{text[:32]}...{text[-12:]}`"


def _parse_bounded_int(digits: str, base: int) -> int:
    """Parse `digits` in `base`. A value beyond 64 bits is truncated to one that still is, which bounds the cost."""
    return int(digits.lstrip("0")[:24] or "0", base)


def _parse_integer(text: str, type: NumberType) -> NumberLiteral:
    width = type.width
    if width > 64:
        raise LiteralError(f"An integer literal has at most 64 bits, not {width}; write each word as `!0x...`")
    match = _INTEGER.fullmatch(text)
    if not match:
        hint = _suggest_integer_syntax(text)
        raise LiteralError(f"Expected {_describe_integer_type(type)}, but found {_quote_literal(text)}; {hint}")
    base = _BASES[match.lastgroup]
    value = _parse_bounded_int(match[match.lastindex or 0], base)
    if text[0] == "-":
        value = -value
        if not type.signed:
            hint = f"; write `{value + (1 << width):#x}` for the same bits" if 0 < -2 * value <= 1 << width else ""
            raise LiteralError(
                f"Expected {_describe_integer_type(type)}, but {_quote_literal(text)} has a minus sign{hint}"
            )
    magnitude_width = width - 1 if type.signed else width
    limit = 1 << max(magnitude_width, 0)
    minimum = -limit if type.signed else 0
    if not minimum <= value < limit:
        # Hex without a sign is a bit pattern, so it may set the sign bit.
        is_pattern = 0 < value < 1 << width
        if not (is_pattern and base == 16 and text[0] == "0"):
            negative = str(value - (1 << width)) if is_pattern else None
            hint = f"; write `{negative}` or `{value:#x}` for the same bits" if negative else ""
            raise LiteralError(
                f"Expected {_describe_integer_type(type)}, from {minimum} to {limit - 1}, "
                f"but found {_quote_literal(text)}{hint}",
                negative,
            )
        value -= 1 << width
    warning = None
    if base == 8 and abs(value) > 7:
        warning = (
            f"The leading zero makes {_quote_literal(text)} octal, so it is {value}; remove the zero for {value:o}"
        )
    return NumberLiteral(_split_into_words(value, width), value, warning)


def _describe_integer_type(type: NumberType) -> str:
    return f"{'a signed' if type.signed else 'an unsigned'} {type.width}-bit integer"


def _suggest_integer_syntax(text: str) -> str:
    if re.fullmatch("[+-]?0[0-9]++", text):
        return "a leading zero means octal, which has no 8 or 9"
    if _DECIMAL_FLOAT.fullmatch(text) or _HEX_FLOAT.fullmatch(text):
        return "an integer has no decimal point or exponent"
    return "write it in decimal or hex, like `42` or `0x2a`"


def _parse_float(text: str, type: NumberType) -> NumberLiteral:
    if format := FORMATS.get((type.width, type.encoding)):
        return _parse_rounded(text, format)
    if table := TABULATED_FORMATS.get((type.width, type.encoding)):
        return _parse_tabulated(text, table)
    encoding = "no FP Encoding" if type.encoding is None else f"FP Encoding {type.encoding}"
    raise LiteralError(f"A float of width {type.width} with {encoding} has no literals; write each word as `!0x...`")


def _parse_rounded(text: str, format: FloatFormat) -> NumberLiteral:
    unsigned = text.lstrip("+-")
    if match := _DECIMAL_FLOAT.fullmatch(text):
        digits = match[1]
        patterns = floats.encode_decimal(unsigned, format)
        if not patterns:
            if float(unsigned) < 1:
                raise LiteralError(f"{_quote_literal(text)} is too small for {format.name}; write `0`")
            largest = f"{decode_float(format.max_finite, format):.9g}"
            infinity = (
                f"; infinity is `{format_hex_float(format.max_finite + 1, format)}`" if format.has_infinity else ""
            )
            raise LiteralError(f"Expected {format.name}, within ±{largest}, but found {_quote_literal(text)}{infinity}")
    elif match := _HEX_FLOAT.fullmatch(text):
        integer_part, fraction, exponent_sign, exponent = match.groups("")
        digits = integer_part + fraction
        power = _parse_bounded_int(exponent, 10)
        patterns = floats.encode_hex(integer_part, fraction, -power if exponent_sign == "-" else power, format)
        if not patterns:
            raise LiteralError(f"{_quote_literal(text)} has too many digits for {format.name}; start it with `0x1.`")
    else:
        raise LiteralError(
            f"Expected {format.name}, but found {_quote_literal(text)}; {_suggest_float_syntax(text, format)}"
        )
    assembled, exact = patterns
    sign = format.sign_bit if text[0] == "-" else 0
    value = decode_float(sign | assembled, format)
    warning = None
    if exact >= format.sign_bit:
        warning = f"{_quote_literal(text)} is too large for {format.name}, and becomes {value:g}"
    elif not exact and digits.strip("0."):
        warning = f"{_quote_literal(text)} is too small for {format.name}, and becomes {value:g}"
    elif assembled != exact:
        warning = (
            f"{_quote_literal(text)} assembles to {value:g} in {format.name}; "
            f"write `!{sign | exact:#x}` for {decode_float(sign | exact, format):g}"
        )
    elif format is F64 and (special := _F32_INFINITY_AND_NAN.get(unsigned)):
        warning = (
            f"{_quote_literal(text)} is {special} in {F32.name}, but {value:g} in {F64.name}; "
            f"for {special} write `{text.replace('128', '1024')}`"
        )
    return NumberLiteral(_split_into_words(sign | assembled, format.width), value, warning)


def _parse_tabulated(text: str, table: TabulatedFormat) -> NumberLiteral:
    with suppress(LiteralError):
        expected = _parse_rounded(text, F64).value
        for bits, value in enumerate(table.values):
            if value == expected:
                return NumberLiteral((bits,), value)
    raise LiteralError(f"Expected {table.name}, which is {table.range_description}, but found {_quote_literal(text)}")


def _suggest_float_syntax(text: str, format: FloatFormat) -> str:
    minus = "-" if text.startswith("-") else ""
    magnitude = text.lstrip("+-").lower()
    if magnitude in ("inf", "infinity"):
        if not format.has_infinity:
            return "this type has no infinity"
        return f"write infinity as `{minus}{format_hex_float(format.max_finite + 1, format)}`"
    if magnitude == "nan":
        quiet_nan = (format.max_finite + 1) | (1 << (format.fraction_bits - 1))
        if quiet_nan >= format.sign_bit:
            return "this type has no NaN"
        return f"write NaN as `{minus}{format_hex_float(quiet_nan, format)}`"
    if re.fullmatch("0[xX][0-9a-fA-F]{1,16}", text) and not (bits := int(text, 16)) >> format.width:
        raw = " ".join(f"!{raw_word:#x}" for raw_word in _split_into_words(bits, format.width))
        literal = _format_float(bits, format)
        return f"for those bits write `{raw}`" + (f", or their value, `{literal}`" if literal else "")
    if magnitude.startswith("0x"):
        return "a hex float ends in `p` and a power of two, like `0x1.8p+1`"
    if _DECIMAL_FLOAT.fullmatch(text.rstrip("fFhHlL")):
        return f"write it without the suffix, as {_quote_literal(text.rstrip('fFhHlL'))}"
    return "write it like `1.5`, `2e-3` or `0x1.8p+1`"
