"""The entries of a completion list."""

from enum import Enum, auto
from typing import NamedTuple


class CompletionKind(Enum):
    OPCODE = auto()
    ENUMERANT = auto()
    FUNCTION = auto()
    MODULE = auto()
    """An extension, an extended instruction set, or the id that imports one."""
    REFERENCE = auto()
    """A label, or an id that is not yet defined."""
    CONSTANT = auto()
    VARIABLE = auto()
    STRUCT = auto()
    TYPE = auto()
    VALUE = auto()
    SKELETON = auto()
    """A whole module."""


class CompletionCandidate(NamedTuple):
    label: str
    kind: CompletionKind
    sort_key: str
    detail: str = ""
    summary: str | None = None
    """Markdown."""
    snippet: str | None = None
    """The label with placeholders for its operands. It has only names from the grammar, so needs no escaping."""
    text: str | None = None
    """The plain text to insert, if it is not the label."""
