import math
import struct
from decimal import Decimal, localcontext

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spvcore.syntax.numbers import (
    FLOAT32,
    UINT32,
    LiteralError,
    NumberType,
    decode_number,
    format_number,
    parse_immediate,
    parse_number,
    parse_raw_number,
)

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=300)

U8, U64 = NumberType(8), NumberType(64)
I8, I32, I48, I64 = (NumberType(width, signed=True) for width in (8, 32, 48, 64))
F16, F64 = NumberType(16, is_float=True), NumberType(64, is_float=True)
BF16, E4M3, E5M2, E2M3, E3M2, E2M1, E8M0, MXINT8 = (
    NumberType(width, is_float=True, encoding=encoding)
    for width, encoding in [(16, 0), (8, 4214), (8, 4215), (6, 4223), (6, 4224), (4, 4225), (8, 4226), (8, 4227)]
)
TYPES = [U8, I8, UINT32, I32, I48, U64, I64, F16, FLOAT32, F64, BF16, E4M3, E5M2, E2M3, E3M2, E2M1, E8M0, MXINT8]


def split_words(bits, type):
    return (bits,) if type.width <= 32 else (bits & 0xFFFFFFFF, bits >> 32)


@pytest.mark.parametrize(
    ("type", "text", "bits", "value"),
    [
        (UINT32, "+12", 12, 12),
        (UINT32, "007", 7, 7),
        (U8, "0XfF", 0xFF, 255),
        (I8, "0xff", 0xFFFFFFFF, -1),
        (I8, "-128", 0xFFFFFF80, -128),
        (I48, "-0x2", 2**64 - 2, -2),
        (U64, "18446744073709551615", 2**64 - 1, 2**64 - 1),
        (FLOAT32, ".5", 0x3F000000, 0.5),
        (FLOAT32, "-0.0", 0x80000000, 0),
        (FLOAT32, "0e-99", 0, 0),
        (FLOAT32, "+0x1.8p+1", 0x40400000, 3),
        (FLOAT32, "0x1.fffffffp0", 0x3FFFFFFF, 2 - 2**-23),
        (FLOAT32, "0x1p-149", 1, 2**-149),
        (FLOAT32, "-0x1p+128", 0xFF800000, -math.inf),
        (F64, "0.1", 0x3FB999999999999A, 0.1),
        (F16, "0.9999", 0x3BFF, 1 - 2**-11),
        (F16, "65535", 0x7BFF, 65504),
        (BF16, "-1.5", 0xBFC0, -1.5),
        (E4M3, "448", 0x7E, 448),
        (E4M3, "0x1p+8", 0x78, 256),
        (E5M2, "0x1p+16", 0x7C, math.inf),
        (E2M1, "0.5", 1, 0.5),
        (E8M0, "0.25", 0x7D, 0.25),
        (MXINT8, "-1", 0xC0, -1),
    ],
)
def test_literal_parses_without_warning(type, text, bits, value):
    assert parse_number(text, type) == (split_words(bits, type), value, None)


@pytest.mark.parametrize(
    ("type", "text", "bits", "expected_text"),
    [
        (I32, "010", 8, "8"),
        (FLOAT32, "0x1p+200", 0x7F800000, "inf"),
        (FLOAT32, "-1e-50", 0x80000000, "-0"),
        (F64, "0x1p+128", 0x47F0000000000000, "`0x1p+1024`"),
        (F64, "-0x1.8p+128", 0xC7F8000000000000, "`-0x1.8p+1024`"),
        (E4M3, "256", 0x7E, "`!0x78`"),
        (E5M2, "1e-40", 0x28, "0.03125"),
        (E2M3, "0x1.8p-1", 3, "`!0x6`"),
    ],
)
def test_surprising_literals_assemble_with_a_warning(type, text, bits, expected_text):
    number = parse_number(text, type)
    assert number.words == split_words(bits, type)
    assert expected_text in number.warning


@pytest.mark.parametrize(
    ("type", "text", "expected_text"),
    [
        (UINT32, "-1", "`0xffffffff`"),
        (UINT32, "-0", "`-0`"),
        (UINT32, "08", "octal"),
        (UINT32, "1.0", "`1.0`"),
        (UINT32, "1_000", "`1_000`"),
        (UINT32, "\N{ARABIC-INDIC DIGIT ONE}", "32-bit"),
        (U8, "256", "255"),
        (I8, "200", "`0xc8`"),
        (I8, "+0xff", "127"),
        (NumberType(4_000_000_000), "1", "64"),
        (NumberType(4_000_000_000, is_float=True), "1", "4000000000"),
        (FLOAT32, "inf", "`0x1p+128`"),
        (F64, "-Infinity", "`-0x1p+1024`"),
        (F16, "NaN", "`0x1.8p+16`"),
        (E4M3, "nan", "`0x1.ep+8`"),
        (E4M3, "inf", "no infinity"),
        (E2M1, "nan", "no NaN"),
        (FLOAT32, "0x3f800000", "`!0x3f800000`, or their value, `1`"),
        (F64, "0x3ff0000000000000", "`!0x0 !0x3ff00000`"),
        (FLOAT32, "0x1.4p", "`p`"),
        (FLOAT32, "0x1P0", "`p`"),
        (FLOAT32, "1.5f", "`1.5`"),
        (FLOAT32, "1e999999999", "`0x1p+128`"),
        (F16, "65536", "65504"),
        (E4M3, "448.1", "448"),
        (E4M3, f"0x{1 << 121:x}p-121", "digits"),
        (E8M0, "1.5", "power of two"),
        (E8M0, "0x1.8p+1024", "power of two"),
        (E5M2, "48e-45", "too small"),
        (MXINT8, "-2", "1/64"),
    ],
)
def test_invalid_literal_error_suggests_correction(type, text, expected_text):
    with pytest.raises(LiteralError) as raised:
        parse_number(text, type)
    assert expected_text in str(raised.value)


@pytest.mark.parametrize("type", [U64, FLOAT32, F64, E4M3])
@pytest.mark.parametrize("text_format", ["{}", "{}z", "0x{}", "1e{}", "0x1p{}z"])
def test_huge_literal_error_is_truncated(type, text_format):
    with pytest.raises(LiteralError) as raised:
        parse_number(text_format.format("9" * 100_000), type)
    assert len(str(raised.value)) < 200


def test_raw_number_type_is_inferred_from_syntax():
    assert [parse_raw_number(text) for text in ("123", "-1", "2.5")] == [123, 0xFFFFFFFF, 0x40200000]
    with pytest.raises(LiteralError):
        parse_raw_number("1e3")


def test_immediate_is_unsigned_word():
    assert [parse_immediate(text) for text in ("0x00040018", "010", "-0")] == [0x40018, 8, 0]
    for text in ("", "-1", "1.5", "4294967296"):
        with pytest.raises(LiteralError):
            parse_immediate(text)


@pytest.mark.parametrize(
    ("type", "words", "text"),
    [
        (FLOAT32, [0x3DCCCCCD], "0.1"),
        (FLOAT32, [0x80000000], "-0"),
        (FLOAT32, [0xFF923400], "-0x1.2468p+128"),
        (FLOAT32, [1], "0x1p-149"),
        (F64, [0, 0x412E8480], "1000000"),
        (E4M3, [0x78], "0x1p+8"),
        (I8, [0xFFFFFFFF], "-1"),
        (I8, [0xFF], None),
        (F16, [0x13C00], None),
        (U64, [1], None),
        (E8M0, [0xFF], None),
        (NumberType(4_000_000_000), [1], None),
    ],
)
def test_format_number_returns_exact_literal_or_none(type, words, text):
    assert format_number(words, type) == text


@seeded
@given(st.sampled_from([UINT32, I32, U64, I64, F16, FLOAT32, F64, BF16, E4M3, E5M2]), st.binary(min_size=8, max_size=8))
def test_every_bit_pattern_round_trips_without_warning(type, data):
    words = split_words(int.from_bytes(data) >> 64 - type.width, type)
    number = parse_number(format_number(words, type), type)
    assert (number.words, number.warning) == (words, None)


@seeded
@given(st.sampled_from([(F16, "<e"), (FLOAT32, "<f"), (F64, "<d"), (I8, "<b")]), st.binary(min_size=8, max_size=8))
def test_decoding_agrees_with_struct(type_and_code, data):
    type, code = type_and_code
    words = struct.unpack("<2I", data)[: (type.width + 31) // 32]
    assert repr(decode_number(words, type)) == repr(struct.unpack_from(code, data)[0])


@seeded
@given(st.integers(0, 0x7F7FFFFE))
def test_decimal_near_tie_avoids_double_rounding(below):
    with localcontext(prec=300):
        tie = sum(Decimal(decode_number([bits], FLOAT32)) for bits in (below, below + 1)) / 2
        literals = [str(value) for value in (tie.next_minus(), tie, tie.next_plus())]
    assert [parse_number(text, FLOAT32).words[0] for text in literals] == [below, below + below % 2, below + 1]


@seeded
@given(
    st.sampled_from(TYPES), st.lists(st.sampled_from([*"0189f.pe+- _", "0x", "128", "nan"]), max_size=6).map("".join)
)
def test_parsed_value_matches_decoded_words(type, text):
    try:
        number = parse_number(text, type)
    except LiteralError:
        return
    assert repr(number.value) == repr(decode_number(number.words, type))
