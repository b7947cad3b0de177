"""`spvls check`: validates files, and prints their diagnostics as text, JSON or SARIF."""

import json
import sys
from argparse import Namespace

from spvcore import Diagnostic, Options, embedding

from ..stdio import STDIO_NAME
from .batch import check_files
from .check_result import CheckResult
from .exit_status import EXIT_FAILURE, EXIT_INVALID_INPUT, EXIT_SUCCESS
from .failures import UsageError, report_failure
from .overlaps import reject_overlapping_files
from .parallel import show_progress
from .selection import FileSelection
from .spec_ids import require_spec_ids
from .summary import format_summary
from .terminal import print_styled
lazy from .sarif import build_sarif_log

_SUMMARY_STREAMS = {"text": "stdout", "concise": "stderr"}
"""In the concise format, each line of stdout is a diagnostic."""


def run_command(arguments: Namespace) -> int:
    suffixes = sorted([".spv", *embedding.list_default_suffixes()])
    selection = FileSelection(
        arguments.paths, suffixes, should_apply_include=True, should_force_exclude=arguments.force_exclude
    )
    paths = selection.paths
    reject_overlapping_files(paths, [STDIO_NAME])
    pending_results = check_files(paths, arguments.options, arguments.format, arguments.quiet)
    results = list(pending_results if arguments.quiet else show_progress(pending_results, "Checking", len(paths)))
    usage_errors = [*selection.config_errors, *_find_usage_errors(arguments.options, results)]
    _print_results(arguments.format, results, usage_errors)
    failures = dict.fromkeys([*(result.failure for result in results if result.failure), *usage_errors])
    for message in failures:
        report_failure(message)
    has_summary = selection.excluded_count or not all(result.failure for result in results)
    if has_summary and not arguments.quiet and (stream_name := _SUMMARY_STREAMS.get(arguments.format)):
        print_styled([format_summary(results, selection.excluded_count)], getattr(sys, stream_name))
    if failures:
        return EXIT_FAILURE
    return EXIT_INVALID_INPUT if any(result.has_errors for result in results) else EXIT_SUCCESS


def _find_usage_errors(options: Options, results: list[CheckResult]) -> list[str]:
    if not results:
        return []
    declared_ids: set[int] = set()
    for result in results:
        if result.spec_ids is None:
            # A file that was not read may have any SpecId.
            return []
        declared_ids |= result.spec_ids
    try:
        require_spec_ids(options, declared_ids)
    except UsageError as error:
        return [str(error)]
    return []


def _build_json_entry(result: CheckResult, diagnostic: Diagnostic) -> dict[str, object]:
    byte_range = result.byte_ranges.get(diagnostic.range)
    return {"path": result.path, **diagnostic.to_json(), **({"byte_offset": byte_range.start} if byte_range else {})}


def _print_results(output_format: str, results: list[CheckResult], usage_errors: list[str]) -> None:
    if output_format == "json":
        entries = [_build_json_entry(result, diagnostic) for result in results for diagnostic in result.diagnostics]
        print(json.dumps(entries, indent=2))
    elif output_format == "sarif":
        print(json.dumps(build_sarif_log(results, usage_errors), indent=2))
    else:
        print_styled([segment for result in results for segment in result.rendered_diagnostics], sys.stdout)
    sys.stdout.flush()
