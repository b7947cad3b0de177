"""The host formats, and the choice of one for a file."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from ..support.discovery import import_submodules
from ..support.limits import find_input_error
from ..syntax.buffer import split_lines
from .regions import Region

SIGNATURE_LINE_COUNT = 10
_MAX_SIGNATURE_LENGTH = 2000

type Scanner = Callable[[str, int], Iterator[Region]]
"""Yields the regions of a text in order. It starts at offset 0, or at the `restart_offset` of one of its regions."""


class HostFormat(NamedTuple):
    title: str
    iter_regions: Scanner
    suffixes: tuple[str, ...] = ()
    language_ids: tuple[str, ...] = ()
    """The names that editors have for the format."""
    signature: str | None = None
    """A regular expression for the start of a file, which identifies the format if the file's name does not."""
    is_checked_by_default: bool = False
    """Whether a directory walk includes the files that have one of `suffixes`."""
    is_host: bool = True
    """False for assembly itself."""
    has_negative_tests: bool = False
    """Whether its modules are often invalid on purpose."""


_formats: list[HostFormat] = []


def register_format(host_format: HostFormat) -> None:
    _formats.append(host_format)


@cache
def _load_formats() -> list[HostFormat]:
    import_submodules(f"{__package__}.formats")
    return _formats


def list_default_suffixes() -> tuple[str, ...]:
    """Return the suffixes of the text files that a directory walk includes."""
    return tuple(
        sorted(suffix for entry in _load_formats() if entry.is_checked_by_default for suffix in entry.suffixes)
    )


def find_format(name: str, text: str, language_id: str = "") -> HostFormat:
    """Return the format of the file `name`, which is assembly by default.

    Only the first `SIGNATURE_LINE_COUNT` lines of `text` matter.
    """
    formats = _load_formats()
    assembly = next(entry for entry in formats if not entry.is_host)
    head = "".join(split_lines(text[:_MAX_SIGNATURE_LENGTH])[:SIGNATURE_LINE_COUNT])
    if find_input_error(0, head[:4]):
        # The analysis of assembly reports the error.
        return assembly
    hosts = [entry for entry in formats if entry.is_host]
    candidates = (
        *(entry for entry in hosts if name.lower().endswith(entry.suffixes)),
        *(entry for entry in hosts if language_id in entry.language_ids),
        *(entry for entry in hosts if entry.signature and re.match(entry.signature, head)),
    )
    return next(iter(candidates), assembly)
