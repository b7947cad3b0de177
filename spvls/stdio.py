"""The standard streams, any of which the parent process may have closed."""

import errno
import os
import sys
from typing import TextIO

STDIO_NAME = "-"
"""The file name of stdin as an input, and of stdout as an output."""


def get_stdin() -> TextIO:
    """Return stdin. Raises OSError if it is closed."""
    return _require_open(sys.stdin, "stdin")


def get_stdout() -> TextIO:
    """Return stdout. Raises OSError if it is closed."""
    return _require_open(sys.stdout, "stdout")


def require_writable(descriptor: int) -> None:
    """Raise OSError unless `descriptor` is open for writing, and was not closed at start-up."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if number == descriptor:
            _require_open(getattr(sys, f"__{name}__"), name)
    os.write(descriptor, b"")


def _require_open(stream: TextIO | None, name: str) -> TextIO:
    if stream is None:
        raise OSError(errno.EBADF, f"{name} is closed")
    return stream


def reserve_closed_descriptors() -> None:
    """Open the null device on each closed standard descriptor, so that no other file is given its number."""
    # Each call takes the lowest free descriptor. The access modes make a read of 0 or a write to 1 still fail.
    for stream, access_mode in ((sys.stdin, os.O_WRONLY), (sys.stdout, os.O_RDONLY)):
        if stream is None:
            os.open(os.devnull, access_mode)
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w", errors="backslashreplace")


def discard_unwritable_output() -> None:
    """Drop buffered output that cannot be written, for which Python would print a traceback at exit."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
