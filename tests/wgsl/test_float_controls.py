"""A float control is an error exactly where it restricts an instruction that an entry point runs."""

import random

import pytest

import spvcore
from tests.support.edits import generate_edit_sequence
from tests.wgsl.translation import (
    compile_to_assembly,
)

FLAG = "--ignore-float-controls"
MODULE = """
               OpCapability Shader
               OpCapability Float16
               OpCapability DenormPreserve
               OpCapability DenormFlushToZero
               OpCapability SignedZeroInfNanPreserve
               OpCapability RoundingModeRTE
               OpCapability RoundingModeRTZ
               OpCapability FloatControls2
               OpExtension "SPV_KHR_float_controls2"
       %glsl = OpExtInstImport "GLSL.std.450"
               OpMemoryModel Logical GLSL450
               OpEntryPoint GLCompute %main "main"
               OpExecutionMode %main LocalSize 1 1 1
               {control}
       %void = OpTypeVoid
       %bool = OpTypeBool
       %uint = OpTypeInt 32 0
       %half = OpTypeFloat 16
      %float = OpTypeFloat 32
       %vec2 = OpTypeVector %float 2
    %fn_void = OpTypeFunction %void
         %fn = OpTypeFunction %void %uint %half %float %vec2
   %no_flags = OpConstant %uint 0
     %finite = OpConstant %uint 0x7
  %all_flags = OpConstant %uint 0x7000f
     %half_1 = OpConstant %half 1
    %float_1 = OpConstant %float 1
     %origin = OpConstantNull %vec2
       %main = OpFunction %void None %fn_void
          %1 = OpLabel
          %2 = OpFunctionCall %void %helper %finite %half_1 %float_1 %origin
               OpReturn
               OpFunctionEnd
     %helper = OpFunction %void None %fn
          %n = OpFunctionParameter %uint
          %h = OpFunctionParameter %half
          %x = OpFunctionParameter %float
          %v = OpFunctionParameter %vec2
          %3 = OpLabel
     %result = {instruction}
               OpReturn
               OpFunctionEnd
"""
ADD = "OpFAdd %float %x %x"
COMPARE = "OpFOrdLessThan %bool %x %x"
NARROW = "OpFConvert %half %x"
# A control, an instruction that it restricts, and one that it does not.
CASES = [
    ("OpDecorate %result NoContraction", ADD, "OpIAdd %uint %n %n"),
    ("OpDecorate %result NoContraction", "OpExtInst %float %glsl Fma %x %x %x", "OpFNegate %float %x"),
    ("OpDecorate %all NoContraction\n%all = OpDecorationGroup\nOpGroupDecorate %all %result", ADD, COMPARE),
    ("OpDecorate %result FPRoundingMode RTE", NARROW, "OpFConvert %float %h"),
    ("OpDecorate %result FPRoundingMode RTZ", NARROW, "OpFConvert %float %h"),
    ("OpDecorate %result FPFastMathMode None", COMPARE, "OpCopyObject %float %x"),
    ("OpDecorate %result FPFastMathMode NotNaN|NotInf|NSZ", ADD, COMPARE),
    ("OpExecutionMode %main RoundingModeRTE 16", NARROW, ADD),
    ("OpExecutionMode %main RoundingModeRTE 16", "OpExtInst %uint %glsl PackHalf2x16 %v", "OpFConvert %float %h"),
    ("OpExecutionMode %main RoundingModeRTZ 32", "OpConvertUToF %float %n", "OpExtInst %float %glsl Floor %x"),
    ("OpExecutionMode %main SignedZeroInfNanPreserve 32", COMPARE, "OpFAdd %half %h %h"),
    ("OpExecutionMode %main DenormPreserve 16", "OpFConvert %float %h", ADD),
    ("OpExecutionMode %main DenormFlushToZero 32", "OpDot %float %v %v", "OpCopyObject %float %x"),
    ("OpExecutionModeId %main FPFastMathDefault %float %no_flags", COMPARE, "OpIAdd %uint %n %n"),
    ("OpExecutionModeId %main FPFastMathDefault %float %finite", ADD, COMPARE),
    ("OpExecutionModeId %main FPFastMathDefault %float %all_flags", "OpFAdd %half %h %h", ADD),
]


def get_errors(text, *flags):
    translation = spvcore.to_wgsl(text, spvcore.Options.from_flags(flags), partial=True)
    return [
        diagnostic
        for diagnostic in translation.diagnostics
        if diagnostic.code.startswith("wgsl-") and diagnostic.severity != "hint"
    ]


def assert_requires_flag(text):
    (error,) = get_errors(text)
    assert (error.severity, error.code) == ("error", "wgsl-float-rules")
    assert FLAG in error.message
    assert get_errors(text, FLAG) == []


@pytest.mark.parametrize(("control", "restricted", "unrestricted"), CASES)
def test_control_is_rejected_where_it_can_change_result(control, restricted, unrestricted):
    text = MODULE.format(control=control, instruction=restricted)
    assert_requires_flag(text)
    assert get_errors(text.replace("OpFunctionCall %void %helper", "OpUndef %uint ;")) == []
    assert get_errors(MODULE.format(control=control, instruction=unrestricted)) == []


def test_fast_math_decoration_overrides_default():
    flags = "NotNaN|NotInf|NSZ|AllowContract|AllowReassoc|AllowTransform"
    control = f"OpExecutionModeId %main FPFastMathDefault %float %no_flags\nOpDecorate %result FPFastMathMode {flags}"
    assert get_errors(MODULE.format(control=control, instruction=ADD)) == []


def compile_vertex_shader(declaration, statements):
    source = f"""#version 450
        layout(location = 0) in vec4 position;
        {declaration}
        void main() {{ gl_Position = position * position.w + 1.0; {statements} }}"""
    return compile_to_assembly(source, "vert")


INVARIANT_OUTPUT = "layout(location = 0) invariant out vec2 uv;"


@pytest.mark.parametrize(
    ("declaration", "statements"),
    [
        (INVARIANT_OUTPUT, "vec2 scaled; scaled.x = position.x * 3.0 + 1.0; uv = scaled;"),
        (INVARIANT_OUTPUT, "if (position.x * 3.0 > 1.0) uv = position.xy;"),
        (f"{INVARIANT_OUTPUT} void scale(inout vec2 v) {{ v *= 3.0; }}", "vec2 v = position.xy; scale(v); uv = v;"),
        ("layout(location = 0) out Block { invariant vec2 uv; };", "uv = position.xy * 3.0;"),
        (
            "out gl_PerVertex { vec4 gl_Position; invariant float gl_ClipDistance[1]; };",
            "gl_ClipDistance[0] = gl_Position.x;",
        ),
    ],
)
def test_computed_invariant_output_is_rejected(declaration, statements):
    assert_requires_flag(compile_vertex_shader(declaration, statements))


@pytest.mark.parametrize(
    ("declaration", "statements"), [(INVARIANT_OUTPUT, "uv = position.xy;"), ("invariant gl_Position;", "")]
)
def test_invariant_position_or_copy_is_translated(declaration, statements):
    assert get_errors(compile_vertex_shader(declaration, statements)) == []


def assert_edits_match_fresh_analysis(original, seed):
    edited = spvcore.Analysis(original)
    for start, end, new_text, text in generate_edit_sequence(original, random.Random(seed), 30):
        edited.edit(start, end, new_text)
        assert (
            edited.run_pending_updates().translator.translate()
            == spvcore.Analysis(text).run_pending_updates().translator.translate()
        ), text


@pytest.mark.parametrize("index", [2, 14])
def test_edits_update_float_control_errors(index):
    control, instruction, _ = CASES[index]
    assert_edits_match_fresh_analysis(MODULE.format(control=control, instruction=instruction), index)


def test_edits_update_invariant_output_errors():
    assert_edits_match_fresh_analysis(
        compile_vertex_shader(INVARIANT_OUTPUT, "vec2 v = position.xy * 3.0; uv = v;"), 102
    )
