"""Runs every `.comp` and `.spvasm` file in compute/ on both devices. README.md lists the settings of a file."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from tests.execution.comparison import TRANSFORMS, assert_same_buffers
from tests.support.gpu import BufferResource, Dispatch
from tests.support.programs import compile_glsl, run_spirv_as, run_spirv_dis

SHADER_PATHS = sorted(
    path for path in (Path(__file__).parent / "compute").iterdir() if path.suffix in {".comp", ".spvasm"}
)
BUFFER_WORD_COUNT = 256
PUSH_CONSTANT_WORD_COUNT = 16
BOUNDARY_VALUES = [0, 1, -1, 2**31 - 1, -(2**31), 31, 32, -7]
INPUT_GENERATORS = {
    "bits": lambda rng, count: np.int32(
        [*BOUNDARY_VALUES, *rng.integers(-(2**31), 2**31, count - len(BOUNDARY_VALUES))]
    ),
    "small": lambda rng, count: np.int32(rng.integers(-20, 21, count)),
    "floats": lambda rng, count: np.float32(rng.uniform(-4, 4, count)),
}
DEFAULT_SETTINGS = {"input": "bits", "workgroups": "1 1 1", "constants": "", "flags": "", "target": "vulkan1.1"}


def parse_settings(source):
    return DEFAULT_SETTINGS | dict(
        re.findall(rf"^(?://|;) ({'|'.join(DEFAULT_SETTINGS)}): (.*)$", source, re.MULTILINE)
    )


def find_buffers(binary):
    """Return "uniform" or "storage" for each (descriptor set, binding) in `binary`."""
    text = run_spirv_dis(binary, "--raw-id")
    groups = dict(re.findall(r"OpDecorate (%\d+) DescriptorSet (\d+)", text))
    bindings = dict(re.findall(r"OpDecorate (%\d+) Binding (\d+)", text))
    pointers = dict(re.findall(r"(%\d+) = OpVariable (%\d+)", text))
    uniform_pointees = dict(re.findall(r"(%\d+) = OpTypePointer Uniform (%\d+)", text))
    blocks = re.findall(r"OpDecorate (%\d+) Block\b", text)
    kinds = {}
    for variable, binding in bindings.items():
        is_uniform = uniform_pointees.get(pointers[variable]) in blocks
        kinds[int(groups[variable]), int(binding)] = "uniform" if is_uniform else "storage"
    return kinds


def build_dispatch(binary, settings):
    rng = np.random.default_rng(0)
    generate_words = INPUT_GENERATORS[settings["input"]]
    constants = (pair.split("=") for pair in settings["constants"].split())
    return Dispatch(
        buffers=[
            BufferResource(binding, generate_words(rng, BUFFER_WORD_COUNT).tobytes(), kind, group)
            for (group, binding), kind in sorted(find_buffers(binary).items())
        ],
        push_constants=generate_words(rng, PUSH_CONSTANT_WORD_COUNT).tobytes(),
        constants={int(spec_id): json.loads(value) for spec_id, value in constants},
        workgroups=tuple(map(int, settings["workgroups"].split())),
    )


@pytest.mark.parametrize("transform", TRANSFORMS)
@pytest.mark.parametrize("path", SHADER_PATHS, ids=lambda path: path.name)
def test_compute_shader_matches_vulkan(path, transform):
    source = path.read_text()
    settings = parse_settings(source)
    target = ["--target-env", settings["target"]]
    binary = compile_glsl(source, "comp", *target) if path.suffix == ".comp" else run_spirv_as(source, *target)
    job = build_dispatch(binary, settings)
    assert_same_buffers(
        TRANSFORMS[transform](binary), job, *settings["flags"].split(), compare_as_floats=settings["input"] == "floats"
    )
