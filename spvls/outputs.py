"""Writes output files in two phases: every output is checked and staged, and only then is any committed.

Staging does the work that can fail without changing the destination, such as writing a temporary file. A commit is the
remaining step that changes it.
"""

import errno
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from enum import IntEnum, auto
from functools import partial
from io import BufferedWriter
from pathlib import Path
lazy import shutil

from .stdio import STDIO_NAME, get_stdout, require_writable

_DESCRIPTOR_PATH = re.compile(r"(?:/dev|/proc/(?P<process_id>\d+)(?:/task/\d+)?)/fd/(?P<number>\d{1,9})", re.A)
_MAX_SYMLINK_DEPTH = 40
_WRITE_PERMISSIONS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


class _CommitKind(IntEnum):
    """In order of execution: a commit that is more likely to fail runs earlier."""

    STREAM = auto()
    IN_PLACE = auto()
    RENAME = auto()


type _Commit = tuple[_CommitKind, Callable[[], object]]


def write_outputs(outputs: Iterable[tuple[str, bytes]]) -> None:
    """Write each (file name, content) pair. Raises OSError, with the name of the output that failed.

    A regular file is replaced atomically, or overwritten in place if replacing it would change its owner or split its
    hard links. A descriptor, FIFO or device is written as a stream and never truncated.
    """
    commits = []
    with ExitStack() as cleanup:
        # Descriptors first: staging opens files, which would take the number of one that is not open.
        for name, data in sorted(outputs, key=lambda output: find_descriptor(output[0]) is None):
            with _add_name_to_errors(name):
                kind, commit = _stage_output(name, data, cleanup)
            commits.append((kind, commit, name))
        for _, commit, name in sorted(commits, key=lambda entry: entry[0]):
            with _add_name_to_errors(name):
                commit()


def find_descriptor(name: str) -> int | None:
    """Return the descriptor of this process that the output `name` denotes, as -, /dev/stdout and /dev/fd/3 do."""
    if name == STDIO_NAME:
        return get_stdout().fileno()
    match = _match_descriptor_path(name)
    return int(match["number"]) if match and match["process_id"] in (None, str(os.getpid())) else None


def is_regular_file(name: str) -> bool:
    """Whether writing the output `name` would replace the content of an existing file."""
    return name != STDIO_NAME and Path(name).is_file() and not _match_descriptor_path(name)


def _match_descriptor_path(name: str) -> re.Match[str] | None:
    """Match `name`, or a symbolic link that it leads to, against the paths of descriptors."""
    path = Path(name)
    if not path.name.isdigit() and not path.is_symlink():
        return None
    # One link at a time, since `resolve` would continue to the file that the descriptor has open.
    for _ in range(_MAX_SYMLINK_DEPTH):
        path = path.parent.resolve() / path.name
        if (match := _DESCRIPTOR_PATH.fullmatch(str(path))) or not path.is_symlink():
            return match
        path = path.parent / path.readlink()
    return None


@contextmanager
def _add_name_to_errors(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, "stdout" if name == STDIO_NAME else name) from None


def _stage_output(name: str, data: bytes, cleanup: ExitStack) -> _Commit:
    path = Path(name)
    # Path drops a trailing separator, which would turn out/ into the file out.
    if os.path.split(name)[1] in ("", ".") or (name != STDIO_NAME and path.is_dir()):
        raise OSError(errno.EISDIR, "The output must be a file, not a directory")
    if (descriptor := find_descriptor(name)) is not None:
        require_writable(descriptor)
        return _CommitKind.STREAM, partial(_write_stream, descriptor, data)
    try:
        status = path.stat()
    except FileNotFoundError:
        target = path.resolve()
        return _CommitKind.RENAME, partial(_write_temporary_file(target, data, cleanup).replace, target)
    if not status.st_mode & _WRITE_PERMISSIONS:
        raise OSError(errno.EACCES, "The file is read-only")
    if is_regular_file(name):
        return _stage_existing_file(path.resolve(), status, data, cleanup)
    # Not opened yet, because opening a FIFO blocks until it has a reader.
    if not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    return _CommitKind.STREAM, partial(_write_stream, path, data)


def _stage_existing_file(path: Path, status: os.stat_result, data: bytes, cleanup: ExitStack) -> _Commit:
    # A rename ignores the file's permissions, so they are tested by opening it.
    os.close(os.open(path, os.O_WRONLY))
    try:
        temporary_path = _write_temporary_file(path, data, cleanup)
    except PermissionError:
        # The file is writable, but its directory is not.
        return _CommitKind.IN_PLACE, partial(_overwrite_file, path, data)
    temporary_status = temporary_path.stat()
    if status.st_nlink == 1 and (status.st_uid, status.st_gid) == (temporary_status.st_uid, temporary_status.st_gid):
        return _CommitKind.RENAME, partial(temporary_path.replace, path)

    def commit_in_place() -> None:
        # Until now, the temporary file has reserved the disk space.
        temporary_path.unlink()
        _overwrite_file(path, data)

    return _CommitKind.IN_PLACE, commit_in_place


def _write_temporary_file(path: Path, data: bytes, cleanup: ExitStack) -> Path:
    """Write `data` to a new sibling of the resolved `path`, with that file's mode and extended attributes."""
    temporary_path = path.with_name(f".spvls-{os.urandom(6).hex()}.tmp")
    with temporary_path.open("xb") as stream:
        cleanup.callback(temporary_path.unlink, missing_ok=True)
        if path.exists():
            shutil.copystat(path, temporary_path)
            os.utime(temporary_path)
        _write_durably(stream, data)
    return temporary_path


def _overwrite_file(path: Path, data: bytes) -> None:
    old_size = path.stat().st_size
    try:
        # Growing can fail on a full disk, so it is done first, while it can still be undone.
        _write_stream(path, data[old_size:])
    except OSError:
        os.truncate(path, old_size)
        raise
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags & ~os.O_TRUNC)) as stream:
        stream.truncate(len(data))
        _write_durably(stream, data[:old_size])


def _write_durably(stream: BufferedWriter, data: bytes) -> None:
    stream.write(data)
    stream.flush()
    os.fsync(stream.fileno())


def _write_stream(file: Path | int, data: bytes) -> None:
    """Append to a path, or write at a descriptor's current offset."""
    with file.open("ab") if isinstance(file, Path) else os.fdopen(file, "wb", closefd=False) as stream:
        stream.write(data)
