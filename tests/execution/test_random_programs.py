"""Differential tests of random GLSL. SPVLS_SEEDS=500 selects the first 500 seeds, and SPVLS_SEEDS=100:200 a range."""

import os
import random

import pytest

from tests.execution.comparison import TRANSFORMS, translate_binary
from tests.execution.random_programs import generate_random_program
from tests.support.gpu import BufferResource, Dispatch, vulkan, webgpu
from tests.support.programs import compile_glsl

SEEDS = range(*map(int, os.environ.get("SPVLS_SEEDS", "8").split(":")))


@pytest.mark.parametrize("seed", SEEDS)
def test_random_program_matches_vulkan(seed):
    source = generate_random_program(seed)
    print(source)  # pytest shows it if the test fails.
    # From SPIR-V 1.4, glslang copies a struct to or from a buffer whole, and selects between structs.
    binary = compile_glsl(source, "comp", "--target-env", "vulkan1.3" if seed % 2 else "vulkan1.0")
    modules = {name: transform(binary) for name, transform in TRANSFORMS.items()}
    data = random.Random(seed).randbytes(1024)
    job = Dispatch(buffers=[BufferResource(0, data)])

    # The results are equal, unless spirv-opt or the driver miscompiles one of the modules (seeds 3 and 5).
    # Either result is then accepted.
    expected_results = [vulkan.run_dispatch(module, job) for module in modules.values()]
    assert [data] not in expected_results
    for name, module in modules.items():
        assert webgpu.run_dispatch(translate_binary(module), job) in expected_results, (
            f"the {name} module's WGSL differs"
        )
