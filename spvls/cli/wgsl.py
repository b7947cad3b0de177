"""`spvls wgsl`: translates a module to WGSL, or with `--output-dir` a batch of them."""

from argparse import Namespace
from pathlib import Path

from spvcore import Error

from ..outputs import write_outputs
from ..stdio import STDIO_NAME
from .excerpts import report_diagnostics
from .exit_status import EXIT_INVALID_INPUT, EXIT_SUCCESS
from .failures import UsageError
from .inputs import analyze_file
from .overlaps import reject_overlapping_files
from .spec_ids import require_spec_ids
from .wgsl_outputs import OutputNames, encode_outputs
lazy from .wgsl_batch import translate_batch


def run_command(arguments: Namespace) -> int:
    if arguments.output_directory is None:
        _check_file_arguments(arguments)
        return _translate_file(arguments.paths[0], arguments)
    _check_batch_arguments(arguments)
    return translate_batch(arguments)


def _check_file_arguments(arguments: Namespace) -> None:
    path, *other_paths = arguments.paths
    if other_paths or (path != STDIO_NAME and Path(path).is_dir()):
        raise UsageError("translating several files or a directory requires --output-dir DIR")
    if arguments.source_maps:
        raise UsageError("--source-maps requires --output-dir; for one file, use --source-map FILE")


def _check_batch_arguments(arguments: Namespace) -> None:
    conflicts = {
        "-o": (arguments.output, "it names each .wgsl file after its input"),
        "--interface": (arguments.interface, "it writes a .json file beside each .wgsl file"),
        "--source-map": (arguments.source_map, "use --source-maps"),
    }
    for flag, (value, advice) in conflicts.items():
        if value is not None:
            raise UsageError(f"--output-dir cannot be combined with {flag}; {advice}")
    if STDIO_NAME in arguments.paths:
        raise UsageError("--output-dir cannot name an output after stdin; use -o")
    if not arguments.output_directory:
        raise UsageError("--output-dir is empty; use . for the current directory")


def _translate_file(path: str, arguments: Namespace) -> int:
    code_name = STDIO_NAME if arguments.output is None else arguments.output
    names = OutputNames(code_name, arguments.interface, arguments.source_map)
    reject_overlapping_files([path, *filter(None, [arguments.options.link_with])], names.requested)
    analysis = None
    try:
        analysis = analyze_file(path, arguments.options)
        if arguments.options.spec:
            require_spec_ids(arguments.options, analysis.collect_spec_ids())
        translation = analysis.to_wgsl(arguments.partial)
    except Error as error:
        report_diagnostics(path, error.diagnostics, analysis)
        return EXIT_INVALID_INPUT
    report_diagnostics(path, translation.diagnostics, analysis)
    write_outputs(encode_outputs(path, analysis, translation, names))
    return EXIT_SUCCESS
