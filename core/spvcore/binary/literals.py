"""Formats the literal operands of a binary as spirv-dis does."""

import math
from collections.abc import Sequence
from contextlib import suppress

from ..grammar import CORE, Op, get_extended_set
from ..syntax.expected_operands import get_number_type
from ..syntax.float_formats import F32, F64, FORMATS, TABULATED_FORMATS, FloatFormat, format_hex_float
from ..syntax.numbers import LiteralError, NumberType, decode_number, format_number, join_words, parse_number
from ..syntax.strings import encode_string, quote_string
from ..syntax.templates import InstructionTemplate, OperandContext, ParsedOperand

_DECIMAL_DIGIT_COUNTS = {F32: 9, F64: 17}
"""The significant digits that identify any normal value. The other formats are always written in hexadecimal."""


def format_literal(template: InstructionTemplate, operand: ParsedOperand, context: OperandContext) -> str | None:
    """Return the text of `operand`, or None if only raw words would assemble to the same words."""
    kind, value = operand.spec.kind, operand.value
    if kind.is_mask:
        bits = sorted((kind.by_name[name] for name in value), key=lambda bit: bit.value)
        return "|".join(bit.preferred_name for bit in bits) or (kind.by_value[0].name if 0 in kind.by_value else None)
    match kind.name:
        case "LiteralString":
            is_known = template.op != Op.ExtInstImport or get_extended_set(value)
            return quote_string(value) if is_known and encode_string(value) == operand.encoded else None
        case "LiteralSpecConstantOpInteger":
            return CORE.by_name[value].name.removeprefix("Op")
        case "LiteralInteger" | "LiteralExtInstInteger":
            return str(value)
    if kind.category != "Literal":
        return kind.by_name[value].preferred_name
    type = get_number_type(operand.spec, context)
    if type is None or (template.op == Op.Switch and type.is_float):
        return None
    text = format_typed_number(operand.encoded, type)
    with suppress(LiteralError):
        if parse_number(text, type).words == operand.encoded:
            return text
    return format_number(operand.encoded, type)


def format_typed_number(words: Sequence[int], type: NumberType) -> str:
    """Return the text that spirv-dis writes, which may be empty or not assemble to `words`."""
    if type.width > 64:
        return ""
    if not type.is_float:
        return str(decode_number(words, type._replace(width=32 * len(words))))
    if format := FORMATS.get((type.width, type.encoding)):
        return _format_float(join_words(words), format, decode_number(words, type))
    if (type.width, type.encoding) not in TABULATED_FORMATS:
        return ""
    value = decode_number(words, type)
    if math.isnan(value):
        return ""
    mantissa, exponent = float(value).hex().split("p")
    return f"{mantissa.rstrip('0').rstrip('.')}p{exponent}"


def _format_float(bits: int, format: FloatFormat, value: float) -> str:
    pattern = bits & (format.sign_bit - 1)
    is_normal = 1 << format.fraction_bits <= pattern <= format.max_finite
    if format in _DECIMAL_DIGIT_COUNTS and (is_normal or not pattern):
        return f"{value:.{_DECIMAL_DIGIT_COUNTS[format]}g}"
    sign = "-" if bits & format.sign_bit else ""
    return sign + (format_hex_float(pattern, format) if pattern else "0x0p+0")
