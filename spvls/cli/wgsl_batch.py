"""`spvls wgsl --output-dir`: translates a batch of files, and summarizes the errors by cause."""

import re
import sys
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from spvcore import Diagnostic, Error, Options
from spvcore.support.messages import pluralize

from ..outputs import write_outputs
from .excerpts import render_diagnostics
from .exit_status import EXIT_FAILURE, EXIT_INVALID_INPUT, EXIT_SUCCESS
from .failures import FAILURE_EXCEPTIONS, describe_error, report_failure
from .inputs import analyze_file, expand_paths
from .overlaps import reject_overlapping_files
from .parallel import map_files, show_progress
from .spec_ids import require_spec_ids
from .terminal import StyledText, print_styled, replace_unprintable
from .wgsl_outputs import (
    MODULE_SUFFIXES,
    STALE_SUFFIX,
    OutputNames,
    assign_output_names,
    encode_outputs,
    mirror_paths,
    reject_unrelated_json,
    remove_module_suffix,
    rename_stale_outputs,
)

_MAX_CAUSE_COUNT = 20
_ID = re.compile(r"%\w+")


class _FileResult(NamedTuple):
    path: str
    failure: str | None = None
    """Why the file could not be read, processed or written."""
    errors: Sequence[Diagnostic] = ()
    rendered_diagnostics: Sequence[StyledText] = ()
    spec_ids: set[int] | None = None
    """None if the file was not parsed."""
    outputs: Sequence[tuple[str, bytes]] = ()
    is_written: bool = False
    stale_count: int = 0


def translate_batch(arguments: Namespace) -> int:
    """Return the exit status."""
    options: Options = arguments.options
    input_paths = expand_paths(arguments.paths, MODULE_SUFFIXES)
    mirrored_paths = mirror_paths(arguments.paths, input_paths, arguments.output_directory)
    output_names = assign_output_names(mirrored_paths)
    all_names = {name for names in output_names.values() for name in names.requested}
    reject_overlapping_files([*input_paths, *filter(None, [options.link_with])], sorted(all_names))
    # An earlier run may have written a source map, or have had no reason to keep a file's suffix.
    candidate_names = {
        path: set(OutputNames.from_stem(remove_module_suffix(mirrored_paths[path])).requested) - all_names
        | set(names.requested)
        for path, names in output_names.items()
    }
    if not arguments.source_maps:
        output_names = {path: names._replace(source_map=None) for path, names in output_names.items()}
    Path(arguments.output_directory).mkdir(parents=True, exist_ok=True)

    translate_file = partial(_translate_file, options=options, is_partial=arguments.partial, output_names=output_names)
    pending_results = map_files(translate_file, list(output_names), _FileResult, "translated")
    # Only this process writes, so killing the workers leaves no temporary file.
    results = [
        _commit_result(result, candidate_names[result.path])
        for result in show_progress(pending_results, "Translating", len(output_names))
    ]

    print_styled([segment for result in results for segment in result.rendered_diagnostics], sys.stderr)
    failures = dict.fromkeys(result.failure for result in results if result.failure)
    for message in failures:
        report_failure(message)
    print_styled([*_format_causes(results), *_format_totals(results, arguments.output_directory)], sys.stderr)
    if all(result.spec_ids is not None for result in results):
        require_spec_ids(options, set().union(*(result.spec_ids or () for result in results)))
    if failures:
        return EXIT_FAILURE
    return EXIT_SUCCESS if all(result.is_written for result in results) else EXIT_INVALID_INPUT


def _translate_file(path: str, options: Options, is_partial: bool, output_names: dict[str, OutputNames]) -> _FileResult:
    analysis, spec_ids, outputs = None, None, []
    diagnostics: Sequence[Diagnostic]
    try:
        analysis = analyze_file(path, options)
        spec_ids = analysis.collect_spec_ids()
        translation = analysis.to_wgsl(is_partial)
        diagnostics = translation.diagnostics
        outputs = encode_outputs(path, analysis, translation, output_names[path])
    except Error as error:
        diagnostics = error.diagnostics
    except FAILURE_EXCEPTIONS as error:
        return _FileResult(path, describe_error(error))
    except Exception as error:
        return _FileResult(path, f"{path}: the translator raised {error!r}; please report this defect in spvls")
    # Hints are comments in the WGSL, and an id of --spec has to be in only one of the inputs.
    diagnostics = [one for one in diagnostics if one.severity != "hint" and one.code != "wgsl-spec-unused"]
    errors = [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"]
    return _FileResult(path, None, errors, render_diagnostics(path, diagnostics, analysis), spec_ids, outputs)


def _commit_result(result: _FileResult, candidate_names: set[str]) -> _FileResult:
    """Write the outputs of `result`, and rename the files among `candidate_names` that an earlier run left."""
    outputs = dict(result.outputs)
    result = result._replace(outputs=())
    try:
        if outputs:
            reject_unrelated_json(outputs)
            Path(next(iter(outputs))).parent.mkdir(parents=True, exist_ok=True)
            write_outputs(outputs.items())
            result = result._replace(is_written=True)
            candidate_names = candidate_names - outputs.keys()
    except OSError as error:
        result = result._replace(failure=describe_error(error))
    try:
        return result._replace(stale_count=rename_stale_outputs(candidate_names))
    except OSError as error:
        return result._replace(failure=result.failure or f"cannot rename the stale output {describe_error(error)}")


def _describe_cause(error: Diagnostic) -> str:
    """Return the message of `error` without its ids and advice, which differ between files with the same cause."""
    subject = _ID.sub("%id", error.message.partition("; ")[0])
    flags = "".join(f"; see {hint.value.split()[0]}" for hint in error.fix_hints[:1] if hint.kind == "flag")
    return f"[{error.code}] {subject}{flags}"


def _format_causes(results: list[_FileResult]) -> Iterator[StyledText]:
    paths_by_cause: dict[str, list[str]] = defaultdict(list)
    for result in results:
        for cause in dict.fromkeys(map(_describe_cause, result.errors)):
            paths_by_cause[cause].append(result.path)
    if paths_by_cause:
        yield "Files  Cause\n", "bold"
    causes = sorted(paths_by_cause.items(), key=lambda item: (-len(item[1]), item[0]))
    for cause, paths in causes[:_MAX_CAUSE_COUNT]:
        yield f"{len(paths):5}  {replace_unprintable(cause)}", ""
        yield f" ({replace_unprintable(paths[0])}{', ...' if len(paths) > 1 else ''})\n", "dim"
    if omitted_causes := causes[_MAX_CAUSE_COUNT:]:
        yield f"       and {pluralize(len(omitted_causes), 'more cause')}\n", ""


def _format_totals(results: list[_FileResult], output_directory: str) -> Iterator[StyledText]:
    if stale_count := sum(result.stale_count for result in results):
        yield f"Renamed {pluralize(stale_count, 'output')} of an earlier run to *{STALE_SUFFIX}\n", ""
    written = [result for result in results if result.is_written]
    partial_count = sum(bool(result.errors) for result in written)
    counts = {"only partially": partial_count, "failed": len(results) - len(written)}
    clauses = "".join(f"; {count} {label}" for label, count in counts.items() if count)
    total = f"{len(written)} of {pluralize(len(results), 'file')} translated to {replace_unprintable(output_directory)}"
    yield f"{total}{clauses}\n", "bold red" if clauses else "bold green"
