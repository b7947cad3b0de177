"""Sample shading, helper invocations and shared locations, which the single-sampled execution tests cannot observe."""

import pytest

import spvcore
from tests.execution.comparison import assert_compiles
from tests.support.programs import compile_glsl, run_spirv_dis
from tests.wgsl.translation import (
    translate_glsl,
)

PRELUDE = """#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_shader_atomic_float : require
layout(location = 0) out vec4 color;
"""
COUNTERS = "layout(binding = 0) buffer Counters { uint owner; float total; int level; };"


def translate_fragment(source, *flags):
    """Return the WGSL on one line, after checking that it compiles."""
    code = translate_glsl(PRELUDE + source, "frag", *flags).code
    assert_compiles(code)
    return " ".join(code.split())


@pytest.mark.parametrize(
    "source",
    [
        "void main() { color = gl_FragCoord * gl_SampleID; }",
        "void main() { vec2 p = gl_FragCoord.zy; color = vec4(p.y * gl_SampleID); }",
        "float halve(vec4 p) { return p.x / 2; } void main() { color = vec4(halve(gl_FragCoord), gl_SampleID, 0, 0); }",
        "layout(location = 0) sample in vec4 tint; void main() { color = tint * gl_FragCoord.x; }",
        "layout(location = 0) in Block { sample vec4 tint; }; void main() { color = tint * gl_FragCoord.x; }",
    ],
)
def test_frag_coord_under_sample_shading_requires_the_sample_count(source):
    with pytest.raises(spvcore.Error, match="--sample-count"):
        translate_fragment(source)
    assert "position_at_sample" not in translate_fragment(source, "--sample-count", "1")
    code = translate_fragment(source, "--sample-count", "4")
    assert "gl_FragCoord = position_at_sample(position, " in code
    assert "vec2f(0.375, 0.125), vec2f(0.875, 0.375), vec2f(0.125, 0.625), vec2f(0.625, 0.875)" in code


@pytest.mark.parametrize(
    "value",
    [
        "vec4(ivec2(gl_FragCoord.xy), gl_SampleID, 0)",
        "floor(gl_FragCoord) * gl_SampleID",
        "gl_FragCoord.zzww * gl_SampleID",
        "gl_FragCoord",
    ],
)
def test_frag_coord_is_position_where_sample_location_has_no_effect(value):
    assert "@builtin(position) gl_FragCoord" in translate_fragment(f"void main() {{ color = {value}; }}")


def test_unsupported_sample_count_is_option_error():
    with pytest.raises(ValueError, match=r"--sample-count takes 1\|4"):
        spvcore.Options.from_flags(["--sample-count", "8"])


def test_sample_mask_has_only_the_current_sample_under_sample_shading():
    code = translate_fragment("void main() { color = vec4(gl_SampleMaskIn[0], gl_SampleID, 0, 0); }")
    assert "sample_mask & (1u << gl_SampleID)" in code
    assert "sample_index" not in translate_fragment("void main() { color = vec4(gl_SampleMaskIn[0]); }")


@pytest.mark.parametrize("operation", ["atomicCompSwap(owner, 0u, 7u)", "atomicAdd(total, 1.0)"])
def test_retry_loop_ends_in_a_helper_invocation(operation):
    code = translate_fragment(f"""{COUNTERS}
    void test_alpha() {{ if (gl_FrontFacing) demote; }}
    float update() {{ return {operation}; }}
    void main() {{ test_alpha(); color = vec4(update()); }}
    """)
    assert "is_helper_invocation = sample_mask == 0u;" in code
    assert "discard; is_helper_invocation = true;" in code
    assert "|| is_helper_invocation { break; }" in code


def test_shaders_without_a_fragment_retry_loop_do_not_track_helper_invocations():
    assert "helper" not in translate_fragment(
        COUNTERS + "void main() { demote; atomicMax(owner, 1u); atomicMin(level, 1); }"
    )
    assert "helper" not in translate_glsl(COUNTERS + "void main() { atomicCompSwap(owner, 0u, 1u); }", "comp").code


@pytest.mark.parametrize("decoration", ["Flat", "NoPerspective", "Centroid"])
def test_inputs_that_share_a_location_must_share_its_interpolation(decoration):
    source = """#version 460
    layout(location = 0) out vec4 color;
    layout(location = 0) in vec2 uv;
    layout(location = 0, component = 2) in vec2 edge;
    void main() { color = vec4(uv, edge); }
    """
    component = "OpDecorate %edge Component 2"
    text = run_spirv_dis(compile_glsl(source, "frag")).replace(component, f"{component}\nOpDecorate %edge {decoration}")
    with pytest.raises(spvcore.Error, match="share Location 0 but have different interpolation"):
        spvcore.to_wgsl(text)
