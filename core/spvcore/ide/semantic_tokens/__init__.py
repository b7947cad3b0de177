"""Semantic tokens for a range, for the whole document, or as a delta between two results.

A token is five integers: line delta, column delta, length, type and modifier bits. Results consist of segments, which
stay equal across edits that do not affect them.
"""

from array import array
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from ...embedding.regions import PositionMap
from ...model import Changes, Module
from ...support.diagnostics import Position, Range
from ..document import Document, Stream
from .chunks import ChunkCache
from .styles import IdStyleCache, iter_styled_tokens

_LINES_PER_SEGMENT = 50


class _EncodedTokens:
    """The tokens of some lines, relative to the first of the lines. Compared by identity."""

    def __init__(self, document: Document, id_styles: IdStyleCache, lines: range) -> None:
        buffer = document.module.source.buffer
        self.data = array("I")
        last_line = lines.start
        last_column = 0
        for (text, line, column), (type, modifiers) in iter_styled_tokens(document.module, lines, id_styles):
            if line in lines and text:
                end = column + len(text)
                if not buffer.lines[line].isascii():
                    column = document.encode_position(Position(line, column)).character
                    end = document.encode_position(Position(line, end)).character
                column_delta = column - last_column if line == last_line else column
                self.data.extend((line - last_line, column_delta, end - column, type, modifiers))
                last_line, last_column = line, column
        self.last_line_offset = last_line - lines.start
        self.last_column = last_column


class TokenSegment(NamedTuple):
    tokens: _EncodedTokens
    line_delta: int
    """From the line of the previous segment's last token to the line that `tokens` is relative to."""
    column_delta: int
    """Corrects the first token's column, on a line where a region of a host file starts."""

    def to_integers(self) -> list[int]:
        integers = self.tokens.data.tolist()
        integers[0] += self.line_delta
        integers[1] += self.column_delta
        return integers


class TokenEdit(NamedTuple):
    """Replaces `delete_count` integers at offset `start` of the old result."""

    start: int
    delete_count: int
    data: list[int]


class _TokenCache:
    def __init__(self, module: Module) -> None:
        self.chunks = ChunkCache[_EncodedTokens](module)
        self.id_styles = IdStyleCache()
        module.listeners.append(self._apply_changes)

    def _apply_changes(self, changes: Changes) -> None:
        self.chunks.invalidate_instructions(self.id_styles.evict_changed_styles(changes))


type _Chunks = Iterable[tuple[int, _EncodedTokens]]
"""Each with the line of its document that it is relative to."""


def iter_range_tokens(spans: Iterable[tuple[Document, Range]]) -> Stream[TokenSegment]:
    """Return the tokens of a range of each of the documents in one file."""
    return _iter_segments((document, _iter_range_chunks(document, span)) for document, span in spans)


def iter_document_tokens(documents: Iterable[Document]) -> Stream[TokenSegment]:
    """Return the tokens of all the documents in one file."""
    return _iter_segments((document, _iter_cached_chunks(document)) for document in documents)


def _iter_range_chunks(document: Document, span: Range) -> _Chunks:
    lines = document.decode_lines(span)
    parts = (range(start, min(start + _LINES_PER_SEGMENT, lines.stop)) for start in lines[::_LINES_PER_SEGMENT])
    return ((part.start, _EncodedTokens(document, IdStyleCache(), part)) for part in parts)


def _iter_cached_chunks(document: Document) -> _Chunks:
    cache = document.get_cache(_TokenCache)
    encode_lines = partial(_EncodedTokens, document, cache.id_styles)
    return cache.chunks.iter_contents(encode_lines, lambda old, new: old.data == new.data)


def diff_tokens(old: Sequence[TokenSegment], new: Sequence[TokenSegment]) -> list[TokenEdit]:
    """Return an edit for each run of segments that differ between two results of `iter_document_tokens`."""
    offsets = [0, *accumulate(len(segment.tokens.data) for segment in old)]
    old_indexes = {segment: index for index, segment in enumerate(old)}
    # Chunks are never reordered, so both indexes increase.
    common = [(old_indexes[segment], index) for index, segment in enumerate(new) if segment in old_indexes]
    edits = []
    for (old_previous, new_previous), (old_stop, new_stop) in pairwise([(-1, -1), *common, (len(old), len(new))]):
        inserted = new[new_previous + 1 : new_stop]
        if inserted or old_previous + 1 < old_stop:
            start = offsets[old_previous + 1]
            data = [*chain.from_iterable(segment.to_integers() for segment in inserted)]
            edits.append(TokenEdit(start, offsets[old_stop] - start, data))
    return edits


def _iter_segments(documents: Iterable[tuple[Document, _Chunks]]) -> Stream[TokenSegment]:
    last = Position(0, 0)
    for document, chunks in documents:
        positions = PositionMap(document.get_origin())
        for start_line, tokens in chunks:
            if not tokens.data:
                yield None
                continue
            line_offset, column = tokens.data[:2]
            first = positions.map_to_host(Position(start_line + line_offset, column))
            column_delta = first.character - (last.character if first.line == last.line else 0)
            yield TokenSegment(tokens, first.line - last.line - line_offset, column_delta - column)
            last = positions.map_to_host(Position(start_line + tokens.last_line_offset, tokens.last_column))
