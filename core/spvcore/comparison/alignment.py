"""Aligns two sequences in about linear time. difflib is quadratic on repetitive input.

A range of moderate size gets an exact longest common subsequence. A larger one is first split at *anchors*, which are
pairs that are taken on trust.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import count, pairwise, takewhile

from ..support.steps import BATCH_SIZE, Steps, map_in_steps

type Pair = tuple[int, int]
"""An index into the old sequence, and one into the new."""

_MAX_EXACT_LENGTH = 4096
_ANCHOR_LENGTHS = [12, 3, 1]


def align_sequences(old: Sequence[Hashable], new: Sequence[Hashable]) -> Steps[list[Pair]]:
    """Return the indexes of a long common subsequence, in order."""
    if len(old) * len(new) > _MAX_EXACT_LENGTH**2:
        # Each element is hashed many times, which is fastest for an integer.
        numbers = defaultdict[Hashable, int](count().__next__)
        old = yield from map_in_steps(numbers.__getitem__, old)
        new = yield from map_in_steps(numbers.__getitem__, new)
    pairs: list[Pair] = []
    gaps = [(range(len(old)), range(len(new)), _ANCHOR_LENGTHS)]
    while gaps:
        old_range, new_range, lengths = gaps.pop()
        anchors = _find_common_end(old, new, old_range, new_range)
        if not anchors and len(old_range) * len(new_range) <= _MAX_EXACT_LENGTH**2:
            pairs += _find_common_subsequence(old, new, old_range, new_range)
        elif not anchors and not lengths:
            pairs += yield from _align_by_windows(old, new, old_range, new_range)
        else:
            if not anchors:
                anchors = yield from _find_unique_runs(old, new, old_range, new_range, lengths[0])
                lengths = lengths[1:]
            pairs += anchors
            gaps += ((*gap, lengths) for gap in iter_gaps(anchors, old_range, new_range))
        if len(old_range) + len(new_range) > BATCH_SIZE:
            yield
    return sorted(pairs)


def iter_gaps(pairs: Sequence[Pair], old_range: range, new_range: range) -> Iterator[tuple[range, range]]:
    """Yield the ranges between `pairs` in which both sequences have elements."""
    bounds = [(old_range.start - 1, new_range.start - 1), *pairs, (old_range.stop, new_range.stop)]
    for (old_before, new_before), (old_after, new_after) in pairwise(bounds):
        if old_after - old_before > 1 and new_after - new_before > 1:
            yield range(old_before + 1, old_after), range(new_before + 1, new_after)


def _find_common_end(
    old: Sequence[Hashable], new: Sequence[Hashable], old_range: range, new_range: range
) -> list[Pair]:
    for ranges in ((old_range, new_range), (old_range[::-1], new_range[::-1])):
        if common_end := [*takewhile(lambda pair: old[pair[0]] == new[pair[1]], zip(*ranges, strict=False))]:
            return sorted(common_end)
    return []


def _find_common_subsequence(
    old: Sequence[Hashable], new: Sequence[Hashable], old_range: range, new_range: range
) -> list[Pair]:
    """The bit-parallel algorithm: a row of the usual table is one integer, with a 0 bit where the length increases.

    The table is of suffixes, so that the traceback runs forwards and pairs each element as early as it can.
    """
    masks: defaultdict[Hashable, int] = defaultdict(int)
    for bit, index in enumerate(reversed(new_range)):
        masks[new[index]] |= 1 << bit
    row = all_bits = (1 << len(new_range)) - 1
    rows = []
    for index in reversed(old_range):
        if matches := row & masks.get(old[index], 0):
            row = ((row + matches) | (row - matches)) & all_bits
        rows.append(row)
    pairs = []
    old_index, new_index = old_range.start, new_range.start
    while old_index < old_range.stop and new_index < new_range.stop:
        if old[old_index] == new[new_index]:
            pairs.append((old_index, new_index))
            old_index, new_index = old_index + 1, new_index + 1
        elif rows[old_range.stop - 1 - old_index] >> (new_range.stop - 1 - new_index) & 1:
            new_index += 1
        else:
            old_index += 1
    return pairs


def _find_unique_runs(
    old: Sequence[Hashable], new: Sequence[Hashable], old_range: range, new_range: range, length: int
) -> Steps[list[Pair]]:
    """Return anchors at the middles of the runs of `length` elements that occur exactly once in each range."""
    old_starts = yield from _index_runs(old, old_range, length)
    new_starts = yield from _index_runs(new, new_range, length)
    starts = ((start, new_starts.get(run)) for run, start in old_starts.items() if start is not None)
    middle = length // 2
    return _find_increasing_pairs([(start + middle, other + middle) for start, other in starts if other is not None])


def _index_runs(sequence: Sequence[Hashable], indexes: range, length: int) -> Steps[dict[Hashable, int | None]]:
    """Return the start of each run of `length` elements, in order, or None for one that is repeated."""
    starts: dict[Hashable, int | None] = {}

    def add_run(start: int) -> None:
        run = tuple(sequence[start : start + length])
        starts[run] = None if run in starts else start

    yield from map_in_steps(add_run, range(indexes.start, indexes.stop - length + 1))
    return starts


def _align_by_windows(
    old: Sequence[Hashable], new: Sequence[Hashable], old_range: range, new_range: range
) -> Steps[list[Pair]]:
    """Align the ranges a window at a time. The end of a window distorts the pairs near it, so those are discarded."""
    pairs: list[Pair] = []
    while len(old_range) * len(new_range) > _MAX_EXACT_LENGTH**2:
        # Windows in proportion to the ranges reach the ends of both together.
        scale = _MAX_EXACT_LENGTH / (len(old_range) * len(new_range)) ** 0.5
        windows = [indexes[: int(scale * len(indexes)) + 1] for indexes in (old_range, new_range)]
        found = _find_common_subsequence(old, new, *windows)
        pairs += found[: len(found) // 2 + 1]
        old_last, new_last = pairs[-1] if found else (windows[0][-1], windows[1][-1])
        # Advancing by at least a quarter of a window bounds the number of windows.
        if old_last < windows[0][len(windows[0]) // 4] and new_last < windows[1][len(windows[1]) // 4]:
            old_last, new_last = (window[len(window) // 4] for window in windows)
        old_range, new_range = range(old_last + 1, old_range.stop), range(new_last + 1, new_range.stop)
        yield
    return pairs + _find_common_subsequence(old, new, old_range, new_range)


def _find_increasing_pairs(pairs: Sequence[Pair]) -> list[Pair]:
    """Return a longest subsequence of the sorted `pairs` in which the new index increases too."""
    tails: list[Pair] = []
    predecessors: dict[Pair, Pair | None] = {}
    for pair in pairs:
        length = bisect_left(tails, pair[1], key=lambda tail: tail[1])
        predecessors[pair] = tails[length - 1] if length else None
        tails[length : length + 1] = [pair]
    result = tails[-1:]
    while result and (predecessor := predecessors[result[-1]]):
        result.append(predecessor)
    return result[::-1]
