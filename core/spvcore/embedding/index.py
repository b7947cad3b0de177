"""Keeps the regions of a host text up to date under edits, by scanning only around each edit."""

from bisect import bisect_right
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from ..support.diagnostics import Position, Range
from ..syntax.buffer import Encoding, TextBuffer
from .regions import Region, compute_column, count_line_breaks
from .registry import HostFormat


@dataclass(eq=False, slots=True)
class IndexEntry:
    """A region and its location. The entry outlives an edit unless that replaces the region's start."""

    scanned_region: Region
    """As of its last scan. Edits above it have since added `offset_delta` to its offsets."""
    first_line: int
    offset_delta: int = 0

    @property
    def start(self) -> int:
        return self.scanned_region.start + self.offset_delta

    @property
    def region(self) -> Region:
        return self.scanned_region.shift_offsets(self.offset_delta)


class Rescan(NamedTuple):
    """The entries that an edit may have changed. The others have at most moved."""

    old_texts: dict[IndexEntry, str]
    """Those from before the edit, with their text."""
    entries: list[IndexEntry]
    """Those that replace them, which include the ones that survived."""
    start: int
    stop: int
    """With `start`, the replaced offsets."""


class RegionIndex:
    def __init__(self, host_format: HostFormat, text: str, encoding: Encoding) -> None:
        self.text = ""
        self.entries: list[IndexEntry] = []
        self._host_format = host_format
        self._encoding: Encoding = encoding
        self.buffer = TextBuffer()
        self.apply_edit(Range(Position(0, 0), Position(0, 0)), text)

    def get_origin(self, entry: IndexEntry) -> Position:
        return Position(entry.first_line, compute_column(self.text, entry.start, self._encoding))

    def find_entries(self, span: Range) -> list[IndexEntry]:
        """Return the entries that overlap `span`."""
        start, stop = (self._get_offset(self.buffer.decode_position(position, self._encoding)) for position in span)
        first, last = (bisect_right(self.entries, offset, key=attrgetter("start")) for offset in (start, stop))
        if first and self._has_offset(self.entries[first - 1].region, start):
            first -= 1
        return self.entries[first:last]

    def apply_edit(self, span: Range, new_text: str) -> Rescan:
        positions = sorted(self.buffer.decode_position(position, self._encoding) for position in span)
        start, stop = map(self._get_offset, positions)
        old_text, old_line_count = self.text, len(self.buffer.lines)
        self.text = old_text[:start] + new_text + old_text[stop:]
        self.buffer.replace_range(positions[0], positions[1], new_text)
        delta = len(self.text) - len(old_text)

        first, offset, line = self._find_restart(start)
        regions, last = self._scan(first, offset, start + len(new_text), delta)
        old_entries = self.entries[first:last]
        old_texts = {entry: entry.region.get_text(old_text) for entry in old_entries}
        survivors = {entry.start + delta: entry for entry in old_entries if entry.start >= stop}
        survivors |= {entry.start: entry for entry in old_entries if entry.start <= start}
        entries: list[IndexEntry] = []
        for region in regions:
            line += count_line_breaks(self.text, offset, region.start)
            offset = region.start
            entry = survivors.pop(region.start, None)
            # Text that is inserted at the start of a region makes it a candidate at two offsets.
            if entry is None or entry in entries[-2:]:
                entry = IndexEntry(region, line)
            entry.scanned_region, entry.first_line, entry.offset_delta = region, line, 0
            entries.append(entry)
        line_delta = len(self.buffer.lines) - old_line_count
        for entry in self.entries[last:]:
            entry.offset_delta += delta
            entry.first_line += line_delta
        self.entries[first:last] = entries
        return Rescan(old_texts, entries, start, stop)

    def _find_restart(self, edit_start: int) -> tuple[int, int, int]:
        """Return the index of the first entry to rescan, and the offset and line at which the scan starts."""
        index = bisect_right(self.entries, edit_start, key=attrgetter("start"))
        if not index or (offset := self.entries[index - 1].region.restart_offset) is None:
            return 0, 0, 0
        while index and self.entries[index - 1].start >= offset:
            index -= 1
        entry = self.entries[index]
        return index, offset, entry.first_line - count_line_breaks(self.text, offset, entry.start)

    def _scan(self, index: int, offset: int, edit_stop: int, delta: int) -> tuple[list[Region], int]:
        """Scan from `offset` until the old entries are valid again. Return the regions and the first valid index."""
        regions = []
        entries = self.entries
        for region in self._host_format.iter_regions(self.text, offset):
            regions.append(region)
            if region.restart_offset is None or region.stop <= edit_stop:
                continue
            old_stop = region.stop - delta
            while index < len(entries) and entries[index].region.stop < old_stop:
                index += 1
            old = [entry.region for entry in entries[index : index + 2]]
            is_same = old and (old[0].stop, old[0].kind) == (old_stop, region.kind)
            if is_same and all((later.restart_offset or 0) > old_stop for later in old[1:]):
                return regions, index + 1
        return regions, len(entries)

    def _get_offset(self, position: Position) -> int:
        """`position` is in code points. This counts from the nearest region above it."""
        line = offset = 0
        if index := bisect_right(self.entries, position.line, key=attrgetter("first_line")):
            entry = self.entries[index - 1]
            line, offset = entry.first_line, entry.start - compute_column(self.text, entry.start, "utf-32")
        return offset + sum(map(len, self.buffer.lines[line : position.line])) + position.character

    def _has_offset(self, region: Region, offset: int) -> bool:
        """A cursor at the end of `region` is in it, unless that is the start of a line of the host."""
        if offset != region.stop:
            return offset < region.stop
        return offset == len(self.text) or self.text[offset - 1] != "\n"
