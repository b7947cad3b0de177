"""WebGPU's limits on bindings, immediate data and storage textures, and the flags that meet them."""

import pytest

import spvcore
from tests.execution.comparison import assert_compiles
from tests.wgsl.translation import (
    TEXTURED_FRAGMENT_SHADER,
    get_bindings,
    translate_glsl,
)

OUTPUT = "layout(binding = 0) buffer Output { vec4 result; };"


def translate_compute(declaration, value, *flags):
    return translate_glsl(f"{OUTPUT} {declaration} void main() {{ result = {value}; }}", "comp", *flags)


def test_push_constants_over_64_bytes_are_a_uniform_buffer():
    small = translate_compute("layout(push_constant) uniform Push { mat4 model; } push;", "push.model[0]")
    assert [resource["size"] for resource in small.interface["immediates"]] == [64]
    large = translate_compute("layout(push_constant) uniform Push { mat4 model; float t; } push;", "push.model[0]")
    assert large.interface["immediates"] == []
    assert get_bindings(large)["push"] == (0, 499, "uniform")
    assert_compiles(large.code)


@pytest.mark.parametrize(
    ("declaration", "value", "advice", "flags"),
    [
        ("binding = 1000) uniform U { vec4 v; };", "v", "--bind$", "--bind 0:1000=0:999"),
        ("binding = 1200) uniform sampler2D map;", "textureLod(map, vec2(0), 0)", "--bind$", "--bind 0:1200=0:1"),
        (
            "binding = 500) uniform sampler2D map;",
            "textureLod(map, vec2(0), 0)",
            "--sampler-binding-offset or --bind",
            "--sampler-binding-offset 499",
        ),
        ("binding = 8) uniform U { vec4 v; } u[63];", "u[62].v", "--array-binding-stride", "--array-binding-stride 1"),
    ],
)
def test_binding_above_maximum_is_rejected_with_remapping_flag(declaration, value, advice, flags):
    with pytest.raises(spvcore.Error, match=f"(?m)must be below 1000; move it with {advice}"):
        translate_compute(f"layout({declaration}", value)
    translation = translate_compute(f"layout({declaration}", value, *flags.split())
    assert max(binding for _, binding, _ in get_bindings(translation).values()) < 1000


def test_push_constant_binding_above_maximum_is_rejected():
    with pytest.raises(spvcore.Error, match="move it with --push-constant-binding"):
        translate_glsl(TEXTURED_FRAGMENT_SHADER, "frag", "--push-constant-binding", "0:1000")


def test_bind_remaps_set_or_binding_with_derived_bindings():
    translation = translate_glsl(
        TEXTURED_FRAGMENT_SHADER, "frag", "--bind", "1:2=0:7", "--bind", "1=3", "--bind", "0=2"
    )
    actual = {
        resource["name"]: (resource["group"], resource["binding"], resource["moved_by"])
        for resource in translation.interface["bindings"]
    }
    assert actual == {
        "light": (2, 0, ["--bind"]),
        "albedo": (0, 7, ["--bind"]),
        "albedo_sampler": (0, 507, ["--bind", "--sampler-binding-offset"]),
    }


def test_bind_does_not_merge_two_buffers():
    with pytest.raises(spvcore.Error, match="would both be at group 0, binding 0; choose another --bind"):
        translate_compute("layout(binding = 1) buffer Input { vec4 v; };", "v", "--bind", "0:1=0:0")


@pytest.mark.parametrize("value", ["1", "1:2=3", "1=2:3", "a=b", "1=-1", "1:2:3=1:2:3"])
def test_malformed_bind_is_an_option_error(value):
    with pytest.raises(ValueError, match="--bind takes SET"):
        spvcore.Options.from_flags(["--bind", value])


def translate_image_update(texel_format):
    source = f"""layout(binding = 0, {texel_format}) uniform image2D map;
    void main() {{ imageStore(map, ivec2(0), imageLoad(map, ivec2(1))); }}"""
    return translate_glsl(source, "comp")


@pytest.mark.parametrize("texel_format", ["rg32f", "rg8", "r16", "rgba8_snorm", "rgb10_a2", "r11f_g11f_b10f"])
def test_read_write_format_that_no_feature_allows_is_rejected(texel_format):
    with pytest.raises(spvcore.Error, match="needs read_write access, which WebGPU does not allow"):
        translate_image_update(texel_format)


@pytest.mark.parametrize("texel_format", ["r32f", "r8", "r16f", "rgba8", "rgba16f", "rgba32f"])
def test_read_write_format_that_a_feature_allows_is_translated(texel_format):
    assert ", read_write>" in translate_image_update(texel_format).code


def test_bgra8unorm_is_write_only():
    declaration = "layout(binding = 1) readonly uniform image2D map;"
    source = f"#extension GL_EXT_shader_image_load_formatted : require\n{OUTPUT} {declaration}"
    source += "void main() { result = imageLoad(map, ivec2(0)); }"
    with pytest.raises(spvcore.Error, match="does not allow for bgra8unorm; choose another --storage-format"):
        translate_glsl(source, "comp", "--storage-format", "bgra8unorm")
