"""Runs SPIR-V on Vulkan and WGSL on WebGPU, both on Mesa's software device. Tests skip where that is missing."""

from tests.support.gpu import vulkan, webgpu
from tests.support.gpu.jobs import (
    BufferResource,
    Dispatch,
    Draw,
    SamplerResource,
    SamplerState,
    TextureResource,
    VertexBuffer,
)
from tests.support.gpu.results import Framebuffer
from tests.support.gpu.worker import DeviceError

__all__ = [
    "BufferResource",
    "DeviceError",
    "Dispatch",
    "Draw",
    "Framebuffer",
    "SamplerResource",
    "SamplerState",
    "TextureResource",
    "VertexBuffer",
    "vulkan",
    "webgpu",
]
