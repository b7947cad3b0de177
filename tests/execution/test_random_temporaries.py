"""Differential tests of random GLSL without names, so that the passes may merge or remove any of its variables."""

import random

import pytest

from tests.execution.comparison import translate_binary
from tests.execution.random_programs import generate_random_program
from tests.execution.test_random_programs import SEEDS
from tests.support.gpu import BufferResource, Dispatch, vulkan, webgpu
from tests.support.programs import compile_glsl, run_spirv_opt

OPTIMIZER_PASSES = [
    [],
    ["--merge-return", "--inline-entry-points-exhaustive", "--eliminate-dead-functions"],
    ["--merge-return", "--convert-local-access-chains", "--ssa-rewrite"],
    ["-O"],
]


@pytest.mark.parametrize("seed", SEEDS[::4])
def test_random_program_without_names_matches_vulkan(seed):
    source = generate_random_program(seed)
    print(source)  # pytest shows it if the test fails.
    original = compile_glsl(source, "comp")
    module = run_spirv_opt(original, *OPTIMIZER_PASSES[seed // 4 % len(OPTIMIZER_PASSES)], "--strip-debug")
    job = Dispatch(buffers=[BufferResource(0, random.Random(seed).randbytes(1024))])
    actual = webgpu.run_dispatch(translate_binary(module), job)
    # The driver miscompiles a few modules, as README.md describes.
    assert actual == vulkan.run_dispatch(module, job) or actual == vulkan.run_dispatch(original, job)
