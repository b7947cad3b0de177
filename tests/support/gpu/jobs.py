"""Descriptions of dispatches and draws, shared by Vulkan and WebGPU. Enumerated values are spelled as in WebGPU.

Resources that share a group and a binding form an array, in which `element` is the index of each.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class SamplerState:
    filter: Literal["nearest", "linear"] = "linear"
    address: Literal["repeat", "clamp-to-edge", "mirror-repeat"] = "repeat"
    compare: Literal["less", "greater"] | None = None
    min_filter: Literal["nearest", "linear"] | None = None  # Where it differs from `filter`.


@dataclass(frozen=True)
class BufferResource:
    binding: int
    data: bytes
    kind: Literal["uniform", "storage", "uniform-texel", "storage-texel"] = "storage"
    group: int = 0
    element: int = 0
    texel_format: str | None = None  # Of a texel buffer's view. On WebGPU it is a storage buffer.


@dataclass(frozen=True)
class SamplerResource:
    binding: int
    state: SamplerState = SamplerState()
    group: int = 0
    element: int = 0


@dataclass(frozen=True)
class TextureResource:
    """With `combined`, a combined image sampler. Each of `levels` holds every layer of one mip level."""

    binding: int
    size: tuple[int, int, int]  # Width, height, and layers or depth.
    levels: Sequence[bytes]
    view: Literal["1d", "2d", "2d-array", "cube", "cube-array", "3d"] = "2d"
    format: Literal["rgba8unorm", "rgba8uint", "rgba8sint", "depth16unorm", "r32uint", "r32sint", "r32float"] = (
        "rgba8unorm"
    )
    combined: SamplerState | None = None
    storage: Literal["read-only", "write-only", "read-write"] | None = None
    is_subpass_input: bool = False
    group: int = 0
    element: int = 0


@dataclass(frozen=True)
class VertexBuffer:
    """Interleaved attributes of four 32-bit components each, in order of location. `formats` is keyed by location."""

    data: bytes
    formats: Mapping[int, Literal["float32x4", "sint32x4", "uint32x4"]]
    step: Literal["vertex", "instance"] = "vertex"


@dataclass(frozen=True, kw_only=True)
class Job:
    buffers: Sequence[BufferResource] = ()
    textures: Sequence[TextureResource] = ()
    samplers: Sequence[SamplerResource] = ()
    push_constants: bytes = b""
    # By SpecId. A Python float is a 32-bit float, and an int is a 32-bit integer.
    constants: Mapping[int, bool | int | float] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Dispatch(Job):
    workgroups: tuple[int, int, int] = (1, 1, 1)
    entry_point: str = "main"

    @property
    def initial_contents(self) -> list[tuple[BufferResource | TextureResource, bytes]]:
        """The buffers and then the storage textures, each with its data before the dispatch."""
        images = [(texture, texture.levels[0]) for texture in self.textures if texture.storage]
        return [*((buffer, buffer.data) for buffer in self.buffers), *images]


@dataclass(frozen=True, kw_only=True)
class Draw(Job):
    """A triangle list, unculled, into square rgba32float targets cleared to 0 and a depth buffer cleared to 1."""

    vertex_count: int
    instance_count: int = 1
    vertex_buffers: Sequence[VertexBuffer] = ()
    color_target_count: int = 1
    dual_source: bool = False  # The first output's color is multiplied by the second's as it is blended.
    size: int = 32
    vertex_entry_point: str = "main"
    fragment_entry_point: str = "main"
