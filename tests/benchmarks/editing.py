"""Benchmarks the latency from an edit until its diagnostics arrive."""

from functools import partial
from pathlib import Path

from tests.support.lsp import LspClient

from .session import ITERATION_COUNT, BenchmarkSession, make_position
from .timing import SIZES, format_milliseconds, format_speedup, get_module_text, measure_baseline, print_table


def benchmark_edits():
    print_table("Edits", {size: _measure_column(size) for size in SIZES})


def _measure_column(size):
    with LspClient() as client:
        session = BenchmarkSession(client.initialize(), get_module_text(size))
        _time_edits(session)
        peak_memory = _read_peak_memory(client.process.pid)
        _time_webgpu_edits(session)
    baseline = measure_baseline(size)
    cells = {"Lines": f"{len(session.lines):,}", "`spirv-as`, then `spirv-val`": format_milliseconds(baseline)}
    for row, duration in session.get_medians().items():
        cells[row] = f"{format_milliseconds(duration)} ({format_speedup(baseline / duration)})"
    return cells | {"Peak memory": peak_memory}


def _read_peak_memory(process_id):
    """Return the peak resident set size as a table cell, which is empty on a system without /proc."""
    status_path = Path(f"/proc/{process_id}/status")
    if not status_path.exists():
        return ""
    kilobytes = int(status_path.read_text().split("VmHWM:")[1].split()[0])
    return f"{kilobytes >> 10} MB"


def _time_edits(session):
    for _ in range(ITERATION_COUNT):
        line = session.choose_line("OpFAdd")
        session.time_typo_and_fix("Edit an operand", line)
        request_hover = partial(session.buffer.request_feature, "hover", position=make_position(line, 1))
        session.record_time("Hover after an edit", request_hover)
        session.time_insertion("Add a line", line, 'OpName %float "late"', expect_error=True)
        session.time_typo_and_fix("Edit a branch", session.choose_line("OpBranch %"))
        decoration = f"OpDecorate {session.lines[line].split()[0]} NoContraction"
        session.time_insertion("Add a decoration", session.choose_line("OpDecorate "), decoration)
        session.time_insertion("Add a capability", session.choose_line("OpCapability "), "OpCapability Float64")
    line = session.choose_line("OpTypeFloat 32")
    session.time_edit_and_revert("Edit the type that everything uses", line, "Float 32", "Int 32 0")


def _time_webgpu_edits(session):
    """Time edits that keep the module valid, because an invalid module is not translated."""
    end = make_position(len(session.lines), 0)
    session.edit_and_wait(end, end, "; spvls: --target-env webgpu", expect_error=False)
    for _ in range(ITERATION_COUNT):
        line = session.choose_line("OpFAdd")
        column = session.lines[line].index("OpFAdd") + len("OpF")
        edit = partial(
            session.edit_and_wait,
            make_position(line, column),
            make_position(line, column + 3),
            session.rng.choice(["Sub", "Mul"]),
            expect_error=False,
        )
        session.record_time("Edit an opcode, for `webgpu`", edit)
