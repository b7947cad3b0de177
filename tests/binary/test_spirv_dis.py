"""Compares disassemblies with those of spirv-dis."""

import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spvcore
from spvcore.config.disassembler_options import DISASSEMBLER_FLAG_HELP
from spvcore.grammar import CORE
from tests.support.programs import run_spirv_as, run_spirv_dis

FLAGS = sorted(DISASSEMBLER_FLAG_HELP.keys() - {"--no-color", "--round-trip"})

SHADER = f"""
OpCapability Shader
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index
OpSourceExtension "{"long " * 60}"
OpName %main "main"
OpName %total "Größe: 100%"
OpName %limit "7"
OpDecorate %index BuiltIn LocalInvocationIndex
OpDecorate %total RelaxedPrecision
OpDecorate %total UserSemantic "sum"
%void = OpTypeVoid
%signature = OpTypeFunction %void
%bool = OpTypeBool
%true = OpConstantTrue %bool
%int = OpTypeInt 32 1
%step = OpConstant %int -3
%limit = OpSpecConstantOp %int IAdd %step %step
%pointer = OpTypePointer Input %int
%index = OpVariable %pointer Input
%main = OpFunction %void Inline|Pure %signature
%entry = OpLabel
%value = OpLoad %int %index Aligned|Volatile 4
OpBranch %header
%unreachable = OpLabel
OpBranch %exit
%exit = OpLabel
OpReturn
%header = OpLabel
OpLoopMerge %exit %latch None
OpBranch %body
%latch = OpLabel
OpBranchConditional %true %header %exit
%body = OpLabel
OpSelectionMerge %merge None
OpSwitch %value %merge 1 %one 2 %two
%two = OpLabel
%total = OpExtInst %int %glsl SAbs %value
OpBranch %merge
%one = OpLabel
OpBranch %two
%merge = OpLabel
OpBranch %latch
OpFunctionEnd
"""


def assert_same_text(binary, *flags):
    assert spvcore.disassemble(binary, spvcore.Options.from_flags(flags)) == run_spirv_dis(binary, *flags)


@pytest.mark.parametrize("flags", [[], *([flag] for flag in FLAGS), FLAGS], ids=" ".join)
def test_flags_match(flags):
    assert_same_text(run_spirv_as(SHADER), *flags)


@settings(max_examples=25, deadline=None)
@given(st.sets(st.sampled_from(FLAGS)))
def test_flag_combinations_match(flags):
    assert_same_text(spvcore.assemble(SHADER), *flags)


def test_built_in_names_match():
    built_ins = CORE.get_kind("BuiltIn").by_value
    assert_same_text(spvcore.assemble("".join(f"OpDecorate %v{value} BuiltIn !{value}\n" for value in built_ins)))


@pytest.mark.parametrize("tool_id", [0, 8, 14, 40, 0xFFFF])
def test_generator_names_match(tool_id):
    assert_same_text(struct.pack("<5I", 0x07230203, 0x10300, tool_id << 16 | 11, 1, 0))


@settings(max_examples=15, deadline=None)
@given(st.lists(st.integers(0, 2**64 - 1) | st.sampled_from([0, 1, 2**63, 0x7FF << 52]), min_size=10, max_size=30))
def test_float_digits_match(patterns):
    text = "%half = OpTypeFloat 16\n%float = OpTypeFloat 32\n%double = OpTypeFloat 64\n"
    for index, bits in enumerate(patterns):
        high, low = divmod(bits, 2**32)
        text += f"%h{index} = OpConstant %half !{high >> 16}\n%f{index} = OpConstant %float !{high}\n"
        text += f"%d{index} = OpConstant %double !{low} !{high}\n"
    assert_same_text(spvcore.assemble(text))


def test_unknown_opcodes_match():
    assert_same_text(spvcore.assemble("%void = OpTypeVoid\nOpUnknown(65520, 3) %void !7\n"), "--handle-unknown-opcodes")


@pytest.mark.parametrize(
    "text",
    [
        "%char = OpTypeInt 8 1\n%unextended = OpConstant %char !0xff",
        "%wide = OpTypeInt 128 0\n%value = OpConstant %wide !1 !2 !3 !4",
        'OpName %named "2"\nOpStore %named %undefined',
    ],
)
def test_text_assembles_back_where_that_of_spirv_dis_does_not(text):
    binary = spvcore.assemble(text)
    assert spvcore.assemble(spvcore.disassemble(binary)) == binary


def test_multiline_decoration_stays_inside_its_comment():
    binary = spvcore.assemble('OpDecorate %void UserSemantic "a\nOpNop"\n%void = OpTypeVoid')
    assert spvcore.assemble(spvcore.disassemble(binary, spvcore.Options.from_flags(["--comment"]))) == binary


def test_names_of_nested_types_have_bounded_length():
    text = "%t0 = OpTypeBool\n" + "".join(f"%t{depth + 1} = OpTypeArray %t{depth} %t{depth}\n" for depth in range(60))
    assert len(spvcore.disassemble(spvcore.assemble(text))) < 1_000_000
