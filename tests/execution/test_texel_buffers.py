"""Texel buffers on Vulkan, against the storage buffers that they become on WebGPU."""

import re

import numpy as np
import pytest

from tests.execution.comparison import TRANSFORMS, assert_same_buffers
from tests.support.gpu import BufferResource, Dispatch
from tests.support.programs import compile_glsl

FORMATS = [
    *("r8unorm", "r8sint", "rg8snorm", "rg8uint", "rgba8unorm", "rgba8snorm", "rgba8sint", "bgra8unorm"),
    *("r16float", "r16uint", "rg16unorm", "rg16sint", "rgba16snorm", "rgba16float", "rgba16uint", "rgba16sint"),
    *("r32float", "rg32sint", "rgba32uint", "rgb10a2unorm", "rgb10a2uint", "rg11b10ufloat"),
]
HEADER = """#version 450
#extension GL_EXT_samplerless_texture_functions : require
layout(local_size_x = 16) in;
"""


def get_type_prefix(texel_format):
    return {"sint": "i", "uint": "u"}.get(texel_format[-4:], "")


def generate_texels(texel_format):
    """Return 256 bytes. Clearing a bit of each exponent leaves no infinity or NaN."""
    mask = {"float": 0xBFFFBFFF, "ufloat": 0xBFEFFDFF}.get(re.sub(r".*\d", "", texel_format), 0xFFFFFFFF)
    return (np.random.default_rng(0).integers(2**32, size=64, dtype=np.uint32) & np.uint32(mask)).tobytes()


def run_shader(source, buffers, transform="original", **options):
    binary = TRANSFORMS[transform](compile_glsl(HEADER + source, "comp", "--target-env", "vulkan1.1"))
    formats = {buffer.binding: buffer.texel_format for buffer in buffers if buffer.texel_format}
    flags = [word for binding, name in formats.items() for word in ("--texel-format", f"0:{binding}={name}")]
    assert_same_buffers(binary, Dispatch(buffers=buffers), *flags, **options)


@pytest.mark.parametrize("texel_format", [*FORMATS, "rgb32float"])
def test_fetch_matches_vulkan(texel_format):
    prefix = get_type_prefix(texel_format)
    source = f"""
    layout(binding = 0) uniform {prefix}samplerBuffer texels;
    layout(binding = 1) buffer Results {{ {prefix}vec4 results[]; }};
    void main() {{ results[gl_LocalInvocationIndex] = texelFetch(texels, 15 - int(gl_LocalInvocationIndex)); }}
    """
    texels = BufferResource(0, generate_texels(texel_format), "uniform-texel", texel_format=texel_format)
    run_shader(source, [texels, BufferResource(1, bytes(256))], compare_as_floats=not prefix)


@pytest.mark.parametrize("texel_format", FORMATS)
def test_write_matches_vulkan_and_keeps_neighboring_texels(texel_format):
    """Each value is one that the format holds exactly, as Vulkan leaves the rounding of others open."""
    prefix = get_type_prefix(texel_format)
    source = f"""
    layout(binding = 0) uniform {prefix}textureBuffer source;
    layout(binding = 1) writeonly uniform {prefix}imageBuffer target;
    void main() {{
        int lane = int(gl_LocalInvocationIndex);
        if (lane % 3 != 0) imageStore(target, lane == 1 ? 1000 : 15 - lane, texelFetch(source, lane));
    }}
    """
    texels = BufferResource(0, generate_texels(texel_format), "uniform-texel", texel_format=texel_format)
    run_shader(source, [texels, BufferResource(1, b"\x35" * 256, "storage-texel", texel_format=texel_format)])


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_parameters_arrays_sizes_atomics_and_barriers_match_vulkan(transform):
    source = """
    layout(binding = 0) uniform usamplerBuffer tables[2];
    layout(binding = 1) uniform usamplerBuffer extra;
    layout(binding = 2, r32ui) coherent uniform uimageBuffer totals;
    uint get_last(usamplerBuffer table, int lane) { return texelFetch(table, textureSize(table) - 1 - lane).y; }
    void main() {
        int lane = int(gl_LocalInvocationIndex);
        uint sum = get_last(tables[gl_NumWorkGroups.x], lane) + get_last(tables[0], 2) + get_last(extra, lane);
        imageAtomicAdd(totals, lane % 4, sum);
        groupMemoryBarrier();
        barrier();
        imageStore(totals, 4 + lane, imageLoad(totals, 3 - lane % 4) + imageSize(totals));
    }
    """
    data = generate_texels("rg16uint")
    tables = [
        BufferResource(0, data[index * 64 :], "uniform-texel", element=index, texel_format="rg16uint")
        for index in range(2)
    ]
    extra = BufferResource(1, data, "uniform-texel", texel_format="rgba8uint")
    totals = BufferResource(2, bytes(128), "storage-texel", texel_format="r32uint")
    run_shader(source, [*tables, extra, totals], transform)
