"""The edits that turn one WGSL preview into the next, so that a client is sent only what changed."""

from collections.abc import Iterator, Sequence
from itertools import compress, count, pairwise
from operator import ne
from typing import NamedTuple

from ..support.cancellation import CancellationCheck
from ..support.steps import run_steps
from .document import Document
lazy from ..comparison.alignment import align_sequences


class WgslSnapshot(NamedTuple):
    """The WGSL of one version of a module. Line numbers are those of the module's file."""

    code: str = ""
    source_map: Sequence[list[int]] = ()
    source_lines: Sequence[str] = ()
    source_stop: int = 0
    """The line after the last of `source_lines`."""


class LineShift(NamedTuple):
    """Adds `offset` to each number in the source map that is at least `start`."""

    start: int
    offset: int


class WgslEdit(NamedTuple):
    """Replaces `delete_count` lines of WGSL from `start`, and their rows of the source map."""

    start: int
    delete_count: int
    lines: list[str]
    source_map: Sequence[list[int]]


class WgslDelta(NamedTuple):
    shift: LineShift
    """It is applied first. Without it, an inserted line would change every later row of the source map."""
    edits: list[WgslEdit]
    """From the last to the first, so that they can be applied in turn."""


def take_wgsl_snapshot(document: Document, is_cancelled: CancellationCheck) -> WgslSnapshot:
    """Translate as much as possible, even of an invalid module. Raises Cancelled."""
    code, source_map = document.analysis.run_pending_updates().translator.generate_text(is_cancelled)
    lines, first_line = document.module.source.buffer.lines, document.get_origin().line
    return WgslSnapshot(code, shift_source_map(source_map, LineShift(0, first_line)), [*lines], first_line + len(lines))


def shift_source_map(source_map: Sequence[list[int]], shift: LineShift) -> Sequence[list[int]]:
    start, offset = shift
    return [[line + offset if line >= start else line for line in row] for row in source_map] if offset else source_map


def diff_wgsl_snapshots(old: WgslSnapshot, new: WgslSnapshot) -> WgslDelta:
    """The shift is only a guess, from the source text. The edits correct each row for which it is wrong."""
    shift = LineShift(0, 0)
    if old.source_lines and (offset := new.source_stop - old.source_stop):
        unchanged_count = _count_common_prefix(old.source_lines[::-1], new.source_lines[::-1])
        shift = LineShift(old.source_stop - unchanged_count, offset)
    old_rows = shift_source_map(old.source_map, shift)
    if (old.code, old_rows) == (new.code, new.source_map):
        return WgslDelta(shift, [])
    old_lines, new_lines = old.code.split("\n")[:-1], new.code.split("\n")[:-1]
    edits = [
        WgslEdit(deleted.start, len(deleted), new_lines[inserted], new.source_map[inserted])
        for deleted, inserted in _find_changed_ranges(old_lines, old_rows, new_lines, new.source_map)
    ]
    return WgslDelta(shift, edits[::-1])


def _find_changed_ranges(
    old_lines: Sequence[str], old_rows: Sequence[list[int]], new_lines: Sequence[str], new_rows: Sequence[list[int]]
) -> Iterator[tuple[range, slice]]:
    # Aligning is far slower than comparing, so the common prefix and suffix are left out of it.
    columns = (old_lines, new_lines), (old_rows, new_rows)
    start = min(_count_common_prefix(old, new) for old, new in columns)
    suffix_length = min(_count_common_prefix(old[start:][::-1], new[start:][::-1]) for old, new in columns)
    old_keys, new_keys = (
        [(lines[index], *rows[index]) for index in range(start, len(lines) - suffix_length)]
        for lines, rows in zip(*columns, strict=True)
    )
    bounds = [(-1, -1), *run_steps(align_sequences(old_keys, new_keys)), (len(old_keys), len(new_keys))]
    for (old_before, new_before), (old_after, new_after) in pairwise(bounds):
        if old_after - old_before > 1 or new_after - new_before > 1:
            yield range(start + old_before + 1, start + old_after), slice(start + new_before + 1, start + new_after)


def _count_common_prefix(first: Sequence[object], second: Sequence[object]) -> int:
    return next(compress(count(), map(ne, first, second, strict=False)), min(len(first), len(second)))
