import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

import spvcore
from spvcore.binary import BinaryReader, disassemble, find_truncation
from tests.support.fixtures import EXAMPLES, SQUARES, read_fixture

HEADER = [0x07230203, 0x10300, 0, 100, 0]
BINARY = spvcore.assemble(SQUARES)


def pack_words(words, order="<"):
    return struct.pack(f"{order}{len(words)}I", *words)


def unpack_words(binary):
    return [word for (word,) in struct.iter_unpack("<I", binary)]


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_disassembly_round_trips(path):
    binary = spvcore.assemble(read_fixture(path))
    assert spvcore.assemble(spvcore.disassemble(binary)) == binary


def test_writes_the_version_and_friendly_names():
    text = spvcore.disassemble(BINARY)
    assert "; Version: 1.3\n" in text
    assert "     %uint_0 = OpConstant %uint 0\n" in text
    assert "%gl_LocalInvocationIndex = OpVariable %_ptr_Input_uint Input\n" in text


def test_colliding_and_numeric_names_stay_distinct():
    names = ["a.b", "a b", "a_b_0", "2", ""]
    binary = spvcore.assemble("".join(f'OpName %n{n} "{name}"\n' for n, name in enumerate(names)))
    assert spvcore.assemble(spvcore.disassemble(binary)) == binary


def test_reads_either_byte_order():
    assert spvcore.disassemble(pack_words(unpack_words(BINARY), ">")) == spvcore.disassemble(BINARY)


def test_decoding_resumes_after_invalid_instruction():
    text = spvcore.disassemble(pack_words([*HEADER, 0x20011, 59999, 0x20013, 42]))
    assert "OpUnknown(17, 2) !0xea5f ; No Capability has the value 59999\n" in text
    assert "%42 = OpTypeVoid\n" in text


@given(
    st.lists(
        st.tuples(st.integers(5, len(BINARY) // 4 - 1), st.integers(0, 70) | st.integers(0, 2**32 - 1)), max_size=3
    )
)
def test_mutated_binary_causes_no_internal_error(mutations):
    words = unpack_words(BINARY)
    for index, word in mutations:
        words[index] = word
    text = disassemble(pack_words(words))
    assert "internal-error" not in [diagnostic.code for diagnostic in spvcore.validate(text)]
    assert text.startswith("; SPIR-V\n")


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "is empty"), (b"OpNop\n", "begins with the bytes"), (BINARY[:12], "its header"), (BINARY[:-2], "truncated")],
)
def test_invalid_binary_error_names_cause(data, cause):
    with pytest.raises(spvcore.Error, match=cause) as raised:
        spvcore.disassemble(data)
    assert raised.value.diagnostics[0].code == "bad-binary"


def test_maximum_id_bound_disassembles():
    assert "; Bound: 4294967295" in spvcore.disassemble(
        pack_words([*HEADER[:3], 2**32 - 1, 0, *unpack_words(BINARY)[5:]])
    )


def test_every_prefix_is_truncated_unless_it_ends_between_instructions():
    words, boundaries = unpack_words(BINARY), [20]
    while boundaries[-1] < len(BINARY):
        boundaries.append(boundaries[-1] + 4 * (words[boundaries[-1] // 4] >> 16))
    assert [size for size in range(4, len(BINARY) + 1) if find_truncation(BINARY[:size]) is None] == boundaries


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (BINARY[:-12], r"an instruction \(OpStore\) that has 2 of its 3 words"),
        (BINARY[:-13], r"an instruction \(OpStore\) that has 1 of its 3 words"),
        (BINARY[:-1], "within a word"),
    ],
    ids=["instruction", "instruction and word", "word"],
)
def test_truncated_binary_is_reported_and_partially_disassembled(data, cause):
    with pytest.raises(spvcore.Error, match=cause):
        spvcore.disassemble(data)
    assert BinaryReader(data).find_error(1000).diagnostics == find_truncation(data).diagnostics
    assert " = OpAccessChain %" in disassemble(data)


@pytest.mark.parametrize("version_word", [0x00010301, 0x01010300, 0x00010700, 0x00020000, 0])
def test_invalid_version_word_is_reported_in_binary_and_disassembly(version_word):
    data = pack_words([HEADER[0], version_word, *unpack_words(BINARY)[2:]])
    assert f"version word is {version_word:#010x}" in str(BinaryReader(data).find_error(1000))
    first = spvcore.validate(spvcore.disassemble(data))[0]
    assert (first.code, first.severity, first.range.start.line) == ("bad-setting", "error", 1)
