"""Target environments: the client APIs whose rules a module can be validated against."""

from typing import Literal, NamedTuple

from ..grammar import Version

LATEST_VERSION = Version(1, 6)


class Environment(NamedTuple):
    name: str
    api: Literal["universal", "vulkan", "opencl", "opengl"]
    api_version: Version
    spirv_version: Version
    """The newest SPIR-V version that it supports."""

    @property
    def is_vulkan(self) -> bool:
        return self.api == "vulkan"

    @property
    def is_opencl(self) -> bool:
        return self.api == "opencl"

    @property
    def is_embedded(self) -> bool:
        return self.name.endswith("embedded")

    @property
    def is_webgpu(self) -> bool:
        return self.name == "webgpu"

    def resolve_for_version(self, version: Version) -> Environment:
        """Return the environment to validate with: for WebGPU, the oldest Vulkan that supports SPIR-V `version`."""
        if not self.is_webgpu:
            return self
        return next((env for env in _VULKAN if env.spirv_version >= version), self)._replace(name=self.name)

    def __str__(self) -> str:
        return self.name


_VULKAN = [
    Environment(f"vulkan{name}", "vulkan", Version(1, minor), Version(1, spirv))
    for name, minor, spirv in [
        ("1.0", 0, 0),
        ("1.1", 1, 3),
        ("1.1spv1.4", 1, 4),
        ("1.2", 2, 5),
        ("1.3", 3, 6),
        ("1.4", 4, 6),
    ]
]
_UNIVERSAL = [Environment(f"spv1.{minor}", "universal", Version(1, minor), Version(1, minor)) for minor in range(7)]
_OPENCL = [
    Environment(f"opencl{major}.{minor}{profile}", "opencl", Version(major, minor), Version(1, spirv))
    for major, minor, spirv in [(1, 2, 0), (2, 0, 0), (2, 1, 0), (2, 2, 2)]
    for profile in ("", "embedded")
]
_OPENGL = [Environment(f"opengl4.{minor}", "opengl", Version(4, minor), Version(1, 0)) for minor in (0, 1, 2, 3, 5)]
_WEBGPU = _VULKAN[-1]._replace(name="webgpu")

ENVIRONMENTS = {env.name: env for env in (*_UNIVERSAL, *_VULKAN, *_OPENCL, *_OPENGL, _WEBGPU)}
UNIVERSAL = ENVIRONMENTS["spv1.6"]
