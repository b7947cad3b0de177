"""A round-trip disassembly assembles to the same bytes, and an edit of it changes nothing else."""

import struct
from array import array

import pytest
from hypothesis import given
from hypothesis import strategies as st

import spvcore

ROUND_TRIP = spvcore.Options(round_trip=True)
SPARSE_MODULE = """\
; Version: 1.3
; spvls: --preserve-numeric-ids
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %40 "main"
OpExecutionMode %40 LocalSize 1 1 1
OpName %40 "main"
OpName %7 "total"
%31 = OpTypeVoid
%12 = OpTypeFunction %31
%50 = OpTypeInt 32 0
%3 = OpTypePointer Function %50
%9 = OpConstant %50 5
%40 = OpFunction %31 None %12
%21 = OpLabel
%7 = OpVariable %3 Function
%22 = OpIAdd %50 %9 %9
OpStore %7 %22
OpReturn
OpFunctionEnd
"""


def build_binary(text=SPARSE_MODULE, bound=60):
    data = spvcore.assemble(text)
    return data[:8] + struct.pack("<2I", 0x0008000B, bound) + data[16:]


def swap_bytes(data):
    words = array("I", data)
    words.byteswap()
    return words.tobytes()


def edit_binary(data, old="", new=""):
    text = spvcore.disassemble(data, ROUND_TRIP)
    assert old in text
    return spvcore.assemble(text.replace(old, new))


WORDS = st.integers(0, 2**32 - 1)
VERSION_WORDS = WORDS | st.sampled_from([0, 0x10000, 0x10700, 0x10A00, 0x20000, 0xFFFF00])


@given(VERSION_WORDS, WORDS, WORDS | st.integers(0, 60), WORDS, st.booleans())
def test_header_and_byte_order_survive(version, generator, bound, schema, is_big_endian):
    data = build_binary()
    data = data[:4] + struct.pack("<4I", version, generator, bound, schema) + data[20:]
    data = swap_bytes(data) if is_big_endian else data
    assert edit_binary(data) == data


def test_new_id_is_above_every_id_of_a_binary_whose_bound_is_too_small():
    expected = build_binary(SPARSE_MODULE.replace("OpStore", "%51 = OpUndef %50\nOpStore"), 52)
    assert edit_binary(build_binary(bound=5), "OpStore", "%new = OpUndef %uint\nOpStore") == expected


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("%22 = OpIAdd %50 %9 %9", "OpUnknown(400, 4) %50 %22 %9"),
        ("%3 = OpTypePointer Function %50", "OpUnknown(32, 4) !50 !7 !50"),
        ("%9 = OpConstant %50 5", "OpUnknown(43, 4) !900 !9 !5"),
    ],
    ids=["opcode of a later version", "type that is declared twice", "undecodable id above the bound"],
)
def test_invalid_module_survives(old, new):
    data = build_binary(SPARSE_MODULE.replace(old, new))
    assert edit_binary(data) == data


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"total"', '"22"'),
        ('"total"', '"a ; id 9"'),
        ("OpName %7", "OpName %55"),
        ('OpName %40 "main"', '%2 = OpString "a\n%uint = b ; id 4\nc"'),
        ('OpName %40 "main"', '%2 = OpString "a\nb"\nOpName %2 "text"'),
        ("OpReturn", "OpUnknown(9999, 2) !7\nOpReturn"),
    ],
)
def test_unusual_module_survives_with_the_line_numbers_of_the_plain_disassembly(old, new):
    data = build_binary(SPARSE_MODULE.replace(old, new))
    assert edit_binary(data) == data
    assert spvcore.disassemble(data, ROUND_TRIP).count("\n") == spvcore.disassemble(data).count("\n")


@pytest.mark.parametrize("content", [b"a\r\nb", b"caf\xe9"])
def test_string_survives_an_editor_that_normalizes_text(content):
    data = build_binary().replace(b"main", content)
    text = spvcore.disassemble(data, ROUND_TRIP).replace("\r", "").encode(errors="replace").decode()
    assert spvcore.assemble(text) == data
    assert not spvcore.validate(text)


@pytest.mark.parametrize(
    ("old", "new", "expected_text", "expected_bound"),
    [
        ("OpIAdd", "OpIMul", SPARSE_MODULE.replace("OpIAdd", "OpIMul"), 60),
        ("%total", "%sum", SPARSE_MODULE, 60),
        ("; SPIR-V", "; spvls: --target-env vulkan1.0", SPARSE_MODULE, 60),
        (
            "OpStore",
            "%new = OpUndef %uint\nOpStore",
            SPARSE_MODULE.replace("OpStore", "%60 = OpUndef %50\nOpStore"),
            61,
        ),
        ("OpStore", "%40 = OpUndef %uint\nOpStore", SPARSE_MODULE.replace("OpStore", "%60 = OpUndef %50\nOpStore"), 61),
        (
            "; id 9",
            "; id 9\n%uint_6 = OpConstant %uint 6 ; id 9",
            SPARSE_MODULE.replace("%50 5\n", "%50 5\n%60 = OpConstant %50 6\n"),
            61,
        ),
    ],
    ids=["opcode", "rename", "older target", "new id", "number of a named id", "copied line"],
)
def test_only_the_edit_differs(old, new, expected_text, expected_bound):
    assert edit_binary(build_binary(), old, new) == build_binary(expected_text, expected_bound)


def test_id_comment_has_no_effect_in_plain_text():
    assert spvcore.assemble("%void = OpTypeVoid ; id 9") == spvcore.assemble("%void = OpTypeVoid")
