"""Diagnostics, their codes, and the exception that carries them."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

Severity = Literal["error", "warning", "hint"]

CODES: dict[str, Code] = {}


class Code:
    """A kind of diagnostic. Declare it beside the rule that reports it; docs/diagnostics.md is generated from these."""

    def __init__(self, name: str, description: str, severity: Severity = "error") -> None:
        if name in CODES:
            raise ValueError(f"the code {name} is declared twice")
        self.name = name
        self.description = description
        self.severity = severity
        CODES[name] = self

    def __repr__(self) -> str:
        return self.name


INTERNAL_ERROR = Code(
    "internal-error",
    "A rule or a translation raised an exception, so the results may be incomplete. "
    "This is a bug in spvls; please report it.",
)


class Position(NamedTuple):
    """A zero-based line and column."""

    line: int
    character: int


class Range(NamedTuple):
    start: Position
    end: Position

    def to_json(self) -> dict[str, Any]:
        return {"start": self.start._asdict(), "end": self.end._asdict()}


class RelatedInformation(NamedTuple):
    range: Range
    message: str


class FixHint(NamedTuple):
    """A change that would resolve a diagnostic, from which an editor builds a quick fix."""

    kind: Literal["replace", "capability", "extension", "version", "move", "interface", "declare", "flag"]
    value: str


class SourceLocation(NamedTuple):
    """A zero-based position in the GLSL, HLSL or other source that a module was compiled from."""

    file: str
    line: int
    character: int
    text: str
    """The line without its indentation, truncated. Empty if the module does not embed its source."""

    def __str__(self) -> str:
        return f"{self.file}:{self.line + 1}"


class Diagnostic(NamedTuple):
    code: str
    severity: Severity
    message: str
    range: Range
    related: tuple[RelatedInformation, ...] = ()
    fix_hints: tuple[FixHint, ...] = ()
    source_location: SourceLocation | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "severity": self.severity,
            "message": self.message,
            "range": self.range.to_json(),
            "related": [{"range": related.range.to_json(), "message": related.message} for related in self.related],
        } | ({"source_location": self.source_location._asdict()} if self.source_location else {})

    def __str__(self) -> str:
        line, character = self.range.start
        suffix = f" ({self.source_location})" if self.source_location else ""
        return f"{line + 1}:{character + 1}: {self.severity}[{self.code}]: {self.message}{suffix}"


class Error(Exception):
    """The input cannot be assembled, disassembled or translated; `diagnostics` gives the causes."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics: Sequence[Diagnostic] = list(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def make_file_error(code: Code, message: str) -> Error:
    """Return an error about the input as a whole, with an empty range at its start."""
    return Error([Diagnostic(code.name, code.severity, message, Range(Position(0, 0), Position(0, 0)))])
