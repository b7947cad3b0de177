"""The example page's host code runs translated shaders on Dawn, knowing only their interface JSON."""

import json
import os
import subprocess

from tests.support.cli import COMMAND, TIMEOUT_SECONDS
from tests.support.fixtures import ROOT
from tests.support.gpu.worker import get_software_device_environment
from tests.support.programs import compile_glsl, require_installed, require_program

# The workgroup size exceeds a default limit, group 1 is empty, and `bias` and `values` follow padding.
AFFINE_SHADER = """#version 450
layout(local_size_x = 512) in;
layout(constant_id = 4) const uint GAIN = 1;
layout(set = 0, binding = 3) uniform Parameters { uint scale; uvec4 bias; } parameters;
layout(set = 2, binding = 0) buffer Samples { uint count; layout(offset = 16) uint values[]; } samples;
void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index == 0) samples.count = samples.values.length();
    if (index < samples.values.length()) {
        samples.values[index] = samples.values[index] * parameters.scale * GAIN + parameters.bias.y;
    }
}
"""


def run_example_host(shader_path, output_directory, **job):
    subprocess.run([*COMMAND, "wgsl", shader_path, "--output-dir", output_directory], check=True)
    script = ROOT / "tests/support/gpu/workers/example_host.mjs"
    package = require_installed("dawn/node_modules/webgpu/index.js")
    command = [require_program("node"), script, package, output_directory / shader_path.stem, json.dumps(job)]
    environment = os.environ | get_software_device_environment()
    return json.loads(subprocess.check_output(command, env=environment, timeout=TIMEOUT_SECONDS))


def test_shader_of_the_page_computes_squares(tmp_path):
    outputs = run_example_host(ROOT / "examples/squares.spvasm", tmp_path, inputs={"squares": {"values": [0] * 64}})
    assert outputs == {"squares": {"values": [index**2 for index in range(64)]}}


def test_limits_groups_offsets_and_overrides_come_from_the_interface(tmp_path):
    (tmp_path / "affine.spv").write_bytes(compile_glsl(AFFINE_SHADER, "comp"))
    inputs = {"parameters": {"scale": [3], "bias": [0, 7, 0, 0]}, "samples": {"values": [1, 2, 5]}}
    outputs = run_example_host(tmp_path / "affine.spv", tmp_path, inputs=inputs, overrides={"GAIN": 10})
    assert outputs == {"samples": {"count": [3], "values": [37, 67, 157]}}
