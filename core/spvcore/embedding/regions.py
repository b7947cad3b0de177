"""A region of a host text, and the mapping between its positions and the host's."""

import re
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from ..config.environments import Environment
from ..config.options import Options
from ..support.diagnostics import Code, Diagnostic, Position, Range, RelatedInformation
from ..syntax.buffer import Encoding, count_code_units


class RegionKind(Enum):
    MODULE = auto()
    FRAGMENT = auto()
    """Assembly that is not a whole module: a piece of a concatenation, a template or an excerpt."""
    BINARY = auto()
    """The words or bytes of a binary module, as numbers."""
    ERROR = auto()
    """Host text that is only the location of `Region.error`."""


class Region(NamedTuple):
    """`start` and `stop` are offsets into the host text."""

    start: int
    stop: int
    kind: RegionKind
    options: Options = Options()
    """The host's settings for this region. The region's own settings comments take precedence."""
    assembler_target: Environment | None = None
    """The environment that the host assembles for, which sets the version despite any `; Version:` header."""
    error: tuple[Code, str] | None = None
    has_hash_comments: bool = False
    """Whether the host removes the lines that begin with `#`."""
    restart_offset: int | None = None
    """An offset before the region from which a scan finds the same regions as a scan of the whole text.

    A later region whose `restart_offset` is after `stop` then depends only on the text from `stop` on.
    """

    def get_text(self, host_text: str) -> str:
        text = host_text[self.start : self.stop]
        return re.sub(r"(?m)^([ \t]*)#", r"\1;", text) if self.has_hash_comments else text

    def shift_offsets(self, delta: int) -> Region:
        restart_offset = None if self.restart_offset is None else self.restart_offset + delta
        return self._replace(start=self.start + delta, stop=self.stop + delta, restart_offset=restart_offset)


class PositionMap(NamedTuple):
    """Converts positions between a region and its host. Only the region's first line has a column offset."""

    origin: Position = Position(0, 0)
    """The host position at which the region starts."""

    def map_to_host(self, position: Position) -> Position:
        line, character = position
        return Position(line + self.origin.line, character if line else character + self.origin.character)

    def map_to_region(self, position: Position) -> Position:
        """A position before the region becomes its start."""
        line, character = max(position, self.origin)
        line -= self.origin.line
        return Position(line, character if line else character - self.origin.character)

    def map_range_to_host(self, span: Range) -> Range:
        return Range(self.map_to_host(span.start), self.map_to_host(span.end))

    def map_range_to_region(self, span: Range) -> Range:
        return Range(self.map_to_region(span.start), self.map_to_region(span.end))


def map_diagnostic(diagnostic: Diagnostic, map_range: Callable[[Range], Range]) -> Diagnostic:
    related = tuple(RelatedInformation(map_range(span), message) for span, message in diagnostic.related)
    return diagnostic._replace(range=map_range(diagnostic.range), related=related)


def count_line_breaks(text: str, start: int, stop: int) -> int:
    return text.count("\n", start, stop) + text.count("\r", start, stop) - text.count("\r\n", start, stop)


def compute_column(text: str, offset: int, encoding: Encoding) -> int:
    line_start = text.rfind("\n", 0, offset) + 1
    line_start = text.rfind("\r", line_start, offset) + 1 or line_start
    return count_code_units(text[line_start:offset], encoding)


def compute_position(text: str, offset: int, encoding: Encoding) -> Position:
    return Position(count_line_breaks(text, 0, offset), compute_column(text, offset, encoding))
