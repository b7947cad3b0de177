"""Differential tests of random control flow and buffer layouts. SPVLS_SEEDS selects seeds, as README.md describes."""

import os
import random
import re

import numpy as np
import pytest

import spvcore
from tests.execution.comparison import assert_compiles, assert_same_buffers, translate_binary
from tests.execution.random_graphs import generate_random_graph, interpret_graph
from tests.execution.random_layouts import BUFFER_SIZE, generate_random_layout
from tests.support.gpu import BufferResource, Dispatch, webgpu
from tests.support.programs import run_spirv_as, run_spirv_dis, run_spirv_opt

SEEDS = range(*map(int, os.environ.get("SPVLS_SEEDS", "16").split(":")))


@pytest.mark.parametrize(
    "passes", [[], ["--ssa-rewrite", "--eliminate-dead-code-aggressive"]], ids=["variables", "phis"]
)
@pytest.mark.parametrize("seed", SEEDS)
def test_random_control_flow_matches_interpreter(seed, passes):
    text = generate_random_graph(seed)
    inputs = np.frombuffer(random.Random(seed).randbytes(128), np.uint32)
    code = translate_binary(run_spirv_opt(run_spirv_as(text, "--target-env", "vulkan1.1"), *passes))
    (outputs,) = webgpu.run_dispatch(code, Dispatch(buffers=[BufferResource(0, inputs.tobytes())]))
    assert np.frombuffer(outputs, np.uint32).tolist() == [interpret_graph(text, word) for word in inputs.tolist()]


@pytest.mark.parametrize("seed", SEEDS)
def test_random_layout_copy_matches_vulkan(seed):
    text, is_uniform = generate_random_layout(seed)
    numbers = np.float32(np.random.default_rng(seed).uniform(-1e6, 1e6, (2, BUFFER_SIZE // 4)))
    buffers = [
        BufferResource(0, numbers[0].tobytes(), "uniform" if is_uniform else "storage"),
        BufferResource(1, numbers[1].tobytes()),
    ]
    assert_same_buffers(run_spirv_as(text, "--target-env", "vulkan1.2"), Dispatch(buffers=buffers))


def generate_graph_with_barrier(seed):
    """Return a random graph with a uniform input, one barrier and one non-uniform load at random positions."""
    rng = random.Random(seed)
    preamble, body = generate_random_graph(seed).replace("%n0 %index", "%n0 %n0").split("OpStore %a %seed\n")
    for pattern, replacement in ((r"OpLoad %uint %b", "OpLoad %uint %id"), (r"OpStore", "{barrier}OpStore")):
        start, stop = rng.choice(list(re.finditer(pattern, body))).span()
        body = body[:start] + replacement.format(barrier="OpControlBarrier %n2 %n2 %n0\n") + body[stop:]
    return f"{preamble}OpStore %a %seed\n{body}"


def test_barrier_is_rejected_or_passes_uniformity_analysis():
    accepted_count = 0
    for seed in SEEDS:
        binary = run_spirv_as(generate_graph_with_barrier(seed), "--target-env", "vulkan1.1")
        text = run_spirv_dis(run_spirv_opt(binary, "--ssa-rewrite") if seed % 2 else binary)
        translation = spvcore.to_wgsl(text, partial=True)
        errors = {diagnostic.code for diagnostic in translation.diagnostics if diagnostic.severity == "error"}
        assert errors <= {"wgsl-barrier"}
        if not errors:
            print(f"seed {seed}")
            assert_compiles(translation.code)
            accepted_count += 1
    assert 0 < accepted_count < len(SEEDS)
