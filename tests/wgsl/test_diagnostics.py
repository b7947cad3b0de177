"""Validator and translator diagnostics, as reported by `to_wgsl`, the webgpu target and previews."""

import pytest

import spvcore
from spvcore import Analysis, Options
from spvcore.wgsl.analysis import uniformity
from spvcore.wgsl.lower.instructions import LOWERINGS
from tests.support.edits import get_position
from tests.wgsl.translation import (
    compile_to_assembly,
    get_codes,
)

WEBGPU = Options.from_flags(["--target-env", "webgpu"])
TEMPLATE = """\
; Version: 1.3
OpCapability Shader
OpCapability VariablePointers
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index_in
OpExecutionMode %main LocalSize 4 1 1
OpDecorate %index_in BuiltIn LocalInvocationIndex
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%two = OpConstant %uint 2
%semantics = OpConstant %uint 264
%ptr_input = OpTypePointer Input %uint
%ptr_shared = OpTypePointer Workgroup %uint
%fn_pointer = OpTypeFunction %void %ptr_shared
%index_in = OpVariable %ptr_input Input
%left = OpVariable %ptr_shared Workgroup
%right = OpVariable %ptr_shared Workgroup
{declarations}
%main = OpFunction %void None %fn
%entry = OpLabel
%index = OpLoad %uint %index_in
%is_low = OpULessThan %bool %index %two
%sum = OpIAdd %uint %index %two
{body}
OpReturn
OpFunctionEnd
{functions}
"""
DIVERGENT_BARRIER = """\
OpSelectionMerge %merge None
OpBranchConditional %is_low %then %merge
%then = OpLabel
OpControlBarrier %two %two %semantics
OpBranch %merge
%merge = OpLabel"""


def format_module(body="", declarations="", functions=""):
    return TEMPLATE.format(body=body, declarations=declarations, functions=functions)


def get_error_codes(text):
    """Return the codes that `to_wgsl` raises for `text`, asserting that the webgpu target reports the same."""
    with pytest.raises(spvcore.Error) as raised:
        spvcore.to_wgsl(text)
    assert list(raised.value.diagnostics) == spvcore.validate(text, WEBGPU)
    return get_codes(raised.value.diagnostics)


def get_preview(analysis, result_id):
    instructions = analysis.run_pending_updates().module.instructions
    (definition,) = (inst for inst in instructions if inst.result and inst.result.name == result_id)
    return analysis.translator.preview_instruction(definition)


def raise_type_error(*_):
    raise TypeError("injected defect")


def test_exception_on_valid_module_is_logged_internal_error(monkeypatch, caplog):
    monkeypatch.setitem(LOWERINGS, "OpIAdd", raise_type_error)
    assert get_error_codes(format_module()) == ["internal-error"]
    assert "in raise_type_error" in caplog.text
    caplog.clear()
    assert "defect in spvls" in get_preview(Analysis(format_module()), "%sum")
    assert "in raise_type_error" in caplog.text


def test_exception_is_internal_error_only_while_module_is_valid(monkeypatch, caplog):
    monkeypatch.setitem(LOWERINGS, "OpIAdd", raise_type_error)
    text = format_module(declarations="%unused = OpConstantTrue %uint")
    analysis = Analysis(text)
    start = get_position(text, text.index("%unused"))
    for type_name, expected in [("%uint", "wgsl-malformed"), ("%bool", "internal-error"), ("%uint", "wgsl-malformed")]:
        caplog.clear()
        analysis.edit(start, start._replace(character=100), f"%unused = OpConstantTrue {type_name}")
        assert get_codes(analysis.to_wgsl(partial=True).diagnostics)[-1] == expected
        assert bool(caplog.records) == (expected == "internal-error")


def test_uniformity_analysis_exception_is_internal_error(monkeypatch):
    monkeypatch.setattr(uniformity, "iter_required_nodes", raise_type_error)
    assert get_error_codes(format_module(DIVERGENT_BARRIER)) == ["internal-error"]


def test_unreachable_recursion_does_not_disable_uniformity_analysis():
    recursive = (
        "%f = OpFunction %void None %fn\n%start = OpLabel\n%r = OpFunctionCall %void %f\nOpReturn\nOpFunctionEnd"
    )
    assert get_error_codes(format_module(DIVERGENT_BARRIER, functions=recursive)) == ["wgsl-barrier"]


def test_selected_pointer_argument_is_rejected():
    body = "%chosen = OpSelect %ptr_shared %is_low %left %right\n%call = OpFunctionCall %void %f %chosen"
    callee = "%f = OpFunction %void None %fn_pointer\n%p = OpFunctionParameter %ptr_shared\n%start = OpLabel"
    text = format_module(body, functions=f"{callee}\nOpStore %p %two\nOpReturn\nOpFunctionEnd")
    assert get_error_codes(text) == ["wgsl-instruction"]


@pytest.mark.parametrize("cases", ["1 %a 1 %b", "1 %a 0x1 %a 2 %b", "7 %merge 1 %a 2 %b 7 %b"])
def test_duplicate_switch_literal_is_reported_once(cases):
    arms = "%a = OpLabel\nOpBranch %merge\n%b = OpLabel\nOpBranch %merge\n%merge = OpLabel"
    text = format_module(f"OpSelectionMerge %merge None\nOpSwitch %index %merge {cases}\n{arms}")
    assert get_error_codes(text) == ["wgsl-control-flow"]


def test_unvalidated_raw_words_are_rejected_without_internal_error(caplog):
    assert get_error_codes(format_module(declarations="%one = OpConstant %uint 1\n!0x00010000")) == ["wgsl-malformed"]
    assert not caplog.records


def test_uses_of_rejected_parameter_add_no_error(caplog):
    declarations = """%float = OpTypeFloat 32
    %image = OpTypeImage %float Buffer 0 0 0 1 Unknown
    %ptr_image = OpTypePointer UniformConstant %image
    %fn_image = OpTypeFunction %uint %ptr_image %uint"""
    function = """%f = OpFunction %uint None %fn_image
    %texels = OpFunctionParameter %ptr_image
    %count = OpFunctionParameter %uint
    %start = OpLabel
    %double = OpIAdd %uint %count %count
    OpReturnValue %double
    OpFunctionEnd"""
    text = format_module("", declarations, function)
    text = text.replace("OpMemoryModel", "OpCapability SampledBuffer\nOpMemoryModel")
    assert spvcore.validate(text) == []
    assert "defect" not in get_preview(Analysis(text), "%f")
    assert not caplog.records


def test_translation_includes_validator_warnings():
    text = format_module(declarations="%octal = OpConstant %uint 010")
    assert get_codes(spvcore.validate(text)) == ["surprising-literal"]
    assert spvcore.to_wgsl(text).diagnostics == spvcore.validate(text) == spvcore.validate(text, WEBGPU)


def test_webgpu_target_includes_translator_warnings_but_not_hints():
    source = """#version 460
    layout(binding = 0) uniform sampler2D image;
    layout(location = 0) flat in int is_lit;
    layout(location = 0) out vec4 color;
    void main() { if (is_lit != 0) color = texture(image, gl_FragCoord.xy); }"""
    text = compile_to_assembly(source, "frag")
    assert get_codes(spvcore.validate(text, WEBGPU)) == ["wgsl-uniformity"]
    assert "hint" in [diagnostic.severity for diagnostic in spvcore.to_wgsl(text, WEBGPU).diagnostics]
    assert get_codes(spvcore.to_wgsl(text, WEBGPU).diagnostics).count("wgsl-uniformity") == 1


def test_partial_translation_reports_invalid_instruction_once():
    text = format_module("%invalid = OpIAdd %uint %index")
    assert spvcore.to_wgsl(text, partial=True).diagnostics == spvcore.validate(text) != []
