"""`spvls fmt`: formats assembly files in place."""

from argparse import Namespace

from spvcore import Analysis, Error, embedding
from spvcore.syntax.formatter import format_text

from .. import files
from ..outputs import is_regular_file, write_outputs
from ..stdio import STDIO_NAME
from .excerpts import report_diagnostics
from .exit_status import EXIT_FAILURE, EXIT_INVALID_INPUT, EXIT_SUCCESS
from .failures import FAILURE_EXCEPTIONS, UsageError, describe_error, report_failure
from .overlaps import reject_overlapping_files
from .selection import FileSelection


def run_command(arguments: Namespace) -> int:
    selection = FileSelection(arguments.paths, [".spvasm"], should_force_exclude=arguments.force_exclude)
    if selection.config_errors:
        # Its `exclude` may cover files that must not be rewritten.
        raise UsageError(selection.config_errors[0])
    names = selection.paths
    if arguments.check or STDIO_NAME in names:
        reject_overlapping_files(names, [STDIO_NAME])
    status = EXIT_SUCCESS
    for name in names:
        try:
            status = max(status, _format_file(name, arguments.check))
        except Error as error:
            report_diagnostics(name, error.diagnostics, None)
            status = max(status, EXIT_INVALID_INPUT)
        except BrokenPipeError:
            raise
        except FAILURE_EXCEPTIONS as error:
            report_failure(describe_error(error))
            status = EXIT_FAILURE
    return status


def _format_file(name: str, is_dry_run: bool) -> int:
    """Format the file `name`, and return the exit status. If `is_dry_run`, only print `name` if it would change."""
    data = files.read_bytes(name)
    if files.is_binary(name, data):
        raise UsageError(f"{name} is a binary module, which cannot be formatted; disassemble it with `spvls dis`")
    host_format = embedding.find_format(name, files.decode_text(data))
    if host_format.is_host:
        report_failure(f"{name} is left unchanged, since its format is {host_format.title} and not SPIR-V assembly")
    formatted = data if host_format.is_host else _format_bytes(name, data)
    is_changed = formatted not in (None, data)
    if is_dry_run:
        if is_changed:
            write_outputs([(STDIO_NAME, files.encode_text(f"{name}\n"))])
        return EXIT_SUCCESS if formatted == data else EXIT_INVALID_INPUT
    if name == STDIO_NAME:
        # Rejected text is copied unchanged, because an editor replaces its buffer with a filter's output.
        write_outputs([(name, formatted or data)])
    elif formatted and is_changed:
        if not is_regular_file(name):
            raise UsageError(f"{name} is a stream, and cannot be formatted in place; use `spvls fmt -`")
        write_outputs([(name, formatted)])
    return EXIT_INVALID_INPUT if formatted is None else EXIT_SUCCESS


def _format_bytes(name: str, data: bytes) -> bytes | None:
    """Return None, after printing the diagnostic, if the formatter rejects the text."""
    # Not `files.decode_text`, which drops a byte order mark.
    text = data.decode("utf-8", "surrogateescape")
    try:
        return files.encode_text(format_text(text))
    except Error as error:
        analysis = Analysis(text)
        buffer = analysis.module.source.buffer
        for diagnostic in error.diagnostics:
            # The formatter's columns count code points.
            start, end = (buffer.encode_position(position, "utf-16") for position in diagnostic.range)
            encoded_range = diagnostic.range._replace(start=start, end=end)
            report_diagnostics(name, [diagnostic._replace(range=encoded_range)], analysis)
        return None
