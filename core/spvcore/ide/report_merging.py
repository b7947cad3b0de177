"""Merges the diagnostic reports of a file's regions into one."""

from collections import Counter
from collections.abc import Iterable
from heapq import nsmallest
from operator import itemgetter

from .diagnostics import MAX_DIAGNOSTIC_COUNT, SEVERITY_RANKS, DiagnosticReport
from .region_document import RegionDocument


def merge_reports(
    reports: Iterable[tuple[RegionDocument, DiagnosticReport]], last_edited_line: int
) -> DiagnosticReport:
    """Keep `MAX_DIAGNOSTIC_COUNT` diagnostics, by severity and then by distance from `last_edited_line`."""
    candidates = []
    omitted = Counter[str]()
    demoted_count = 0
    for region, report in reports:
        omitted["error"] += report.omitted_error_count
        omitted["warning"] += report.omitted_warning_count
        for diagnostic in report.diagnostics:
            is_demoted = region.is_demoted(diagnostic)
            demoted_count += is_demoted
            severity = "warning" if is_demoted else diagnostic.severity
            omitted[severity] += 1
            distance = abs(region.positions.origin.line + diagnostic.range.start.line - last_edited_line)
            candidates.append(((SEVERITY_RANKS[severity], distance), region, diagnostic))
    selected = nsmallest(MAX_DIAGNOSTIC_COUNT, candidates, key=itemgetter(0))
    diagnostics = [region.map_diagnostic(diagnostic) for _, region, diagnostic in selected]
    omitted.subtract(diagnostic.severity for diagnostic in diagnostics)
    return DiagnosticReport(diagnostics, omitted["error"], omitted["warning"], demoted_count)
