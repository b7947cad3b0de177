"""Benchmarks the language server on host files with one module, and with many."""

from functools import partial

import spvcore
from tests.support.hosts import MODULE, build_host
from tests.support.lsp import LspClient

from .session import ITERATION_COUNT, BenchmarkSession, make_position
from .shaders import compile_shaders
from .timing import format_milliseconds, print_table

_SUFFIXES = {"C++": "cpp", "Amber": "amber", "Markdown": "md"}


class _HostSession(BenchmarkSession):
    def has_error(self):
        """In C++, an error is shown as a warning."""
        return any(diagnostic["code"] == "undefined-id" for diagnostic in self.buffer.wait_for_diagnostics())


def benchmark_hosts():
    shaders = [spvcore.disassemble(binary) for binary in compile_shaders()]
    columns = {}
    for language, suffix in _SUFFIXES.items():
        for modules in ([MODULE], shaders):
            with LspClient() as client:
                session = _HostSession(client.initialize(), build_host(suffix, *modules), f"untitled:host.{suffix}")
                for _ in range(ITERATION_COUNT):
                    _time_requests(session, session.choose_line("OpIAdd"))
            columns[f"{language}, {len(modules)}"] = {
                row: format_milliseconds(duration) for row, duration in session.get_medians().items()
            }
    print_table("Host file, modules", columns)


def _time_requests(session, line):
    session.time_typo_and_fix("Edit, until checked", line)
    operand = {"position": make_position(line, session.lines[line].rindex("%") + 1)}
    requests = {"Hover": ("hover", operand), "Completion": ("completion", operand), "Outline": ("documentSymbol", {})}
    for row, (feature, params) in requests.items():
        session.record_time(row, partial(session.buffer.request_feature, feature, **params))
