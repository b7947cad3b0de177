"""Runs the command that the arguments name, and imports only the modules that it needs."""

import importlib
import sys

from ..stdio import get_stdin, get_stdout
from .arguments import parse_arguments
from .exit_status import EXIT_FAILURE
from .failures import FAILURE_EXCEPTIONS, describe_error, report_failure
lazy from ..lsp.server import Server


def dispatch_command(argv: list[str]) -> int:
    try:
        try:
            return _parse_and_run(argv)
        finally:
            # Also after --help and --version, which raise SystemExit.
            if sys.stdout:
                sys.stdout.flush()
    except BrokenPipeError:
        raise
    except FAILURE_EXCEPTIONS as error:
        report_failure(describe_error(error))
        return EXIT_FAILURE


def _parse_and_run(argv: list[str]) -> int:
    arguments = parse_arguments(argv)
    if arguments.command is None:
        get_stdin()
        get_stdout()
        Server().serve()
    command_module = importlib.import_module(f".{arguments.module_name}", __package__)
    return int(command_module.run_command(arguments))
