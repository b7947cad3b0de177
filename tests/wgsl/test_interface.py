"""The interface report for the host, and the flags that change it."""

import pytest

import spvcore
from tests.execution.comparison import assert_compiles
from tests.support.programs import compile_glsl, run_spirv_dis
from tests.wgsl.translation import (
    TEXTURED_FRAGMENT_SHADER,
    get_bindings,
    translate_glsl,
)


def test_interface_reports_bindings_inputs_immediates_and_overrides():
    translation = translate_glsl(TEXTURED_FRAGMENT_SHADER, "frag")
    assert get_bindings(translation) == {
        "albedo": (1, 2, "texture"),
        "albedo_sampler": (1, 502, "sampler"),
        "light": (0, 0, "uniform"),
    }
    (entry,) = translation.interface["entry_points"]
    (immediate,) = translation.interface["immediates"]
    (override,) = translation.interface["overrides"]
    assert (entry["name"], entry["stage"]) == ("main", "fragment")
    (stage_input,) = entry["inputs"]
    assert (stage_input["location"], stage_input["type"], stage_input["origin"][0]["id"]) == (0, "vec2f", "%uv")
    assert (immediate["size"], immediate["used_by"]) == (4, ["main"])
    assert (override["id"], override["value"], override["fixed"]) == (7, 2.0, False)


def test_flags_move_generated_bindings_and_fix_constants():
    flags = "--sampler-binding-offset", "10", "--push-constant-binding", "3:1", "--spec", "7=0.25"
    translation = translate_glsl(TEXTURED_FRAGMENT_SHADER, "frag", *flags)
    assert get_bindings(translation)["albedo_sampler"] == (1, 12, "sampler")
    assert get_bindings(translation)["push"] == (3, 1, "uniform")
    assert "const GAIN: f32 = 0.25;" in translation.code


def test_binding_collision_error_names_flag():
    with pytest.raises(spvcore.Error, match="binding 502; choose another --sampler-binding-offset"):
        translate_glsl(
            TEXTURED_FRAGMENT_SHADER.replace("layout(binding = 0)", "layout(set = 1, binding = 502)"), "frag"
        )


def test_spec_value_must_match_constant_type():
    with pytest.raises(spvcore.Error, match="not a f32"):
        translate_glsl(TEXTURED_FRAGMENT_SHADER, "frag", "--spec", "7=loud")
    assert "wgsl-spec-unused" in [
        diagnostic.code for diagnostic in translate_glsl(TEXTURED_FRAGMENT_SHADER, "frag", "--spec", "8=1").diagnostics
    ]


LOSSY_SHADERS = {
    "--ignore-point-size": ("vert", "void main() { gl_PointSize = 4.0; gl_Position = vec4(gl_PointSize); }"),
    "--zero-draw-parameters": ("vert", "void main() { gl_Position = vec4(gl_VertexIndex - gl_BaseVertex); }"),
    "--ignore-early-fragment-tests": ("frag", "layout(early_fragment_tests) in; void main() { discard; }"),
    "--storage-format=rgba16float": (
        "comp",
        "layout(binding = 0) writeonly uniform image2D image; void main() { imageStore(image, ivec2(0), vec4(1)); }",
    ),
}


@pytest.mark.parametrize("flag", LOSSY_SHADERS)
def test_lossy_translation_requires_flag_named_in_error(flag):
    stage, source = LOSSY_SHADERS[flag]
    with pytest.raises(spvcore.Error, match=flag.partition("=")[0]):
        translate_glsl(source, stage)
    assert_compiles(translate_glsl(source, stage, flag).code)


def test_y_is_flipped_only_with_flag():
    source = "layout(location = 0) in vec4 corner; void main() { gl_Position = corner; }"
    assert "return corner;" in translate_glsl(source, "vert").code
    assert "-gl_Position.y" in translate_glsl(source, "vert", "--flip-y").code


def test_derivative_uniformity_is_disabled_only_for_non_uniform_sampling():
    def translate_with_condition(condition):
        return translate_glsl(
            TEXTURED_FRAGMENT_SHADER.replace("{ color", f"{{ if ({condition} > 0.5) color"), "frag"
        ).code

    assert "diagnostic(off" not in translate_with_condition("push.fade")
    assert "diagnostic(off, derivative_uniformity);" in translate_with_condition("uv.x")


def test_barrier_covers_memory_of_preceding_fence():
    source = "layout(binding = 0) buffer B { int n; }; void main() { n = 1; memoryBarrierBuffer(); barrier(); n++; }"
    assert "storageBarrier();" in translate_glsl(source, "comp").code


CONST_EXPRESSION_USES = {
    "an array's length": ("float weights[LAST + 1]; weights[0] = 1.0; color *= weights[0];", "array<f32, 3>"),
    "a sample's offset": ("color = textureOffset(albedo, uv, ivec2(LAST, -LAST));", "vec2i(2, -2)"),
}


@pytest.mark.parametrize("use", CONST_EXPRESSION_USES)
def test_constant_is_fixed_where_override_is_not_allowed(use):
    statement, expected = CONST_EXPRESSION_USES[use]
    source = "layout(constant_id = 3) const int LAST = 2;" + TEXTURED_FRAGMENT_SHADER.replace(
        "* GAIN;", f"* GAIN; {statement}"
    )
    translation = translate_glsl(source, "frag")
    assert {override["id"]: override["fixed"] for override in translation.interface["overrides"]} == {3: True, 7: False}
    assert f"fixed at 2, as {use} depends on it" in translation.code
    assert expected in translation.code
    assert_compiles(translation.code)


def test_gather_component_is_fixed():
    """GLSL requires a literal component, so the test patches the assembly."""
    source = TEXTURED_FRAGMENT_SHADER.replace("texture(albedo, uv)", "textureGather(albedo, uv, 3)")
    text = run_spirv_dis(compile_glsl(f"#version 460{source}", "frag")).replace(
        "OpConstant %int 3", "OpSpecConstant %int 3"
    )
    code = spvcore.to_wgsl(text.replace("OpDecorate", "OpDecorate %int_3 SpecId 1\nOpDecorate", 1)).code
    assert "fixed at 3, as a gather's component depends on it" in code
    assert "textureGather(3, " in code


def test_undefined_array_length_is_rejected_until_specialized():
    source = "layout(constant_id = 0) const int N = 0; shared int all[ivec2(8, 9 % N).y]; void main() { all[0] = 1; }"
    with pytest.raises(spvcore.Error, match="no positive length with these specialization constants"):
        translate_glsl(source, "comp")
    assert "array<i32, 4>" in translate_glsl(source, "comp", "--spec", "0=5").code
