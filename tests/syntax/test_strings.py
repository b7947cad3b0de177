import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spvcore
from spvcore.syntax.strings import decode_string, encode_string, parse_string, quote_string

seeded = settings(derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("text", "value"),
    [('""', ""), ('"main"', "main"), (r'"say \"hi\""', 'say "hi"'), (r'"C:\\new"', r"C:\new"), ('"a\nb"', "a\nb")],
)
def test_ordinary_strings_have_no_warning(text, value):
    assert parse_string(text) == (value, None)


@pytest.mark.parametrize(
    ("text", "value", "expected_text"),
    [(r'"C:\new"', "C:new", "`n`"), (r'"\\\t\n"', r"\tn", "`t`"), ('"a\\\nb"', "a\nb", "U+000A")],
)
def test_redundant_backslash_is_dropped_with_warning(text, value, expected_text):
    parsed, warning = parse_string(text)
    assert parsed == value
    assert expected_text in warning


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("", (0,)),
        ("abc", (0x636261,)),
        ("main", (0x6E69616D, 0)),
        ("é", (0xA9C3,)),
        ("\udcff", (0xFF,)),
        ("\ud83d", (0xBDBFEF,)),
    ],
)
def test_words_are_padded_utf8(value, words):
    assert encode_string(value) == words


@pytest.mark.parametrize("words", [(), (0x6E69616D,)])
def test_decode_rejects_missing_null_terminator(words):
    assert decode_string(words) is None


@seeded
@given(st.text(st.sampled_from('\\"n\n') | st.characters()))
def test_quoting_round_trips(value):
    assert parse_string(quote_string(value)) == (value, None)


@seeded
@given(st.binary().map(lambda data: data.replace(b"\0", b"")), st.lists(st.integers(0, 2**32 - 1)))
def test_bytes_round_trip_with_trailing_words(data, trailing_words):
    value = data.decode("utf-8", "surrogateescape")
    words = encode_string(value)
    assert decode_string([*words, *trailing_words]) == (value, len(words))


@seeded
@given(st.lists(st.text(st.characters(exclude_categories=["Cs", "Cc"]), max_size=12), min_size=2, max_size=4))
def test_instructions_that_differ_only_in_their_string_keep_their_own(names):
    lines = [f"OpEntryPoint Vertex %main {quote_string(name)} %position" for name in names]
    words = [
        word
        for encoded in map(encode_string, names)
        for word in ((4 + len(encoded)) << 16 | 15, 0, 1, *encoded, 2)  # Opcode 15, with Vertex and the two ids.
    ]
    assert spvcore.assemble("\n".join(lines))[20:] == struct.pack(f"<{len(words)}I", *words)
