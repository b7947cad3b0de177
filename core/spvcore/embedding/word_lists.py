"""Reads a binary module that is written as numbers: a C array's elements, or a hex dump."""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ..binary.header import MAGIC, Header
from ..support.diagnostics import Range
from ..syntax.buffer import Encoding
from .regions import compute_position

COMMENT = r"//[^\r\n]*+|/\*(?s:.*?)\*/"

_TOKEN = rf"{COMMENT}|#[^\r\n]*|([^\s,{{}}\[\];/]+)"
# The address column of xxd, `hexdump -C` or od, and then the data, up to any column of characters.
_DUMP_LINE = r"(?im)^[0-9a-f]{6,}+:?((?: {1,2}[0-9a-f]{2}(?!\S)){1,16}|(?: [0-9a-f]++(?!\S))*+)"
_WORD_SIZE = 4


class NumberError(Exception):
    """The token from offset `start` to `stop` is not a valid number."""

    def __init__(self, start: int, stop: int) -> None:
        self.start = start
        self.stop = stop


class _Token(NamedTuple):
    text: str
    offset: int


class WordList:
    def __init__(self, text: str) -> None:
        """The first number determines the radix, and whether numbers are words or bytes. Raises NumberError."""
        self._text = text
        self._tokens = [*_iter_tokens(text)]
        self._byte_offsets: list[int] = []
        first = self._tokens[0].text.lower() if self._tokens else ""
        is_c_syntax = first.startswith(("0x", str(MAGIC))) or first in ("3", "7")
        are_words = re.match(rf"(?:0?x)?0?{MAGIC:x}u?l*$|{MAGIC}", first) is not None
        data = bytearray()
        for token in self._tokens:
            self._byte_offsets.append(len(data))
            try:
                data += _parse_token(token.text, is_c_syntax, are_words)
            except ValueError, OverflowError:
                raise NumberError(token.offset, token.offset + len(token.text)) from None
        self.data = bytes(data)

    @cached_property
    def _instruction_offsets(self) -> list[int]:
        word_format = "<I" if self.data[0] == MAGIC & 0xFF else ">I"
        offsets = []
        offset = len(Header._fields) * _WORD_SIZE
        while offset + _WORD_SIZE <= len(self.data):
            offsets.append(offset)
            offset += (struct.unpack_from(word_format, self.data, offset)[0] >> 16 or 1) * _WORD_SIZE
        return offsets

    def get_instruction_range(self, index: int | None, encoding: Encoding) -> Range:
        """Return the range of the first word of instruction `index`, or of the magic number if `index` is None."""
        offsets = [] if index is None else self._instruction_offsets[index : index + 1]
        byte_offset = offsets[0] if offsets else 0
        first, last = (
            self._tokens[bisect_right(self._byte_offsets, offset) - 1] if self._tokens else _Token("", 0)
            for offset in (byte_offset, byte_offset + _WORD_SIZE - 1)
        )
        start, stop = first.offset, last.offset + len(last.text)
        return Range(compute_position(self._text, start, encoding), compute_position(self._text, stop, encoding))


def _iter_tokens(text: str) -> Iterator[_Token]:
    has_addresses = re.match(r"\s*0{6,}:? ", text)
    spans = [line.span(1) for line in re.finditer(_DUMP_LINE, text)] if has_addresses else [(0, len(text))]
    pattern = re.compile(_TOKEN)
    for span in spans:
        yield from (_Token(match[1], match.start()) for match in pattern.finditer(text, *span) if match[1])


def _parse_token(token: str, is_c_syntax: bool, is_word: bool) -> bytes:
    """Without `is_c_syntax`, a token is hexadecimal and, unless `is_word`, may have any number of bytes."""
    digits = token.rstrip("uUlL") if is_c_syntax else token.removeprefix("x")
    if not is_c_syntax and not is_word:
        return bytes.fromhex(digits)
    radix = 16 if not is_c_syntax or "x" in digits.lower() else 8 if digits.startswith("0") else 10
    return int(digits, radix).to_bytes(_WORD_SIZE if is_word else 1, "little")
