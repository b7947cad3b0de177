"""The last line of `spvls check`: how many files were checked, failed and skipped, and for which targets."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from spvcore.support.messages import pluralize

from .check_result import CheckResult, Target
from .terminal import StyledText


def format_summary(results: Sequence[CheckResult], excluded_count: int) -> StyledText:
    checked = [result for result in results if not (result.failure or result.is_skipped)]
    failed_count = sum(result.has_errors for result in checked)
    skipped_count = excluded_count + sum(result.is_skipped for result in results)
    file_counts = [f"{pluralize(len(checked), 'file')} checked", f"{failed_count} failed", f"{skipped_count} skipped"]
    if unchecked_count := sum(result.failure is not None for result in results):
        file_counts.append(f"{unchecked_count} could not be checked")
    severities = Counter(diagnostic.severity for result in checked for diagnostic in result.diagnostics)
    totals = [pluralize(count, severity) for severity, count in sorted(severities.items())]
    targets = [*_describe_targets({target for result in checked for target in result.targets})]
    target_label = "target: " if len(targets) == 1 else "targets: "
    clauses = [", ".join(file_counts), ", ".join(totals), target_label + ", ".join(targets) if targets else ""]
    return "; ".join(filter(None, clauses)) + "\n", "bold red" if failed_count or unchecked_count else "bold green"


def _describe_targets(targets: set[Target]) -> Iterator[str]:
    for name, group in groupby(sorted(targets), key=attrgetter("name")):
        versions = ", ".join(target.version for target in group)
        yield f"{name} (SPIR-V {versions})" if versions else name
