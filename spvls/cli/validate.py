"""`spvls val`: validates as spirv-val does, with errors on stderr and no output for a valid module."""

import sys
from argparse import Namespace

from .batch import check_files
from .exit_status import EXIT_FAILURE, EXIT_INVALID_INPUT, EXIT_SUCCESS
from .failures import report_failure
from .inputs import expand_paths
from .terminal import print_styled


def run_command(arguments: Namespace) -> int:
    status = EXIT_SUCCESS
    for result in check_files(expand_paths(arguments.paths, (".spv",)), arguments.options, "text"):
        if result.failure:
            report_failure(result.failure)
            status = EXIT_FAILURE
        elif result.has_errors:
            print_styled([*result.rendered_diagnostics], sys.stderr)
            status = max(status, EXIT_INVALID_INPUT)
    return status
