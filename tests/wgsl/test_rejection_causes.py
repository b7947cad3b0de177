"""Each cause of rejection is one error, with advice, and with the declarations that have to change."""

from pathlib import Path

import pytest

import spvcore
from tests.support.gpu import webgpu
from tests.wgsl.translation import compile_to_assembly, translate_glsl

# The stage, the source, part of the only error, and part of the line of its first related location.
CASES = {
    "physical pointers": (
        "comp",
        """#extension GL_EXT_buffer_reference2 : require
        #extension GL_EXT_buffer_reference_uvec2 : require
        layout(buffer_reference) buffer Node { uint value; };
        layout(push_constant) uniform Push { uvec2 address; Node first; };
        void main() { Node(address).value = first.value + uvec2(first).x; }""",
        "Physical pointers are not supported in WGSL; bind the buffer",
        "%Push = OpTypeStruct",
    ),
    "doubles": (
        "comp",
        """layout(binding = 0) buffer Data { uvec2 bits; dvec2 sums[4]; };
        void main() { sums[0].x += packDouble2x32(bits); }""",
        "64-bit floats are not supported",
        "%Data = OpTypeStruct",
    ),
    "ray queries": (
        "comp",
        """#extension GL_EXT_ray_query : require
        layout(binding = 0) uniform accelerationStructureEXT scene;
        void main() {
            rayQueryEXT query;
            rayQueryInitializeEXT(query, scene, 0, 255, vec3(0), 0.0, vec3(1), 9.0);
            while (rayQueryProceedEXT(query)) {}
        }""",
        "bounding volume hierarchy",
        "= OpVariable",
    ),
    "point coordinates": (
        "frag",
        "layout(location = 0) out vec2 color; void main() { color = gl_PointCoord * gl_PointCoord.y; }",
        "draw instanced quads",
        "%gl_PointCoord = OpVariable",
    ),
    "a texel buffer with no format": (
        "frag",
        """layout(set = 1, binding = 3) uniform samplerBuffer palette;
        layout(location = 0) out vec4 color;
        void main() { color = texelFetch(palette, 1); }""",
        "--texel-format 1:3=FORMAT",
        "%palette = OpVariable",
    ),
    "a geometry shader": (
        "geom",
        """layout(points) in; layout(points, max_vertices = 1) out;
        void main() { gl_Layer = gl_InvocationID; EmitVertex(); EndPrimitive(); }""",
        "draw an instance for each",
        None,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_cause_is_reported_once_with_its_declaration(name):
    stage, source, expected_message, expected_declaration = CASES[name]
    text = compile_to_assembly(f"#version 460\n{source}", stage, "vulkan1.2")
    (error,) = [one for one in spvcore.to_wgsl(text, partial=True).diagnostics if one.severity == "error"]
    assert expected_message in error.message
    if expected_declaration:
        assert expected_declaration in text.splitlines()[error.related[0].range.start.line]


def test_texel_format_applies_to_one_binding_and_overrides_other_formats():
    source = """
    layout(binding = 0) writeonly uniform image2D by_binding;
    layout(binding = 1) writeonly uniform image2D by_default;
    layout(binding = 2, rgba32f) writeonly uniform image2D declared;
    layout(binding = 3) uniform samplerBuffer palette;
    void clear(writeonly image2D image) { imageStore(image, ivec2(0), texelFetch(palette, 0)); }
    void main() { clear(by_binding); clear(by_default); imageStore(declared, ivec2(0), vec4(0)); }
    """
    formats = [word for one in ("0:0=r32float", "0:2=rgba16float", "0:3=rg16snorm") for word in ("--texel-format", one)]
    translation = translate_glsl(source, "comp", "--storage-format", "rgba8unorm", *formats)
    bindings = {binding["name"]: binding for binding in translation.interface["bindings"]}
    assert "r32float" in bindings["by_binding"]["type"]
    assert "rgba8unorm" in bindings["by_default"]["type"]
    assert "rgba16float" in bindings["declared"]["type"]
    assert (bindings["palette"]["kind"], bindings["palette"]["texel_format"]) == ("read-only-storage", "rg16snorm")
    # naga cannot write to a texture that is a parameter.
    assert webgpu.get_dawn_error(translation.code) is None


def test_texels_that_share_a_word_cannot_be_counted():
    source = """layout(binding = 0, r8ui) uniform uimageBuffer bytes;
    void main() { imageStore(bytes, imageSize(bytes) - 1, uvec4(1)); }"""
    with pytest.raises(spvcore.Error, match="pass the count in a uniform"):
        translate_glsl(source, "comp")


def test_pointer_that_may_be_null_cannot_be_compared():
    text = (Path(__file__).parents[1] / "execution/compute/pointers_within_one_array.spvasm").read_text()
    text = text.replace("%ten =", "%null = OpConstantNull %to_int\n%ten =")
    with pytest.raises(spvcore.Error, match="pointers that cannot be null"):
        spvcore.to_wgsl(text.replace("%largest = OpPhi %to_int %begin", "%largest = OpPhi %to_int %null"))
