"""Computes the diagnostics of one region, and of a whole host text."""

from typing import NamedTuple

from .. import binary
from ..analysis import Analysis
from ..binary.reader import BAD_BINARY
from ..config.options import Options
from ..diagnostic_filter import DiagnosticFilter
from ..model import Module, UnresolvedDiagnostic
from ..model.spans import iter_syntax_diagnostics
from ..support.diagnostics import Code, Diagnostic, Error, Position, Range
from ..support.messages import truncate_text
from ..syntax.buffer import Encoding
from .fragments import is_certain
from .regions import (
    PositionMap,
    Region,
    RegionKind,
    compute_column,
    compute_position,
    count_line_breaks,
    map_diagnostic,
)
from .registry import find_format
lazy from .word_lists import NumberError, WordList


class HostReport(NamedTuple):
    diagnostics: list[Diagnostic]
    """At the host's positions."""
    analyses: list[Analysis]
    """One for each whole module."""
    region_count: int


class RegionReport(NamedTuple):
    diagnostics: list[Diagnostic]
    """Relative to the region's start."""
    analysis: Analysis | None = None
    """None unless the region is a whole module."""


def check_text(
    name: str, text: str, options: Options | None = None, fallback: Options | None = None, encoding: Encoding = "utf-16"
) -> HostReport:
    """Check every region of `text`, the content of the file `name`. The options are those of `Analysis`."""
    host_format = find_format(name, text)
    regions = [*host_format.iter_regions(text, 0)]
    diagnostics: list[Diagnostic] = []
    analyses = []
    line = offset = 0
    for region in regions:
        line += count_line_breaks(text, offset, region.start)
        offset = region.start
        positions = PositionMap(Position(line, compute_column(text, offset, encoding)))
        region_fallback = region.options.with_defaults(fallback or Options())
        report = check_region(region, region.get_text(text), host_format.is_host, options, region_fallback, encoding)
        diagnostics += (map_diagnostic(diagnostic, positions.map_range_to_host) for diagnostic in report.diagnostics)
        if report.analysis:
            analyses.append(report.analysis)
    return HostReport(diagnostics, analyses, len(regions))


def check_region(
    region: Region, text: str, is_embedded: bool, options: Options | None, fallback: Options, encoding: Encoding
) -> RegionReport:
    """Check `text`, the text of `region`, from scratch."""
    if region.error:
        return _report_error(*region.error, text, 0, len(text), encoding)
    if region.kind is RegionKind.BINARY:
        return _check_binary(text, options or Options(), fallback, encoding)
    analysis = Analysis(text, options, fallback)
    analysis.module.directives.assembler_target = region.assembler_target
    is_fragment = region.kind is RegionKind.FRAGMENT
    if is_embedded and not analysis.input_error:
        diagnostics = analysis.resolve_diagnostics(collect_embedded_diagnostics(analysis, is_fragment), encoding)
    else:
        diagnostics = analysis.diagnostics(encoding)
    return RegionReport(diagnostics, None if is_fragment else analysis)


def collect_embedded_diagnostics(analysis: Analysis, is_fragment: bool) -> list[UnresolvedDiagnostic]:
    """Like `Analysis.collect_diagnostics`, but without those that depend on what only the host's program knows."""
    module = analysis.module.run_pending_updates()
    if is_fragment:
        diagnostics = (diagnostic for inst in module.instructions for diagnostic in iter_syntax_diagnostics(inst))
        is_suppressed = DiagnosticFilter(module).is_suppressed
        return [item for item in diagnostics if is_certain(item, module) and not is_suppressed(item)]
    return drop_assumed_version_errors(analysis.collect_diagnostics(), module)


def drop_assumed_version_errors(diagnostics: list[UnresolvedDiagnostic], module: Module) -> list[UnresolvedDiagnostic]:
    if not module.settings.is_version_assumed:
        return diagnostics
    return [diagnostic for diagnostic in diagnostics if all(hint.kind != "version" for hint in diagnostic.fix_hints)]


def _check_binary(text: str, options: Options, fallback: Options, encoding: Encoding) -> RegionReport:
    """Check the disassembly, and report each diagnostic on the first word of its instruction."""
    try:
        words = WordList(text)
    except NumberError as error:
        message = f"Expected a word or byte of the binary, but found '{truncate_text(text[error.start : error.stop])}'"
        return _report_error(BAD_BINARY, message, text, error.start, error.stop, encoding)
    merged = options.with_defaults(fallback)
    try:
        if header_error := binary.BinaryReader(words.data).find_error(merged.max_id_bound):
            raise header_error
        analysis = Analysis(binary.disassemble(words.data, Options(grammar=merged.grammar)), options, fallback)
    except Error as error:
        span = words.get_instruction_range(None, encoding)
        return RegionReport([diagnostic._replace(range=span) for diagnostic in error.diagnostics])
    analysis.module.mark_as_disassembly()
    source = analysis.module.source

    def map_range(span: Range) -> Range:
        index = source.get_index_at_line(span.start.line + 1) - 1
        return words.get_instruction_range(index if index >= 0 else None, encoding)

    return RegionReport([map_diagnostic(diagnostic, map_range) for diagnostic in analysis.diagnostics()], analysis)


def _report_error(code: Code, message: str, text: str, start: int, stop: int, encoding: Encoding) -> RegionReport:
    span = Range(compute_position(text, start, encoding), compute_position(text, stop, encoding))
    return RegionReport([Diagnostic(code.name, code.severity, message, span)])
