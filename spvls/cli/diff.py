"""`spvls diff`: prints a unified diff of two modules that ignores id numbering, with the exit statuses of diff(1)."""

from argparse import Namespace

from spvcore import Analysis, Error
from spvcore.comparison import format_unified_diff
from spvcore.diff_texts import IncomparableModule, build_diff_texts
from spvcore.support.messages import escape_unprintable
from spvcore.support.steps import run_steps

from .. import files
from ..outputs import write_outputs
from ..stdio import STDIO_NAME, get_stdout
from .excerpts import report_diagnostics
from .exit_status import EXIT_FAILURE, EXIT_SUCCESS
from .inputs import analyze_file
from .overlaps import reject_overlapping_files

_EXIT_DIFFERENT = 1


def run_command(arguments: Namespace) -> int:
    names = arguments.old, arguments.new
    reject_overlapping_files(names, [STDIO_NAME])
    old, new = (_load_module(name, arguments) for name in names)
    if not old or not new:
        return EXIT_FAILURE
    try:
        old_text, new_text = run_steps(build_diff_texts(old, new, arguments.wgsl))
    except IncomparableModule as failure:
        report_diagnostics(names[failure.analysis is new], failure.error.diagnostics, failure.analysis)
        return EXIT_FAILURE
    diff = format_unified_diff(old_text, new_text, escape_unprintable(arguments.old), escape_unprintable(arguments.new))
    shown = escape_unprintable(diff, "\n\t") if get_stdout().isatty() else diff
    write_outputs([(STDIO_NAME, files.encode_text(shown))])
    return _EXIT_DIFFERENT if diff else EXIT_SUCCESS


def _load_module(name: str, arguments: Namespace) -> Analysis | None:
    """Report the error and return None if the file is a malformed binary."""
    try:
        return analyze_file(name, arguments.options)
    except Error as error:
        report_diagnostics(name, error.diagnostics, None)
        return None
