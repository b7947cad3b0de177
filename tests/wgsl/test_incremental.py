"""Previews, the source map, and incremental retranslation after edits."""

import os
import random

import pytest

import spvcore
from spvcore import Analysis
from tests.support.edits import generate_edit_sequence, get_position
from tests.support.large import generate_large_module
from tests.test_work import ADD_INSTRUCTION, count_calls

EDIT_COUNT = int(os.environ.get("SPVLS_EDITS", "30"))

INCOMPLETE_MODULE = """\
%int = OpTypeInt 32 1
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%vec3 = OpTypeVector %float 3
%Ray = OpTypeStruct %vec3 %float
%eighth = OpConstant %float 0.125
%signed = OpUndef %int
%malformed = OpFAd
%1 = OpFNegate %float %eighth
%2 = OpFSub %float %eighth %1
%sum = OpFMul %float %2 %eighth
%bits = OpBitCount %uint %loaded
%loaded = OpCopyObject %int %signed
%double = OpTypeFloat 64
%itself = OpConstantComposite %vec3 %eighth %eighth %itself
"""


def find_instruction(analysis, text, substring):
    module = analysis.run_pending_updates().module
    return module.instructions[module.source.get_index_at_line(get_position(text, text.index(substring)).line)]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("%vec3 =", "vec3f"),
        ("%Ray =", "struct Ray {\n    field0: vec3f,\n    field1: f32,\n}"),
        ("%eighth =", "const eighth = 0.125;"),
        ("%sum =", "let sum = (0.125 - -0.125f) * 0.125;"),
        ("%bits =", "let bits = u32(countOneBits(loaded));"),
        ("%double =", "// Not translated: 64-bit floats are not supported in WGSL; use 32-bit floats"),
        ("%itself =", "// Not translated: %itself is not a valid constant; fix the module's errors to translate it"),
        ("%malformed =", None),
    ],
)
def test_preview_tolerates_malformed_line(line, expected):
    analysis = Analysis(INCOMPLETE_MODULE)
    assert analysis.translator.preview_instruction(find_instruction(analysis, INCOMPLETE_MODULE, line)) == expected


def test_function_preview_is_its_translation_and_hint_is_its_signature():
    text = generate_large_module(100)
    analysis = Analysis(text)
    function = find_instruction(analysis, text, "%pass0 =")
    assert analysis.translator.preview_instruction(function) in analysis.translator.translate().code
    assert analysis.translator.summarize_instruction(function) == "fn pass0()"


def test_source_map_is_bidirectional():
    text = generate_large_module(100)
    translation = Analysis(text).to_wgsl()
    line = get_position(text, text.index("%new0 =")).line
    (wgsl_line,) = translation.wgsl_lines(line)
    assert translation.code.splitlines()[wgsl_line].strip() == "let new0 = old0 + scaled0;"
    assert translation.source_map[wgsl_line] == [line]


def test_incremental_translation_equals_fresh_translation(shader):
    path, original = shader
    rng = random.Random(path.name)
    edited = Analysis(original)
    for start, end, new_text, text in generate_edit_sequence(original, rng, EDIT_COUNT):
        edited.edit(start, end, new_text)
        edited.run_pending_updates()
        if rng.random() < 0.25:
            # Leave a translation unfinished, as the next edit would in an editor.
            next(edited.translator.iter_steps(), None)
            continue
        fresh = Analysis(text).run_pending_updates()
        for index in rng.choices(range(len(edited.module.instructions)), k=8):
            expected = fresh.translator.preview_instruction(fresh.module.instructions[index])
            assert edited.translator.preview_instruction(edited.module.instructions[index]) == expected, text
        assert edited.to_wgsl(partial=True, is_read_only=True) == fresh.to_wgsl(partial=True), text


PIPELINE_MODULE = """\
; spvls: --target-env webgpu
OpCapability Shader
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %shade "step" %color
OpEntryPoint GLCompute %reduce "reduce"
OpExecutionMode %shade OriginUpperLeft
OpExecutionMode %reduce LocalSize 512 1 1
OpDecorate %color Location 9
OpDecorate %albedo DescriptorSet 0
OpDecorate %albedo Binding 0
OpDecorate %normals DescriptorSet 5
OpDecorate %normals Binding 1
OpDecorate %linear DescriptorSet 0
OpDecorate %linear Binding 2
OpDecorate %scene DescriptorSet 0
OpDecorate %scene Binding 3
OpDecorate %Scene Block
OpMemberDecorate %Scene 0 Offset 0
OpMemberDecorate %Light 0 Offset 0
%void = OpTypeVoid
%fn = OpTypeFunction %void
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%vec2 = OpTypeVector %float 2
%vec4 = OpTypeVector %float 4
%zero = OpConstant %uint 0
%length = OpConstant %uint 5000
%center = OpConstantNull %vec2
%Tile = OpTypeArray %float %length
%Light = OpTypeStruct %float
%Scene = OpTypeStruct %Light
%image = OpTypeImage %float 2D 0 0 0 1 Unknown
%sampler = OpTypeSampler
%combined = OpTypeSampledImage %image
%ptr_image = OpTypePointer UniformConstant %image
%ptr_sampler = OpTypePointer UniformConstant %sampler
%ptr_color = OpTypePointer Output %vec4
%ptr_scene = OpTypePointer Uniform %Scene
%ptr_power = OpTypePointer Uniform %float
%ptr_tile = OpTypePointer Workgroup %Tile
%ptr_cell = OpTypePointer Workgroup %float
%fetch_fn = OpTypeFunction %vec4 %ptr_image
%color = OpVariable %ptr_color Output
; The outputs end here.
%albedo = OpVariable %ptr_image UniformConstant
%normals = OpVariable %ptr_image UniformConstant
%linear = OpVariable %ptr_sampler UniformConstant
%scene = OpVariable %ptr_scene Uniform
%tile = OpVariable %ptr_tile Workgroup
%fetch = OpFunction %vec4 None %fetch_fn
%source = OpFunctionParameter %ptr_image
%fetch_entry = OpLabel
%texture = OpLoad %image %source
%filter = OpLoad %sampler %linear
%pair = OpSampledImage %combined %texture %filter
%texel = OpImageSampleImplicitLod %vec4 %pair %center
OpReturnValue %texel
OpFunctionEnd
%shade = OpFunction %void None %fn
%shade_entry = OpLabel
%base = OpFunctionCall %vec4 %fetch %albedo
OpStore %color %base
OpReturn
OpFunctionEnd
%reduce = OpFunction %void None %fn
%reduce_entry = OpLabel
%slot = OpAccessChain %ptr_power %scene %zero %zero
%power = OpLoad %float %slot
%least = OpExtInst %float %glsl FMin %power %power
%cell = OpAccessChain %ptr_cell %tile %zero
OpStore %cell %least
OpReturn
OpFunctionEnd
"""
COLOR_VARIABLE = "%color = OpVariable %ptr_color Output"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param("%fetch %albedo", "%fetch %normals", id="sampled texture"),
        pytest.param("FMin", "Step", id="built-in function with the name of an entry point"),
        pytest.param('"reduce"', '"a.b"', id="entry point name"),
        pytest.param("%uint 5000", "%uint 50", id="workgroup memory"),
        pytest.param("512 1 1", "64 1 1", id="workgroup size"),
        pytest.param("%Light 0 Offset 0", "%Light 0 Offset 16", id="nested struct"),
        pytest.param("%linear Binding 2", "%linear Binding 0", id="binding collision"),
        pytest.param("OpStore %cell %least", "", id="use of a variable"),
        pytest.param(f"{COLOR_VARIABLE}\n; The outputs end here.", f";\n {COLOR_VARIABLE}", id="moved output"),
        pytest.param(COLOR_VARIABLE, "%color = OpVariable %ptr_color Output %center", id="replaced output"),
        pytest.param("%glsl =", "\n%glsl =", id="inserted line"),
    ],
)
def test_whole_program_results_follow_edit_and_its_undoing(old, new):
    offset = PIPELINE_MODULE.index(old)
    texts = PIPELINE_MODULE, PIPELINE_MODULE[:offset] + new + PIPELINE_MODULE[offset + len(old) :]
    expected = [spvcore.to_wgsl(text, partial=True) for text in texts]
    assert expected[0] != expected[1]
    analysis = Analysis(texts[0])
    assert analysis.to_wgsl(is_read_only=True) == expected[0]
    for text, deleted, inserted, translation in zip(texts, (old, new), (new, old), expected[::-1], strict=True):
        analysis.edit(get_position(text, offset), get_position(text, offset + len(deleted)), inserted)
        assert analysis.to_wgsl(partial=True, is_read_only=True) == translation


@pytest.mark.parametrize("seed", range(3))
def test_whole_program_results_follow_random_edits_between_steps_and_previews(seed):
    rng = random.Random(seed)
    analysis = Analysis(PIPELINE_MODULE)
    for start, end, new_text, text in generate_edit_sequence(PIPELINE_MODULE, rng, EDIT_COUNT):
        analysis.edit(start, end, new_text)
        for _ in analysis.run_pending_updates().iter_translation_steps():
            if rng.random() < 0.3:
                analysis.translator.preview_instruction(rng.choice(analysis.module.instructions))
        assert analysis.to_wgsl(partial=True, is_read_only=True) == spvcore.to_wgsl(text, partial=True), text


STORAGE_IMAGE_MODULE = """\
OpEntryPoint GLCompute %main "main"
OpDecorate %target Binding 0
OpDecorate %count SpecId 1
%void = OpTypeVoid
%fn = OpTypeFunction %void
%int = OpTypeInt 32 1
%ivec4 = OpTypeVector %int 4
%image = OpTypeImage %int 1D 0 0 0 2 R32i
%ptr_image = OpTypePointer UniformConstant %image
%unused = OpConstant %int 1
%zero = OpConstant %int 0
%count = OpSpecConstant %int 4
%target = OpVariable %ptr_image UniformConstant
%main = OpFunction %void None %fn
%entry = OpLabel
%handle = OpLoad %image %target
%double = OpIAdd %int %zero %zero
%texel = OpImageRead %ivec4 %handle %double
OpReturn
OpFunctionEnd
"""


@pytest.mark.parametrize(
    ("line", "replacements"),
    [
        ("%unused = OpConstant %int 1", ["%double = OpVariable %ptr_image UniformConstant"]),
        ("%unused = OpConstant %int 1", ["%count = OpUndef"]),
        ("%zero = OpConstant %int 0", ["%zero = OpStore", "%zero = OpConstant %int O"]),
        ("%entry = OpLabel", ["%entry = OpDecorate", "%entry = OpLabel"]),
    ],
    ids=["local id redefined", "override redefined", "consecutive syntax errors", "label restored"],
)
def test_replaced_line_leaves_no_stale_result(line, replacements):
    analysis = Analysis(STORAGE_IMAGE_MODULE)
    start = get_position(STORAGE_IMAGE_MODULE, STORAGE_IMAGE_MODULE.index(line))
    analysis.to_wgsl(partial=True)
    for replacement in replacements:
        analysis.edit(start, start._replace(character=1000), replacement)
        assert analysis.to_wgsl(partial=True) == spvcore.to_wgsl(
            STORAGE_IMAGE_MODULE.replace(line, replacement), partial=True
        )


def count_calls_after_edit(line_count, request):
    """Return the call count of `request(translator, instruction)` after an edit of that instruction."""
    text = generate_large_module(line_count)
    analysis = Analysis(text)
    offset = text.index(ADD_INSTRUCTION) + ADD_INSTRUCTION.index("Add")
    for opcode in ("Sub", "Mul"):
        analysis.edit(get_position(text, offset), get_position(text, offset + 3), opcode)
        inst = find_instruction(analysis, text, ADD_INSTRUCTION)
        calls = count_calls(lambda: request(analysis.translator, inst))  # noqa: B023
    return calls


def test_preview_cost_after_edit_is_independent_of_module_size():
    small, large = (
        count_calls_after_edit(n, lambda translator, inst: translator.preview_instruction(inst))
        for n in (10_000, 30_000)
    )
    assert large <= small * 1.1


def test_edit_retranslates_only_enclosing_function():
    text = generate_large_module(10_000)
    fresh = count_calls(Analysis(text).run_pending_updates().translator.translate)
    assert count_calls_after_edit(10_000, lambda translator, _: list(translator.iter_steps())) < fresh / 20


def test_webgpu_check_pauses_while_edit_is_pending():
    text = generate_large_module(3_000, inlined=True)
    pending_edits = [True]
    analysis = Analysis(text, spvcore.Options.from_flags(["--target-env", "webgpu"])).run_pending_updates()
    steps = analysis.iter_steps(pending_edits.__len__)
    next(steps)
    assert count_calls(lambda: [next(steps) for _ in range(10)]) < 1_000
    pending_edits.clear()
    assert count_calls(lambda: list(steps)) > 8 * count_calls(analysis.diagnostics)


@pytest.mark.parametrize("inlined", [False, True])
def test_translation_cost_is_linear_in_line_count(inlined):
    small, large = (
        count_calls(Analysis(generate_large_module(n, inlined)).run_pending_updates().translator.translate)
        for n in (1_000, 10_000)
    )
    assert large <= small * 11


@pytest.mark.parametrize(
    "instructions",
    [
        "%image = OpTypeImage %f32 2D 0 4000000000 4000000000 1 Unknown\n"
        "%pointer = OpTypePointer UniformConstant %image\n%texture = OpVariable %pointer UniformConstant",
        "%pair = OpTypeVector %f32 2\n%fn = OpTypeFunction %pair\n%f = OpFunction %pair None %fn\n%entry = OpLabel\n"
        "%wider = OpBitcast %pair %half\nOpReturnValue %wider\nOpFunctionEnd",
        "%image = OpTypeImage %f32 1D 0 0 0 1 Unknown\n%both = OpTypeSampledImage %image\n%vec4 = OpTypeVector %f32 4\n"
        "%fn = OpTypeFunction %vec4\n%f = OpFunction %vec4 None %fn\n%entry = OpLabel\n"
        "%self = OpSampledImage %both %self %self\n%texel = OpImageSampleImplicitLod %vec4 %self %half\n"
        "OpReturnValue %texel\nOpFunctionEnd",
    ],
    ids=["out-of-range image operands", "bitcast to another size", "self-referential sampled image"],
)
def test_invalid_operands_are_reported_without_exception(instructions):
    text = f"%f32 = OpTypeFloat 32\n%half = OpConstant %f32 0.5\n{instructions}"
    assert "error" in [diagnostic.severity for diagnostic in spvcore.to_wgsl(text, partial=True).diagnostics]
