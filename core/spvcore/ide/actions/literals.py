"""Corrections for invalid numeric literals."""

from collections.abc import Iterator
from contextlib import suppress

from ...model import UnresolvedDiagnostic
from ...syntax.codes import BAD_LITERAL, SURPRISING_LITERAL
from ...syntax.expected_operands import get_number_type
from ...syntax.float_formats import FORMATS
from ...syntax.numbers import LiteralError, NumberType, format_number, parse_number
from ..common.operands import find_operand_context, find_operand_slot

MAX_LITERAL_LENGTH = 64
MAX_TYPE_WIDTH = 64


def suggest_literals(diagnostic: UnresolvedDiagnostic) -> list[str]:
    """Return valid replacements for the literal that `diagnostic` reports, the most likely first."""
    inst, token_index, _ = diagnostic.span
    if diagnostic.code not in (BAD_LITERAL, SURPRISING_LITERAL) or inst is None or token_index is None:
        return []
    slot = find_operand_slot(inst, token_index)
    text = inst.template.tokens[token_index]
    type = get_number_type(slot.spec, find_operand_context(inst)) if slot else None
    if type is None or len(text) > MAX_LITERAL_LENGTH or type.width > MAX_TYPE_WIDTH:
        return []
    candidates = _iter_float_candidates(text, type) if type.is_float else _iter_integer_candidates(text, type)
    return [candidate for candidate in dict.fromkeys(candidates) if candidate and _is_valid(candidate, type)]


def _iter_integer_candidates(text: str, type: NumberType) -> Iterator[str]:
    """Yield `text` without a C suffix, then without a zero fraction, as a bit pattern if only that is in range."""
    unsuffixed = text.rstrip("uUlL")
    yield unsuffixed
    integer_part, _, fraction = unsuffixed.partition(".")
    if fraction.rstrip("0fF"):
        return
    with suppress(ValueError):
        value = int(integer_part)
        modulus = 1 << type.width
        is_bit_pattern = -modulus <= 2 * value < 2 * modulus and not _is_valid(str(value), type)
        yield hex(value % modulus) if is_bit_pattern else str(value)


def _iter_float_candidates(text: str, type: NumberType) -> Iterator[str | None]:
    """Yield `text` without a C suffix, then the float that it names or whose bits it gives in hexadecimal."""
    yield text.rstrip("fFhHlL")
    if float_format := FORMATS.get((type.width, type.encoding)):
        infinity = float_format.max_finite + 1
        quiet_bit = 1 << (float_format.fraction_bits - 1)
        bits_by_name = {"inf": infinity, "infinity": infinity, "nan": infinity | quiet_bit}
        magnitude = text.lstrip("+-").lower()
        with suppress(ValueError):
            bits = int(magnitude, 16) if magnitude.startswith("0x") else bits_by_name.get(magnitude)
            if bits is not None and bits < 2 * float_format.sign_bit:
                if text.startswith("-"):
                    bits |= float_format.sign_bit
                yield format_number(tuple(bits >> shift & 0xFFFFFFFF for shift in range(0, type.width, 32)), type)


def _is_valid(text: str, type: NumberType) -> bool:
    try:
        return parse_number(text, type).warning is None
    except LiteralError:
        return False
