"""Builds a Source Map v3 (ECMA-426) from the WGSL to the high-level source, or else to the assembly."""

import string
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..model import Module
from ..model.line_info import LineTable, SourceFile
from .translation import Translation

_BASE64_DIGITS = f"{string.ascii_uppercase}{string.ascii_lowercase}{string.digits}+/"
_MAX_MISSING_LINE_COUNT = 100_000
"""Beyond this, the lines that a `#line` directive skips are not padded, and the file's content is omitted."""


class _Origin(NamedTuple):
    file: str
    line: int
    column: int


def build_source_map(module: Module, translation: Translation, assembly_name: str) -> dict[str, Any]:
    """Return the map, ready for JSON. Its source is `assembly_name` if no line of WGSL has line information."""
    origins, contents = _map_to_source(module, translation)
    if not contents:
        # The last instruction of a statement is the one that consumes the others.
        origins = [_Origin(assembly_name, lines[-1], 0) if lines else None for lines in translation.source_map]
        contents = {assembly_name: module.source.buffer.text}
    file_indexes = {name: index for index, name in enumerate(contents)}
    return {
        "version": 3,
        "sources": list(contents),
        "sourcesContent": list(contents.values()),
        "names": [],
        "mappings": ";".join(_iter_segments(origins, file_indexes)),
    }


def _map_to_source(module: Module, translation: Translation) -> tuple[list[_Origin | None], dict[str, str | None]]:
    """Return the origin of each line of WGSL, and the content of each file among the origins."""
    table = LineTable(module)
    origins: list[_Origin | None] = []
    contents: dict[str, str | None] = {}
    for lines in translation.source_map if table.has_markers else ():
        instructions = (module.instructions[module.source.get_index_at_line(line)] for line in reversed(lines))
        inst = next(filter(table.find_file, instructions), None)
        if inst and (location := table.find_location(inst)) and (file := table.find_file(inst)):
            if contents.get(file.name) is None:
                contents[file.name] = _join_lines(file)
            origins.append(_Origin(location.file, location.line, location.character))
        else:
            origins.append(None)
    return origins, contents


def _join_lines(file: SourceFile) -> str | None:
    line_count = max(file.lines, default=-1) + 1
    if not 0 < line_count <= len(file.lines) + _MAX_MISSING_LINE_COUNT:
        return None
    return "\n".join(file.lines.get(index, "") for index in range(line_count))


def _iter_segments(origins: list[_Origin | None], file_indexes: dict[str, int]) -> Iterator[str]:
    """Yield one segment for each line. It starts at column 0, and its other fields are relative to the last segment."""
    previous = (0, 0, 0, 0)
    for origin in origins:
        if origin is None:
            yield ""
            continue
        fields = (0, file_indexes[origin.file], origin.line, origin.column)
        yield "".join(_encode_vlq(new - old) for new, old in zip(fields, previous, strict=True))
        previous = fields


def _encode_vlq(value: int) -> str:
    """The lowest bit is the sign. Each digit holds five bits, lowest first, and bit 5 says that another follows."""
    bits = abs(value) << 1 | (value < 0)
    digits = ""
    while bits > 31:
        digits += _BASE64_DIGITS[32 | bits & 31]
        bits >>= 5
    return digits + _BASE64_DIGITS[bits]
