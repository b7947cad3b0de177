"""Time measurement, benchmark modules and table output."""

from functools import cache, partial
from statistics import median
from time import perf_counter

from tests.support.large import generate_large_module
from tests.support.programs import run_spirv_as, run_spirv_val

from .shaders import compile_shaders, link_shaders

SMALL = "100 lines"
SHADERS = "Linked shaders"
LARGE = "100k generated lines"
SIZES = {
    SMALL: partial(generate_large_module, 100),
    SHADERS: lambda: link_shaders(compile_shaders()),
    LARGE: partial(generate_large_module, 100_000),
    "One function of 10k": partial(generate_large_module, 10_000, inlined=True),
}
"""The function that builds each module. Generated modules repeat a few instructions, so their lines cost less."""

_MAX_RUN_COUNT = 5
_REPETITION_TIMEOUT_SECONDS = 0.5


def measure_seconds(function):
    start_time = perf_counter()
    function()
    return perf_counter() - start_time


def measure_median_seconds(function):
    """Only a fast `function` is repeated, which bounds the duration of the benchmarks."""
    durations = []
    while len(durations) < _MAX_RUN_COUNT and sum(durations) < _REPETITION_TIMEOUT_SECONDS:
        durations.append(measure_seconds(function))
    return median(durations)


@cache
def get_module_text(size):
    return SIZES[size]()


@cache
def measure_baseline(size):
    return measure_median_seconds(lambda: run_spirv_val(run_spirv_as(get_module_text(size))))


def format_milliseconds(duration):
    return f"{duration * 1e3:,.{1 if duration < 0.02 else 0}f} ms"


def format_speedup(speedup):
    if speedup >= 10:
        return f"{speedup:.0f}x"
    return f"{speedup:.1f}x" if speedup >= 1 else f"{speedup:.2f}x"


def print_table(title, columns):
    """Print a Markdown table. `columns` maps each column heading to its cells, by row heading."""
    rows = dict.fromkeys(row for cells in columns.values() for row in cells)
    print(f"| {title} | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for row in rows:
        print(f"| {row} | {' | '.join(cells.get(row, '') for cells in columns.values())} |")
    print()
