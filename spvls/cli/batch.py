"""Checks each file of a batch: a binary, assembly text, or a host file with modules inside it."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from spvcore import Analysis, Diagnostic, Error, OptionError, Options, embedding
from spvcore.analysis import validate_binary
from spvcore.binary.locations import find_byte_ranges

from .. import files, project
from .check_result import CheckResult, Target
from .excerpts import render_concisely, render_diagnostics
from .failures import describe_error
from .inputs import analyze_bytes, load_linked_module
from .parallel import map_files

_RENDERERS = {"text": render_diagnostics, "concise": render_concisely}


def check_files(
    paths: list[str], options: Options, output_format: str, is_quiet: bool = False
) -> Iterator[CheckResult]:
    """Yield a result for each of `paths`, in order. If `is_quiet`, it has no warnings."""
    check_file = partial(_check_file, options=options, output_format=output_format, is_quiet=is_quiet)
    return map_files(check_file, paths, lambda path, message: CheckResult(path, failure=message), "checked")


def _check_file(path: str, options: Options, output_format: str, is_quiet: bool) -> CheckResult:
    source: Analysis | str | None = None
    try:
        data = files.read_bytes(path)
        if files.is_binary(path, data):
            if analysis := _validate_without_text(path, data, options):
                return _build_result(path, [], [analysis], options)
            source = analyze_bytes(path, data, options)
            result = _check_disassembly(path, source, options)
        else:
            source = files.decode_text(data)
            result = _check_text(path, source, options)
    except OSError as error:
        is_linked_file = error.filename not in (None, str(Path(path)))
        return CheckResult(path, failure=describe_error(error) if is_linked_file else f"{path}: {error.strerror}")
    except OptionError as error:
        return CheckResult(path, failure=str(error))
    except Error as error:
        result = CheckResult(path, error.diagnostics)
    if is_quiet:
        result = result._replace(diagnostics=[item for item in result.diagnostics if item.severity == "error"])
    if result.diagnostics and (render := _RENDERERS.get(output_format)):
        result = result._replace(rendered_diagnostics=render(path, result.diagnostics, source))
    return result


def _validate_without_text(path: str, data: bytes, options: Options) -> Analysis | None:
    """Return None if `data` has to be disassembled, or if there is a linked file, which may be unreadable."""
    return validate_binary(data, options, project.load_options(Path(path))) if options.link_with is None else None


def _check_disassembly(path: str, analysis: Analysis, options: Options) -> CheckResult:
    result = _build_result(path, analysis.diagnostics(), [analysis], options)._replace(is_binary=True)
    ranges = [diagnostic.range for diagnostic in result.diagnostics]
    ranges += [related.range for diagnostic in result.diagnostics for related in diagnostic.related]
    return result._replace(byte_ranges=find_byte_ranges(analysis.module, ranges)) if ranges else result


def _check_text(path: str, text: str, options: Options) -> CheckResult:
    project_options = project.load_options(Path(path))
    report = embedding.check_text(path, text, options, project_options)
    # Only the parsed modules can tell which file their comments link with.
    if linked_options := load_linked_module(path, options, report.analyses):
        report = embedding.check_text(path, text, linked_options, project_options)
    result = _build_result(path, report.diagnostics, report.analyses, options)
    return result._replace(is_skipped=not report.region_count)


def _build_result(
    path: str, diagnostics: Sequence[Diagnostic], analyses: list[Analysis], options: Options
) -> CheckResult:
    if options.spec:
        # An id on the command line has to be in only one of the inputs.
        diagnostics = [diagnostic for diagnostic in diagnostics if diagnostic.code != "wgsl-spec-unused"]
    # Text that is rejected as a whole is not parsed.
    analyses = [analysis for analysis in analyses if not analysis.input_error]
    spec_ids = {spec_id for analysis in analyses for spec_id in analysis.collect_spec_ids()}
    return CheckResult(path, diagnostics, targets=frozenset(map(_get_target, analyses)), spec_ids=spec_ids)


def _get_target(analysis: Analysis) -> Target:
    settings = analysis.module.settings
    if settings.options.syntax_only:
        return Target("syntax only")
    return Target(str(settings.env) if settings.options.target_env else "universal rules", str(settings.version))
