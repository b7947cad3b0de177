"""The worker that compiles WGSL with naga, through wgpu."""

import re

import wgpu

from tests.support.gpu import wire


def get_compilation_error(code: str) -> str | None:
    try:
        device.create_shader_module(code=code)
    except wgpu.GPUError as error:
        return error.message
    return None


adapter = wgpu.gpu.request_adapter_sync(force_fallback_adapter=True)
# wgpu rejects a request for these features, which are experimental.
features = [feature for feature in adapter.features if not re.search("ray-query|cooperative-matrix", feature)]
device = adapter.request_device_sync(required_features=features)
wire.serve_requests(check=get_compilation_error)
