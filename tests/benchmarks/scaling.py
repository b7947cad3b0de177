"""Benchmarks the growth of `spvls check` in time and memory when one dimension of a module grows tenfold."""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.fixtures import SQUARES
from tests.support.large import generate_large_module

from .timing import print_table

# A child's peak memory starts from its parent's, so a small process starts the one that is measured.
_LAUNCHER = """
import os, subprocess, sys
check = subprocess.Popen([sys.executable, "-m", "spvls", "check", "m.spvasm"], stdout=subprocess.DEVNULL)
usage = os.wait4(check.pid, 0)[2]
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


def _insert_repeated_lines(count, **lines_before):
    """Return the example with each value repeated `count` times before its opcode. `#` is the repetition index."""
    text = SQUARES
    for op, lines in lines_before.items():
        start = text.rindex("\n", 0, text.index(f" {op}")) + 1
        text = text[:start] + "".join(lines.replace("#", str(n)) + "\n" for n in range(count)) + text[start:]
    return text


# For each dimension, the smaller count and a function that generates a module from a count.
DIMENSIONS = {
    "lines": (20_000, generate_large_module),
    "blocks in one function": (1_500, lambda count: generate_large_module(count * 6, inlined=True)),
    "ids": (5_000, lambda count: _insert_repeated_lines(count, OpVariable="%c# = OpConstant %uint #")),
    "decorations": (
        4_000,
        lambda count: _insert_repeated_lines(
            count, OpDecorate="OpDecorate %v# RelaxedPrecision", OpStore="%v# = OpIAdd %uint %index %index"
        ),
    ),
    "entry points": (
        400,
        lambda count: _insert_repeated_lines(
            count,
            OpEntryPoint='OpEntryPoint GLCompute %e# "e#"',
            OpExecutionMode="OpExecutionMode %e# LocalSize 1 1 1",
            OpFunction="%e# = OpFunction %void None %fn\n%l# = OpLabel\nOpReturn\nOpFunctionEnd",
        ),
    ),
    "errors": (1_000, lambda count: _insert_repeated_lines(count, OpStore="OpStore %slot %missing#")),
}


def _measure_check(text):
    """Return the CPU seconds and peak memory of one run."""
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "m.spvasm").write_text(text)
        output = subprocess.check_output([sys.executable, "-c", _LAUNCHER], cwd=directory)
        return tuple(map(float, output.split()))


def benchmark_scaling():
    columns = {"Time": {}, "Ten times as many": {}, "Memory grows": {}}
    for dimension, (count, generate_module) in DIMENSIONS.items():
        small_seconds, small_memory = _measure_check(generate_module(count))
        large_seconds, large_memory = _measure_check(generate_module(count * 10))
        row = f"{count:,} {dimension}"
        columns["Time"][row] = f"{small_seconds:.2f} s"
        columns["Ten times as many"][row] = f"{large_seconds:.2f} s ({large_seconds / small_seconds:.1f}x)"
        columns["Memory grows"][row] = f"{large_memory / small_memory:.1f}x"
    print_table("`spvls check`", columns)
