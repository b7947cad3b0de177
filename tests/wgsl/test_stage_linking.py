"""Vertex and fragment shaders that Vulkan accepts together also make a WebGPU pipeline."""

import random

import pytest

import spvcore
from spvcore import Analysis, Options
from tests.support.edits import generate_edit_sequence, get_position
from tests.support.gpu import webgpu
from tests.wgsl.translation import compile_to_assembly, get_codes, translate_glsl


def compile_vertex_shader(outputs, body=""):
    return compile_to_assembly(f"#version 460\n{outputs} void main() {{ {body} gl_Position = vec4(0); }}", "vert")


def compile_fragment_shader(inputs, value):
    main = f"layout(location = 0) out vec4 color; void main() {{ color = vec4({value}); }}"
    return compile_to_assembly(f"#version 460\n{inputs} {main}", "frag")


def translate_linked(text, other_text):
    return spvcore.to_wgsl(text, Options(linked_module=other_text))


def get_locations(translation, side):
    variables = translation.interface["entry_points"][0][side]
    return {one["location"]: (one["type"], one["interpolate"]) for one in variables if "location" in one}


def test_unread_inputs_are_dropped():
    inputs = """layout(location = 0) in float weight; layout(location = 1) in vec2 spare;
        layout(location = 2) in Surface { vec3 normal; vec3 tangent; float layers[2]; } surface;"""
    fragment = spvcore.to_wgsl(compile_fragment_shader(inputs, "surface.normal, weight + surface.layers[1]"))
    assert list(get_locations(fragment, "inputs")) == [0, 2, 5]
    outputs = "layout(location = 0) out float a; layout(location = 2) out vec3 b; layout(location = 5) out float c;"
    assert webgpu.get_pipeline_error(spvcore.to_wgsl(compile_vertex_shader(outputs)), fragment) is None


def test_computed_index_reads_every_element():
    inputs = "layout(location = 0) flat in int index; layout(location = 1) in float layers[3];"
    fragment = spvcore.to_wgsl(compile_fragment_shader(inputs, "layers[index]"))
    assert list(get_locations(fragment, "inputs")) == [0, 1, 2, 3]


def test_shared_location_keeps_its_type_when_a_component_is_unread():
    inputs = "layout(location = 0) in vec2 uv; layout(location = 0, component = 2) in vec2 spare;"
    fragment = spvcore.to_wgsl(compile_fragment_shader(inputs, "uv, 0, 1"))
    assert get_locations(fragment, "inputs") == {0: ("vec4f", None)}


def test_dropped_sample_input_still_enables_sample_shading():
    fragment = spvcore.to_wgsl(compile_fragment_shader("layout(location = 0) sample in float spare;", "1"))
    assert [one.get("builtin") for one in fragment.interface["entry_points"][0]["inputs"]] == ["sample_index"]


def test_vertex_stage_takes_interpolation_of_fragment_stage():
    vertex = compile_vertex_shader("layout(location = 0) out float weight;", "weight = 1;")
    fragment = compile_fragment_shader("layout(location = 0) flat in float weight;", "weight")
    assert webgpu.get_pipeline_error(spvcore.to_wgsl(vertex), spvcore.to_wgsl(fragment))
    linked = translate_linked(vertex, fragment)
    assert get_locations(linked, "outputs") == {0: ("f32", "flat")}
    assert webgpu.get_pipeline_error(linked, spvcore.to_wgsl(fragment)) is None
    assert get_codes(translate_linked(fragment, vertex).diagnostics) == ["wgsl-linked-location"]


def test_vertex_stage_outputs_only_components_that_fragment_stage_declares():
    outputs = "layout(location = 0) out vec2 uv; layout(location = 0, component = 2) out vec2 other;"
    vertex = compile_vertex_shader(outputs, "uv = vec2(1, 2); other = vec2(3, 4);")
    linked = translate_linked(vertex, compile_fragment_shader("layout(location = 0) in vec3 uvw;", "uvw, 1"))
    assert "vec3f(uv, other.x)" in linked.code


@pytest.mark.parametrize("seed", range(4))
def test_random_stage_pairs_make_pipelines(seed):
    rng = random.Random(seed)
    types, qualifiers = ["float", "vec2", "vec3", "vec4"], ["", "flat", "noperspective", "centroid", "sample"]
    outputs = inputs = ""
    for location in range(8):
        outputs += f"layout(location = {location}) {rng.choice(qualifiers)} out {rng.choice(types)} v{location};"
        length = rng.randint(1, 4)
        layout = f"layout(location = {location}, component = {rng.randint(0, 4 - length)})"
        inputs += f"{layout} {rng.choice(qualifiers)} in {types[length - 1]} v{location};"
    vertex = compile_vertex_shader(outputs)
    fragment = compile_fragment_shader(inputs, "+".join(f"v{location}.x" for location in rng.sample(range(8), 6)))
    assert webgpu.get_pipeline_error(translate_linked(vertex, fragment), translate_linked(fragment, vertex)) is None


def test_missing_output_is_zero_with_a_warning():
    vertex, fragment = compile_vertex_shader(""), compile_fragment_shader("layout(location = 3) in vec4 tint;", "tint")
    stages = translate_linked(vertex, fragment), translate_linked(fragment, vertex)
    assert [get_codes(stage.diagnostics) for stage in stages] == [["wgsl-missing-output"]] * 2
    assert webgpu.get_pipeline_error(*stages) is None


def test_different_component_types_are_rejected_in_both_stages():
    vertex = compile_vertex_shader("layout(location = 0) out int id;")
    fragment = compile_fragment_shader("layout(location = 0) in float id;", "id")
    for pair in ((vertex, fragment), (fragment, vertex)):
        with pytest.raises(spvcore.Error, match="Location 0 is i32 in the vertex stage and f32 in the fragment stage"):
            translate_linked(*pair)


@pytest.mark.parametrize(
    ("linked_module", "message"),
    [
        (None, "cannot be read"),
        ("OpCapability Shader\nOpPrivateText", "has an error at line 2"),
        ("OpCapability Shader", "has no Fragment entry point"),
    ],
)
def test_unusable_linked_module_is_rejected_without_quoting_it(linked_module, message):
    with pytest.raises(spvcore.Error, match=message) as error:
        spvcore.to_wgsl(compile_vertex_shader(""), Options(link_with="other.spvasm", linked_module=linked_module))
    assert "PrivateText" not in str(error.value)


def test_storage_buffer_of_both_stages_is_read_only_in_both():
    buffer = "layout(binding = 0) buffer Scene { float scale; };"
    vertex = compile_vertex_shader(f"{buffer} layout(location = 0) out float size;", "size = scale;")
    fragment, translated_vertex = compile_fragment_shader(buffer, "scale"), spvcore.to_wgsl(vertex)
    assert webgpu.get_pipeline_error(translated_vertex, spvcore.to_wgsl(fragment))
    assert webgpu.get_pipeline_error(translated_vertex, translate_linked(fragment, vertex)) is None
    with pytest.raises(spvcore.Error, match="is written, but the vertex stage uses its binding"):
        translate_linked(compile_fragment_shader(buffer, "scale++"), vertex)


def test_compute_shader_ignores_linked_module():
    assert "@compute" in translate_glsl("void main() {}", "comp", "--link-with", "other.spvasm").code


TWO_STAGE_MODULE = """\
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %vs "vs" %position %shade_out
OpEntryPoint Fragment %fs "fs" %shade_in %color
OpExecutionMode %fs OriginUpperLeft
OpDecorate %position BuiltIn Position
OpDecorate %shade_out Location 0
OpDecorate %shade_in Location 0
OpDecorate %shade_in Flat
OpDecorate %color Location 0
%void = OpTypeVoid
%fn = OpTypeFunction %void
%float = OpTypeFloat 32
%vec4 = OpTypeVector %float 4
%in_float = OpTypePointer Input %float
%out_float = OpTypePointer Output %float
%out_vec4 = OpTypePointer Output %vec4
%position = OpVariable %out_vec4 Output
%shade_out = OpVariable %out_vec4 Output
%shade_in = OpVariable %in_float Input
%color = OpVariable %out_float Output
%vs = OpFunction %void None %fn
%vs_entry = OpLabel
OpReturn
OpFunctionEnd
%fs = OpFunction %void None %fn
%fs_entry = OpLabel
%shade = OpLoad %float %shade_in
OpStore %color %shade
OpReturn
OpFunctionEnd
"""


def test_stages_in_one_module_are_linked():
    translation = spvcore.to_wgsl(TWO_STAGE_MODULE)
    assert get_locations(translation, "outputs") == {0: ("f32", "flat")}
    assert webgpu.get_pipeline_error(translation) is None


def test_selected_vertex_entry_point_is_linked_with_omitted_fragment_stage():
    stages = [spvcore.to_wgsl(TWO_STAGE_MODULE, Options(entry_point=name)) for name in ("vs", "fs")]
    assert webgpu.get_pipeline_error(*stages) is None


def test_fragment_stages_that_disagree_are_not_linked():
    insertions = {
        "OpExecutionMode": 'OpEntryPoint Fragment %empty "empty" %smooth\nOpExecutionMode %empty OriginUpperLeft',
        "OpDecorate": "OpDecorate %smooth Location 0",
        "%color =": "%smooth = OpVariable %in_float Input",
        "%vs =": "%empty = OpFunction %void None %fn\n%entry = OpLabel\nOpReturn\nOpFunctionEnd",
    }
    text = TWO_STAGE_MODULE
    for next_line, lines in insertions.items():
        text = text.replace(next_line, f"{lines}\n{next_line}", 1)
    translation = spvcore.to_wgsl(text)
    assert get_locations(translation, "outputs") == {0: ("vec4f", None)}
    assert "both as f32 (flat) and as f32 (perspective)" in translation.diagnostics[0].message


@pytest.mark.parametrize(("old", "new"), [("Flat", "Centroid"), ("OpStore %color %shade", "")])
def test_edit_of_fragment_stage_updates_both_interfaces(old, new):
    analysis = Analysis(TWO_STAGE_MODULE)
    before, offset = analysis.to_wgsl(), TWO_STAGE_MODULE.index(old)
    analysis.edit(get_position(TWO_STAGE_MODULE, offset), get_position(TWO_STAGE_MODULE, offset + len(old)), new)
    assert analysis.to_wgsl() == spvcore.to_wgsl(TWO_STAGE_MODULE.replace(old, new))
    assert analysis.to_wgsl().interface != before.interface


def test_stages_that_are_translated_by_entry_point_are_linked():
    vertex = spvcore.to_wgsl(TWO_STAGE_MODULE, spvcore.Options(entry_point="vs"))
    assert get_locations(vertex, "outputs") == {0: ("f32", "flat")}
    assert "@fragment" not in vertex.code


@pytest.mark.parametrize("seed", range(2))
def test_random_edits_give_interface_and_warnings_of_fresh_analysis(seed):
    original = TWO_STAGE_MODULE.replace("Location 0", "Location 16")
    options = Options.from_flags(["--target-env", "webgpu"])
    analysis = Analysis(original, options)
    assert "wgsl-required-limit" in get_codes(analysis.diagnostics())
    for start, end, new_text, text in generate_edit_sequence(original, random.Random(seed), 25):
        analysis.edit(start, end, new_text)
        assert analysis.to_wgsl(partial=True) == spvcore.to_wgsl(text, options, partial=True), text
