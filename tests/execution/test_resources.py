"""Runs the shaders in resources/, which use arrays of resources, textures, or several entry points."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.execution.comparison import TRANSFORMS, assert_same_buffers
from tests.execution.random_textures import generate_random_texture
from tests.support.gpu import BufferResource, Dispatch, SamplerResource, SamplerState
from tests.support.programs import compile_glsl, run_spirv_as

SHADER_DIRECTORY = Path(__file__).parent / "resources"
RNG = np.random.default_rng(0)


def generate_texture(binding, size=(4, 4, 1), **fields):
    return generate_random_texture(RNG, binding, size, **fields)


def make_array(*elements):
    return [replace(resource, element=index) for index, resource in enumerate(elements)]


JOBS = {
    "buffer_arrays.comp": Dispatch(
        workgroups=(3, 1, 1),
        buffers=[
            *make_array(*(BufferResource(0, RNG.bytes(size)) for size in (64, 80, 96))),
            *make_array(*(BufferResource(1, RNG.bytes(80), "uniform") for _ in range(2))),
        ],
    ),
    "texture_arrays.comp": Dispatch(
        workgroups=(3, 1, 1),
        buffers=[BufferResource(0, bytes(2048))],
        textures=[
            *make_array(
                generate_texture(1, levels=2, combined=SamplerState()),
                generate_texture(1, (8, 4, 1), levels=2, combined=SamplerState("nearest")),
                generate_texture(1, (4, 8, 1), levels=2, combined=SamplerState("linear", "clamp-to-edge")),
            ),
            *make_array(generate_texture(2), generate_texture(2)),
            *make_array(
                *(
                    generate_texture(4, format="depth16unorm", combined=SamplerState(compare=function))
                    for function in ("less", "greater")
                )
            ),
        ],
        samplers=make_array(
            SamplerResource(3, SamplerState("nearest")), SamplerResource(3, SamplerState("linear", "mirror-repeat"))
        ),
    ),
    "integer_sampling.comp": Dispatch(
        buffers=[BufferResource(0, bytes(5120))],
        textures=[
            generate_texture(1, (7, 5, 1), levels=2, format="rgba8sint", combined=SamplerState("nearest")),
            generate_texture(2, format="r32uint", combined=SamplerState("nearest", "clamp-to-edge")),
            generate_texture(
                3, (6, 3, 3), view="2d-array", format="rgba8uint", combined=SamplerState("nearest", "mirror-repeat")
            ),
        ],
    ),
    "computed_offsets.comp": Dispatch(
        buffers=[BufferResource(0, bytes(4096))],
        textures=[
            generate_texture(1, (16, 8, 1), levels=2, combined=SamplerState()),
            generate_texture(2, (8, 4, 2), view="2d-array", combined=SamplerState("nearest", "clamp-to-edge")),
            generate_texture(3, (8, 8, 1), format="depth16unorm", combined=SamplerState(compare="less")),
        ],
    ),
    "storage_images.comp": Dispatch(
        textures=[
            generate_texture(0, storage="read-only"),
            generate_texture(1, storage="write-only"),
            generate_texture(2, (4, 4, 3), view="2d-array", format="r32uint", storage="read-write"),
            generate_texture(3, (5, 4, 2), view="3d", format="rgba8sint", storage="write-only"),
            generate_texture(4, (4, 4, 12), view="cube-array", format="r32float", storage="write-only"),
            generate_texture(5, (16, 1, 1), view="1d", format="r32sint", storage="read-write"),
            *make_array(*(generate_texture(6, format="r32uint", storage="read-write") for _ in range(2))),
        ]
    ),
}


@pytest.mark.parametrize("transform", TRANSFORMS)
@pytest.mark.parametrize("name", sorted(path.name for path in SHADER_DIRECTORY.glob("*.comp")))
def test_buffers_and_images_match_vulkan(name, transform):
    binary = compile_glsl((SHADER_DIRECTORY / name).read_text(), "comp", "--target-env", "vulkan1.1")
    assert_same_buffers(TRANSFORMS[transform](binary), JOBS[name], "--assume-base-level")


@pytest.mark.parametrize("transform", TRANSFORMS)
@pytest.mark.parametrize("entry_point", ["scale", "scale_again", "halve"])
def test_each_entry_point_matches_vulkan(entry_point, transform):
    binary = run_spirv_as((SHADER_DIRECTORY / "entry_points.spvasm").read_text(), "--target-env", "vulkan1.1")
    job = Dispatch(buffers=[BufferResource(0, np.random.default_rng(0).bytes(128))], entry_point=entry_point)
    assert_same_buffers(TRANSFORMS[transform](binary), job)
