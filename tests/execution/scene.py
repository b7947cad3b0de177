"""The draw that every shader in render/ is tested with. README.md lists its inputs and bindings."""

from typing import Any

import numpy as np

from tests.execution.random_textures import generate_random_texture
from tests.support.gpu import BufferResource, Draw, SamplerResource, SamplerState, TextureResource, VertexBuffer

_rng = np.random.default_rng(0)

# Two intersecting triangles with opposite winding orders. They are asymmetric, to detect a flip or a transposition,
# and w differs between their vertices, to test perspective correction.
_POSITIONS = [
    [-0.93, -0.81, 0.2, 1.0],
    [1.31, -0.95, 0.9, 1.5],
    [-0.83, 1.77, 1.5, 2.0],
    [0.91, 0.87, 0.1, 1.0],
    [1.12, -0.71, 0.4, 1.3],
    [-1.23, 0.33, 1.4, 1.7],
]


def _generate_floats(*shape: int) -> np.ndarray:
    return np.float32(_rng.uniform(0, 1, shape))


def _generate_transform() -> np.ndarray:
    return np.float32(np.eye(4) + _rng.uniform(-0.12, 0.12, (4, 4)))


def _generate_vertices() -> VertexBuffer:
    tags = np.int32(_rng.integers(-50, 50, (6, 4))).view(np.float32)
    rows = np.hstack([np.float32(_POSITIONS), _generate_floats(6, 4), _generate_floats(6, 4), tags])
    return VertexBuffer(rows.tobytes(), {0: "float32x4", 1: "float32x4", 2: "float32x4", 3: "sint32x4"})


def _generate_instances() -> VertexBuffer:
    return VertexBuffer(
        np.stack([_generate_transform(), _generate_transform()]).tobytes(),
        dict.fromkeys(range(4, 8), "float32x4"),
        "instance",
    )


def _generate_texture(binding: int, size: tuple[int, int, int], *, group: int = 1, **fields: Any) -> TextureResource:
    return generate_random_texture(_rng, binding, size, group=group, **fields)


_LINEAR_SAMPLER = SamplerState()
_COMPARISON_SAMPLER = SamplerState(address="clamp-to-edge", compare="less")

SCENE = Draw(
    vertex_count=6,
    instance_count=2,
    vertex_buffers=[_generate_vertices(), _generate_instances()],
    push_constants=_generate_floats(16).tobytes(),
    constants={0: 3, 1: 0.625, 2: True},
    buffers=[
        BufferResource(0, _generate_transform().tobytes() + _generate_floats(240).tobytes(), "uniform"),
        BufferResource(1, _generate_floats(256).tobytes(), "storage"),
    ],
    textures=[
        _generate_texture(0, (32, 16, 1), levels=4, combined=_LINEAR_SAMPLER),
        _generate_texture(1, (8, 8, 3), levels=2, view="2d-array", combined=_LINEAR_SAMPLER),
        _generate_texture(2, (8, 8, 6), levels=2, view="cube", combined=_LINEAR_SAMPLER),
        _generate_texture(3, (4, 4, 4), view="3d", combined=_LINEAR_SAMPLER),
        _generate_texture(4, (8, 8, 1), format="depth16unorm", combined=_COMPARISON_SAMPLER),
        _generate_texture(5, (8, 8, 3), format="depth16unorm", view="2d-array", combined=_COMPARISON_SAMPLER),
        _generate_texture(6, (8, 8, 6), format="depth16unorm", view="cube", combined=_COMPARISON_SAMPLER),
        _generate_texture(7, (8, 8, 1), format="rgba8sint", combined=SamplerState("nearest")),
        _generate_texture(8, (16, 16, 1), levels=2),
        _generate_texture(9, (8, 8, 1), format="depth16unorm"),
        _generate_texture(13, (16, 1, 1), view="1d", combined=SamplerState(min_filter="nearest")),
        *(
            _generate_texture(0, (16, 16, 1), levels=3, combined=_LINEAR_SAMPLER, group=2, element=index)
            for index in range(3)
        ),
        *(_generate_texture(1, (16, 16, 1), levels=3, group=2, element=index) for index in range(2)),
        _generate_texture(14, (32, 32, 1), is_subpass_input=True),
        _generate_texture(15, (32, 32, 1), format="rgba8uint", is_subpass_input=True),
    ],
    samplers=[
        SamplerResource(10, SamplerState("linear", "mirror-repeat"), group=1),
        SamplerResource(11, SamplerState("nearest", "clamp-to-edge"), group=1),
        SamplerResource(12, SamplerState("nearest", compare="greater"), group=1),
    ],
)
