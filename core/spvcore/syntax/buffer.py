"""The lines of a document, each with an order key.

An *order key* is an integer that increases with the line number, but normally survives the insertion and deletion of
other lines, so an edit does not renumber the rest of the document.
"""

import io
from bisect import bisect_right
from typing import Literal, NamedTuple

from ..support.diagnostics import Position

Encoding = Literal["utf-8", "utf-16", "utf-32"]

# The instructions that start on a line use the order keys after the line's own, so lines need this gap.
_MIN_GAP = 1 << 26
_RELABEL_GAP = 1 << 32
_APPEND_GAP = 1 << 42

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Splice(NamedTuple):
    """The result of an edit: `lines[start:old_stop]` was replaced by `lines[start:stop]`."""

    start: int
    old_stop: int
    stop: int


def split_lines(text: str) -> list[str]:
    """Split `text` at LF, CRLF and CR only, as LSP does. Each line but the last keeps its terminator."""
    lines = text.splitlines(keepends=True)
    expected_count = text.count("\n") + (0 if text.endswith("\n") else 1)
    if len(lines) != expected_count or "\r" in text:
        # splitlines also splits at form feeds and other separators. StringIO does not, but is three times slower.
        lines = io.StringIO(text, newline="").readlines()
    return lines if lines and not lines[-1].endswith(("\n", "\r")) else [*lines, ""]


def count_code_units(text: str, encoding: Encoding) -> int:
    codec, size = _CODECS[encoding]
    return len(text.encode(codec, "surrogatepass")) // size


class TextBuffer:
    def __init__(self) -> None:
        self.lines = [""]
        self.order_keys = [0]
        self.size = 0
        """The length of the text in code points."""

    @property
    def text(self) -> str:
        return "".join(self.lines)

    @property
    def end(self) -> Position:
        return Position(len(self.lines) - 1, len(self.lines[-1]))

    def get_line_number(self, order_key: int) -> int:
        return bisect_right(self.order_keys, order_key) - 1

    def encode_position(self, position: Position, encoding: Encoding) -> Position:
        """Convert the column of `position` from code points to the code units of `encoding`."""
        line = self.lines[position.line]
        if line.isascii():
            return position
        return Position(position.line, count_code_units(line[: position.character], encoding))

    def decode_position(self, position: Position, encoding: Encoding) -> Position:
        """Convert the column of `position` from code units to code points, clamped to its line and the text."""
        if position.line >= len(self.lines):
            return self.end
        line = self.lines[position.line].rstrip("\r\n")
        if line.isascii():
            return Position(position.line, min(position.character, len(line)))
        columns = range(len(line) + 1)
        stop = bisect_right(columns, position.character, key=lambda column: count_code_units(line[:column], encoding))
        return Position(position.line, stop - 1)

    def replace_range(self, start: Position, end: Position, text: str) -> Splice:
        """Replace the range from `start` to `end` with `text`, and return the lines whose text or order key changed."""
        lines = self.lines
        first, stop = start.line, end.line + 1
        text = lines[first][: start.character] + text + lines[end.line][end.character :]
        if first and text.startswith("\n") and lines[first - 1].endswith("\r"):
            first -= 1
            text = lines[first] + text
        new_lines = split_lines(text)
        if stop < len(lines):
            new_lines.pop()

        # An editor may send the whole text for a small change. One line always stays in the splice, to keep its key.
        max_common_count = min(len(new_lines), stop - first) - 1
        suffix_length = 0
        while suffix_length < max_common_count and new_lines[-1 - suffix_length] == lines[stop - 1 - suffix_length]:
            suffix_length += 1
        max_prefix_length = max_common_count - suffix_length
        prefix_length = 0
        while prefix_length < max_prefix_length and new_lines[prefix_length] == lines[first + prefix_length]:
            prefix_length += 1
        first += prefix_length
        stop -= suffix_length
        new_lines = new_lines[prefix_length : len(new_lines) - suffix_length]

        self.size += sum(map(len, new_lines)) - sum(map(len, lines[first:stop]))
        lines[first:stop] = new_lines
        added_count = len(new_lines) - (stop - first)
        if added_count <= 0:
            del self.order_keys[stop + added_count : stop]
            return Splice(first, stop, stop + added_count)
        low, high = self._insert_order_keys(stop, added_count)
        return Splice(min(first, low), high, high + added_count)

    def _insert_order_keys(self, index: int, count: int) -> tuple[int, int]:
        """Insert `count` order keys at `index`, and return the range of old lines relabeled to make room for them."""
        keys = self.order_keys
        low = high = index
        min_gap = _MIN_GAP
        while True:
            total = high - low + count
            gap = _APPEND_GAP if high == len(keys) else (keys[high] - keys[low - 1]) // (total + 1)
            if gap >= min_gap:
                break
            growth = max(4, high - low)
            low = max(1, low - growth)
            high = min(len(keys), high + growth)
            min_gap = _RELABEL_GAP
        keys[low:high] = range(keys[low - 1] + gap, keys[low - 1] + gap * (total + 1), gap)
        return low, high
