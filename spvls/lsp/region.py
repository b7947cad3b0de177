"""What a handler sees of an open document. Every position that enters or leaves an `ide.Document` is mapped here."""

from lsprotocol import types

from spvcore import Diagnostic, Position, ide

from .document import OpenDocument, parse_position, parse_range, serialize_position, serialize_range
from .protocol import Json


class OpenRegion:
    """One module or fragment of `document`. An edit of the document invalidates it."""

    def __init__(self, document: OpenDocument, source: ide.RegionDocument) -> None:
        self.document = document
        self.client = document.client
        self.source = source
        self._positions = source.positions

    @property
    def content(self) -> ide.Document:
        return self.source.content

    @property
    def command_location(self) -> list[int]:
        """The last argument of a command that applies to this module: one of its lines, unless it is the only one."""
        return [] if self.document.host.is_plain else [self.serialize_line(0)]

    def parse_line(self, line: int) -> int:
        return self._positions.map_to_region(Position(line, 0)).line

    def parse_position(self, position: types.Position) -> Position:
        return self._positions.map_to_region(parse_position(position))

    def parse_range(self, span: types.Range) -> ide.Range:
        return self._positions.map_range_to_region(parse_range(span))

    def map_diagnostic(self, diagnostic: Diagnostic) -> Diagnostic:
        return self.source.map_diagnostic(diagnostic)

    def serialize_line(self, line: int) -> int:
        return self._positions.origin.line + line

    def serialize_position(self, position: Position) -> Json:
        return serialize_position(self._positions.map_to_host(position))

    def serialize_range(self, span: ide.Range) -> Json:
        return serialize_range(self._positions.map_range_to_host(span) if self._positions.origin != (0, 0) else span)

    def serialize_location(self, span: ide.Range) -> Json:
        return {"uri": self.document.uri, "range": self.serialize_range(span)}

    def serialize_edit(self, edit: ide.TextEdit) -> Json:
        return {"range": self.serialize_range(edit.range), "newText": edit.text}
