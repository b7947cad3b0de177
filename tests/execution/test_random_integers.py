"""Differential tests of every integer instruction at every width. SPVLS_SEEDS selects seeds, as README.md describes."""

import os
import random

import numpy as np
import pytest

from tests.execution.comparison import translate_binary
from tests.execution.random_integers import (
    INPUT_ROW_COUNT,
    INVOCATION_COUNT,
    WIDTHS,
    choose_bits,
    generate_integer_program,
)
from tests.support.gpu import BufferResource, Dispatch, vulkan, webgpu
from tests.support.programs import run_spirv_as

SEEDS = range(*map(int, os.environ.get("SPVLS_SEEDS", "1").split(":")))


@pytest.mark.parametrize("constant_probability", [0.15, 0.9])
@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("seed", SEEDS)
def test_integer_instructions_match_vulkan(seed, width, constant_probability):
    text, rows = generate_integer_program(seed * 100 + width, width, constant_probability)
    binary, rng = run_spirv_as(text, "--target-env", "vulkan1.3"), random.Random(seed)
    inputs = np.uint64([choose_bits(rng, 64) for _ in range(INPUT_ROW_COUNT * INVOCATION_COUNT)])
    outputs = np.zeros((len(rows), INVOCATION_COUNT), np.uint64)
    job = Dispatch(buffers=[BufferResource(0, inputs.tobytes()), BufferResource(1, outputs.tobytes())])
    code = translate_binary(binary)
    expected, actual = (
        np.frombuffer(buffers[1], np.uint64).reshape(outputs.shape).tolist()
        for buffers in (vulkan.run_dispatch(binary, job), webgpu.run_dispatch(code, job))
    )
    assert any(map(any, expected))
    assert [row for row in zip(rows, expected, actual, strict=True) if row[1] != row[2]] == []
