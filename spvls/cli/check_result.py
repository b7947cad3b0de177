"""The result of checking one file, which a worker process returns to its parent."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from spvcore import Diagnostic
from spvcore.support.diagnostics import Range

from .terminal import StyledText


class Target(NamedTuple):
    """The rules that a module was checked against."""

    name: str
    version: str = ""
    """The module's SPIR-V version."""


class CheckResult(NamedTuple):
    path: str
    diagnostics: Sequence[Diagnostic] = ()
    rendered_diagnostics: Sequence[StyledText] = ()
    """Empty unless the output format is text or concise."""
    targets: frozenset[Target] = frozenset()
    is_skipped: bool = False
    """Whether it is a host file with no SPIR-V."""
    failure: str | None = None
    """Why the file could not be checked."""
    is_binary: bool = False
    """Whether the diagnostics' ranges refer to the file's disassembly."""
    byte_ranges: Mapping[Range, range] = frozendict()
    """In a binary, the bytes of the instruction at each range of the diagnostics."""
    spec_ids: set[int] | None = None
    """None if the module could not be read."""

    @property
    def has_errors(self) -> bool:
        return any(diagnostic.severity == "error" for diagnostic in self.diagnostics)
