"""Text edits that insert, move or delete whole instructions."""

import re
from typing import NamedTuple

from ...model import Instruction, Module
from ...support.diagnostics import Position, Range
from .ranges import find_own_line, get_token_range

_TRAILING_COMMENT = re.compile(r"[ \t]*(;[^\r\n]*)?(\r\n|\r|\n|\Z)")


class TextEdit(NamedTuple):
    range: Range
    text: str


def insert_text(position: Position, text: str) -> TextEdit:
    return TextEdit(Range(position, position), text)


def insert_lines(module: Module, position: Position, text: str) -> TextEdit:
    """Return an edit that inserts `text` at `position`, on lines of its own."""
    newline = get_newline(module)
    prefix = newline if position.character else ""
    suffix = "" if text.endswith(("\r", "\n")) else newline
    return insert_text(position, prefix + text + suffix)


def delete_instruction(module: Module, inst: Instruction) -> TextEdit:
    """Return an edit that deletes `inst` and keeps the comments in and after it."""
    if (line := find_own_line(module, inst)) is not None:
        _, semicolon, comment = module.source.buffer.lines[line].rstrip("\r\n").partition(";")
        return TextEdit(
            Range(Position(line, 0), Position(line + 1, 0)), semicolon and f";{comment}{get_newline(module)}"
        )
    span = get_full_range(module, inst)
    comments = module.source.get_logical_line(span.start.line).comments
    enclosed = (comment for comment in comments if span.start <= comment.range.start < span.end)
    return TextEdit(span, "".join(comment.text + get_newline(module) for comment in enclosed))


def get_newline(module: Module) -> str:
    """Return the line terminator of the first line, or LF if it has none."""
    first_line = module.source.buffer.lines[0]
    return first_line[len(first_line.rstrip("\r\n")) :] or "\n"


def get_full_range(module: Module, first: Instruction, last: Instruction | None = None) -> Range:
    """Return the range from `first` to `last`, extended to whole lines unless other instructions share them."""
    buffer = module.source.buffer
    start, end = get_token_range(module, first, last or first)
    if buffer.lines[start.line][: start.character].strip(" \t"):
        return Range(start, end)
    if _TRAILING_COMMENT.match(buffer.lines[end.line], end.character):
        end = min(Position(end.line + 1, 0), buffer.end)
    return Range(Position(start.line, 0), end)
