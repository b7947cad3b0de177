"""The comments with which a round-trip disassembly records what assembly text cannot express.

The *binary header* is a leading `; Binary:` comment. An *id comment*, `; id 4`, follows the definition of a named id,
and has no effect without a binary header.
"""

import re
from typing import NamedTuple

from .incremental.source import SourceIndex
from .nodes import Symbol

ID_COMMENT = re.compile(r";\s*id ([1-9]\d{0,9})\b(?=[^\"]*$)", re.A)

_BINARY_HEADER = re.compile(
    r"\s*;\s*Binary: (little|big)-endian, generator (0x[0-9a-f]{1,8}), bound (\d{1,10}), schema (\d{1,10})"
    r"(?:, largest id (\d{1,10}))?\s*$",
    re.A,
)
_RESULT = re.compile(r"\s*(%\S+)\s+=")
_MAX_WORD = 0xFFFFFFFF


class BinaryHeader(NamedTuple):
    is_big_endian: bool
    generator: int
    bound: int
    schema: int
    largest_id: int | None = None
    """Recorded only if `bound` is too small for it, so that saving keeps the invalid bound."""
    line: int = 0

    @property
    def first_free_id(self) -> int:
        return max(self.bound, (self.largest_id or 0) + 1)

    def grow_bound(self, largest_id: int) -> BinaryHeader:
        """Return the header for a module with `largest_id`. The bound changes only for a new id."""
        return (
            self
            if largest_id < self.first_free_id
            else self._replace(bound=min(largest_id + 1, _MAX_WORD), largest_id=None)
        )

    def format_comment(self) -> str:
        byte_order = "big" if self.is_big_endian else "little"
        excess = "" if self.largest_id is None else f", largest id {self.largest_id}"
        return (
            f"; Binary: {byte_order}-endian, generator {self.generator:#010x}, bound {self.bound}, "
            f"schema {self.schema}{excess}"
        )


def format_id_comment(number: int) -> str:
    return f"; id {number}"


def find_binary_header(source: SourceIndex) -> BinaryHeader | None:
    for line, text in enumerate(source.buffer.lines):
        if text.lstrip()[:1] not in ("", ";"):
            break
        if (match := _BINARY_HEADER.match(text)) and max(int(match[3]), int(match[4])) <= _MAX_WORD:
            largest_id = int(match[5]) if match[5] else None
            return BinaryHeader(match[1] == "big", int(match[2], 16), int(match[3]), int(match[4]), largest_id, line)
    return None


def read_id_comments(source: SourceIndex) -> dict[Symbol, int]:
    """Return the number in each id comment. If a number is repeated, as in a copied line, the first comment has it."""
    symbols: dict[int, Symbol] = {}
    for order_key, text in zip(source.buffer.order_keys, source.buffer.lines, strict=True):
        if ";" in text and (comment := ID_COMMENT.search(text)) and (result := _RESULT.match(text)):
            symbol = source.symbols.get(result[1])
            # The order key excludes redefinitions, and lines inside a multiline string.
            if symbol and symbol.definition and symbol.definition.order_key == order_key:
                symbols.setdefault(int(comment[1]), symbol)
    return {symbol: number for number, symbol in symbols.items() if number <= _MAX_WORD}
