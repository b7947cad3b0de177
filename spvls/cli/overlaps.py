"""Detects an output that would overwrite an input or another output."""

import os
import stat
from collections.abc import Hashable, Iterable
from pathlib import Path

from ..outputs import find_descriptor
from ..stdio import STDIO_NAME, get_stdin, get_stdout
from .failures import UsageError


def reject_overlapping_files(inputs: Iterable[str], outputs: Iterable[str]) -> None:
    """Raise UsageError if an output is the same regular file as an input or another output, under any name."""
    input_names = {_get_file_identity(name, is_output=False): name for name in inputs}
    output_names: dict[Hashable, str] = {}
    for name in outputs:
        if (identity := _get_file_identity(name, is_output=True)) is None:
            continue
        label = "stdout" if name == STDIO_NAME else name
        if (input_name := input_names.get(identity)) is not None:
            input_label = "the file on stdin" if input_name == STDIO_NAME else input_name
            raise UsageError(f"writing {label} would overwrite {input_label}; choose another output")
        other_name = output_names.get(identity)
        # Writes to one descriptor are concatenated, so neither is lost.
        if other_name is not None and not _is_same_descriptor(name, other_name):
            other_label = "stdout" if other_name == STDIO_NAME else other_name
            raise UsageError(f"writing {label} would overwrite {other_label}; choose another output")
        output_names[identity] = name


def _is_same_descriptor(name: str, other_name: str) -> bool:
    descriptor = find_descriptor(name)
    return descriptor is not None and descriptor == find_descriptor(other_name)


def _get_file_identity(name: str, is_output: bool) -> Hashable:
    """Return a value that is equal for all names of one regular file, or None for any other kind of file."""
    if name == STDIO_NAME:
        stream = get_stdout() if is_output else get_stdin()
        status = os.fstat(stream.fileno())
    else:
        try:
            status = Path(name).stat()
        except OSError:
            return Path(name).resolve() if is_output else None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
