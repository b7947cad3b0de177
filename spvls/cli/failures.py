"""Reports failures: errors that prevent a command from running, as opposed to diagnostics about a module."""

import sys
from contextlib import suppress

from spvcore import OptionError

from .terminal import print_styled, replace_unprintable


class UsageError(Exception):
    """The arguments are well formed, but cannot be applied to the files that they name."""


FAILURE_EXCEPTIONS = (OptionError, UsageError, OSError)
"""The exceptions that give the exit status EXIT_FAILURE."""


def report_failure(message: str) -> None:
    """Print `message` to stderr. If stderr is unwritable, only the exit status reports the failure."""
    with suppress(OSError):
        print_styled([(f"spvls: {replace_unprintable(message)}\n", "")], sys.stderr)


def describe_error(error: Exception) -> str:
    """Return the message of `error`, without the error number of an OSError."""
    if not isinstance(error, OSError):
        return str(error)
    if error.filename:
        return f"{error.filename}: {error.strerror}"
    return error.strerror or str(error)
