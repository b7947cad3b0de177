"""`spvls as`: assembles a module."""

from argparse import Namespace

from spvcore import Analysis, Error, Options

from ..outputs import write_outputs
from .excerpts import report_diagnostics
from .exit_status import EXIT_INVALID_INPUT, EXIT_SUCCESS
from .inputs import analyze_file
from .overlaps import reject_overlapping_files


def run_command(arguments: Namespace) -> int:
    reject_overlapping_files([arguments.file], [arguments.output])
    analysis = None
    try:
        # A binary keeps its id numbers and header.
        analysis = analyze_file(arguments.file, Options(round_trip=True).with_defaults(arguments.options))
        data = assemble_with_warnings(arguments.file, analysis)
    except Error as error:
        report_diagnostics(arguments.file, error.diagnostics, analysis)
        return EXIT_INVALID_INPUT
    write_outputs([(arguments.output, data)])
    return EXIT_SUCCESS


def assemble_with_warnings(name: str, analysis: Analysis) -> bytes:
    """Assemble, and print the warnings about literals, raw words and settings. No validation rule runs."""
    data = analysis.assemble()
    report_diagnostics(name, analysis.get_syntax_warnings(), analysis)
    return data
