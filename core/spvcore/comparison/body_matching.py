"""Matches the ids of two versions of one function, so that as many lines as possible are unchanged.

The instructions are first aligned without regard to their *free* ids, which are those that are not yet matched. Each
aligned pair votes for matching its ids. A local search then makes every *move*, a change to the matching, that adds
more unchanged lines than it removes.
"""

from bisect import bisect_left, bisect_right, insort
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import starmap
from operator import attrgetter, itemgetter
from typing import NamedTuple

from ..grammar import Op
from ..model import Instruction, Symbol
from ..support.steps import Steps, map_in_steps
from .alignment import Pair, align_sequences, iter_gaps
from .keys import IdMap, get_identity, get_shape
from .ordering import reorder_blocks, sort_blocks_by_control_flow

type _IdPair = tuple[Symbol, Symbol]
"""An old id and a new id."""

_MAX_ROUND_COUNT = 4
_MAX_MOVED_OCCURRENCE_COUNT = 64
"""A move costs as much as its ids have occurrences, and the votes for a frequent id are reliable."""


class BodyMatching(NamedTuple):
    old_by_new: dict[Symbol, Symbol]
    """Only free ids."""
    new_body: list[Instruction]
    """With its blocks in the order that gives the shortest diff."""
    unchanged_count: int


def match_bodies(
    old: list[Instruction], new: list[Instruction], representatives: IdMap, can_reorder: bool
) -> Steps[BodyMatching]:
    """`representatives` has the old id of each matched id, old or new. `can_reorder` needs an up-to-date CFG."""
    search = _Search(old, representatives)
    yield from search.index_bodies(new)
    yield from search.match_by_votes(old, new)
    first = yield from search.improve_matching(new)
    if first.unchanged_count == min(len(old), len(new)):
        return first
    candidates = [first]
    if can_reorder and (reordered := (yield from search.sort_blocks(new))) != new:
        candidates.append((yield from search.improve_matching(reordered)))
    # Repeated code can align with the wrong copy, which its variables tell apart.
    if variables := {new_id: old_id for new_id, old_id in first.old_by_new.items() if new_id.info.op == Op.Variable}:
        yield from search.match_by_votes(old, new, variables | {old_id: old_id for old_id in variables.values()})
        candidates.append((yield from search.improve_matching(new)))
    yield
    if can_reorder and (orders := [*map(sort_blocks_by_control_flow, (old, new))]) != [old, new]:
        yield from search.match_by_votes(orders[0], orders[1])
        candidates.append((yield from search.improve_matching((yield from search.sort_blocks(new)))))
    return max(candidates, key=attrgetter("unchanged_count"))


def _index_items[Item, Key](
    items: list[Item], get_keys: Callable[[Item], Iterable[Key]]
) -> Steps[dict[Key, list[int]]]:
    """Return the indexes of the `items` that have each key."""
    indexes = defaultdict(list)

    def add_item(index: int) -> None:
        for key in get_keys(items[index]):
            indexes[key].append(index)

    yield from map_in_steps(add_item, range(len(items)))
    return indexes


def _count_shared_annotations(old: Symbol, new: Symbol) -> int:
    if not (old.annotations and new.annotations):
        return 0
    return len(set(map(get_shape, old.annotations)).intersection(map(get_shape, new.annotations)))


def _can_match(old: Symbol, new: Symbol) -> bool:
    """A local value that takes the name of a constant or a type would mislead."""
    if (old.info.op == Op.Function) != (new.info.op == Op.Function):
        return False
    return not (old.definition and new.definition and new.definition.function and not old.definition.function)


class _Search:
    def __init__(self, old: list[Instruction], representatives: IdMap) -> None:
        self._old = old
        self._representatives = representatives
        self._old_by_new: dict[Symbol, Symbol] = {}
        self._new_by_old: dict[Symbol, Symbol] = {}
        self._old_keys: list[Hashable] = []
        self._old_indexes_by_key: dict[Hashable, list[int]] = {}
        self._loose_keys: dict[Instruction, Hashable] = {}
        """Equal for instructions that differ only in their free ids."""
        self._old_indexes: dict[int, int] = {}
        """By index in the new body, the index in the old body of each unchanged line."""
        self._unchanged: list[int] = []
        """The keys of `_old_indexes`, in order."""
        self._new: list[Instruction] = []
        self._occurrences: dict[Symbol, list[int]] = {}

    def index_bodies(self, new: list[Instruction]) -> Steps[None]:
        self._old_keys = yield from map_in_steps(lambda inst: get_identity(inst, self._representatives), self._old)
        self._old_indexes_by_key = yield from _index_items(self._old_keys, lambda key: [key])
        both = self._old + new
        self._loose_keys = dict(zip(both, (yield from map_in_steps(self._get_loose_key, both)), strict=True))

    def match_by_votes(self, old: list[Instruction], new: list[Instruction], hints: IdMap | None = None) -> Steps[None]:
        """Replace the matching. Aligned instructions are in the orders `old` and `new`, and have equal `hints`."""

        def get_key(inst: Instruction) -> Hashable:
            return (self._loose_keys[inst], *map(hints.get, inst.ids)) if hints else self._loose_keys[inst]

        self._old_by_new, self._new_by_old = {}, {}
        old_keys = yield from map_in_steps(get_key, old)
        new_keys = yield from map_in_steps(get_key, new)
        pairs = yield from align_sequences(old_keys, new_keys)
        votes: Counter[_IdPair] = Counter()
        yield from map_in_steps(lambda pair: votes.update(self._list_free_pairs(old[pair[0]], new[pair[1]])), pairs)
        scores = yield from map_in_steps(lambda pair: votes[pair] + _count_shared_annotations(*pair), votes)
        ranking = sorted(zip(votes, scores, strict=True), key=itemgetter(1), reverse=True)
        yield from map_in_steps(lambda entry: self._match_if_free(*entry[0]), ranking)

    def _match_if_free(self, old_id: Symbol, new_id: Symbol) -> None:
        if old_id not in self._new_by_old and new_id not in self._old_by_new and _can_match(old_id, new_id):
            self._set_partner(new_id, old_id)

    def improve_matching(self, new: list[Instruction]) -> Steps[BodyMatching]:
        """Make the moves that help if the new body is in the order `new`."""
        if new is not self._new:
            self._new = new
            self._occurrences = yield from _index_items(new, lambda inst: set(inst.ids))
        for _ in range(_MAX_ROUND_COUNT):
            new_keys = yield from map_in_steps(self._get_new_key, self._new)
            pairs = yield from align_sequences(self._old_keys, new_keys)
            self._old_indexes = {new_index: old_index for old_index, new_index in pairs}
            self._unchanged = [*self._old_indexes]
            similar = yield from self._align_changed_lines(pairs, self._loose_keys.__getitem__)
            moves = dict.fromkeys(tuple(self._list_free_pairs(*pair)) for pair in similar)
            if not any((yield from map_in_steps(self._try_move, moves))):
                break
        return BodyMatching((yield from self._complete_matching()), new, len(self._unchanged))

    def sort_blocks(self, new: list[Instruction]) -> Steps[list[Instruction]]:
        """Return `new` with each block where most of its lines are in the old body."""
        indexes = yield from map_in_steps(lambda inst: self._old_indexes_by_key.get(self._get_new_key(inst), ()), new)
        return reorder_blocks(
            new, {inst: found[0] for inst, found in zip(new, indexes, strict=True) if len(found) == 1}
        )

    def _complete_matching(self) -> Steps[dict[Symbol, Symbol]]:
        """Drop the pairs that no unchanged line needs. A changed instruction then keeps its result id if it can."""
        needed = {symbol for index in self._unchanged for symbol in self._new[index].ids}
        matching = {
            new_id: old_id
            for new_id, old_id in self._old_by_new.items()
            if new_id in needed or _count_shared_annotations(old_id, new_id)
        }
        matched = {*matching, *matching.values()}
        pairs = [(self._old_indexes[index], index) for index in self._unchanged]
        for get_key in (self._loose_keys.__getitem__, self._get_result_key):
            for old_inst, new_inst in (yield from self._align_changed_lines(pairs, get_key)):
                old_id, new_id = old_inst.result, new_inst.result
                if (
                    old_id
                    and new_id
                    and not any(one in matched or one in self._representatives for one in (old_id, new_id))
                ):
                    matching[new_id] = old_id
                    matched |= {old_id, new_id}
        return matching

    def _align_changed_lines(
        self, pairs: list[Pair], get_key: Callable[[Instruction], Hashable]
    ) -> Steps[list[tuple[Instruction, Instruction]]]:
        """Align by `get_key` the instructions that are between the same two of `pairs`."""
        aligned = []
        for old_range, new_range in iter_gaps(pairs, range(len(self._old)), range(len(self._new))):
            old, new = self._old[old_range.start : old_range.stop], self._new[new_range.start : new_range.stop]
            found = yield from align_sequences([*map(get_key, old)], [*map(get_key, new)])
            aligned += [(old[old_index], new[new_index]) for old_index, new_index in found]
            yield
        return aligned

    # Moves.

    def _try_move(self, move: tuple[_IdPair, ...]) -> bool:
        """Make `move` if it adds more unchanged lines than it removes. Return whether it did."""
        move = tuple(pair for pair in move if self._old_by_new.get(pair[1]) is not pair[0])
        displaced = filter(None, (self._new_by_old.get(old_id) for old_id, _ in move))
        previous = {new_id: self._old_by_new.get(new_id) for new_id in (*(new_id for _, new_id in move), *displaced)}
        if any(len(self._occurrences[new_id]) > _MAX_MOVED_OCCURRENCE_COUNT for new_id in previous):
            return False
        if not all(starmap(_can_match, move)):
            return False
        indexes = sorted({index for new_id in previous for index in self._occurrences[new_id]})
        old_score, old_lines = self._count_annotations(previous), self._remove_lines(indexes)
        for old_id, new_id in move:
            # The two partners that are left over take each other.
            other_new, other_old = self._new_by_old.get(old_id), self._old_by_new.get(new_id)
            self._set_partner(new_id, old_id)
            if other_new and other_old and other_new is not new_id and _can_match(other_old, other_new):
                self._set_partner(other_new, other_old)
        if self._count_annotations(previous) + sum(map(self._align_line, indexes)) > old_score + len(old_lines):
            return True
        self._remove_lines(indexes)
        for new_id, partner in previous.items():
            self._set_partner(new_id, partner)
        for index, old_index in old_lines.items():
            self._add_line(index, old_index)
        return False

    def _count_annotations(self, new_ids: Iterable[Symbol]) -> int:
        return sum(_count_shared_annotations(self._old_by_new[one], one) for one in new_ids if one in self._old_by_new)

    def _set_partner(self, new_id: Symbol, old_id: Symbol | None) -> None:
        """Unmatch both ids from any others, and match them with each other."""
        if former_old := self._old_by_new.pop(new_id, None):
            del self._new_by_old[former_old]
        if old_id:
            if former_new := self._new_by_old.get(old_id):
                del self._old_by_new[former_new]
            self._old_by_new[new_id], self._new_by_old[old_id] = old_id, new_id

    def _align_line(self, index: int) -> bool:
        """Pair the new line `index` with an equal old line between its unchanged neighbors, if there is one."""
        candidates = self._old_indexes_by_key.get(self._get_new_key(self._new[index]))
        if not candidates:
            return False
        rank = bisect_left(self._unchanged, index)
        before = self._old_indexes[self._unchanged[rank - 1]] if rank else -1
        after = self._old_indexes[self._unchanged[rank]] if rank < len(self._unchanged) else len(self._old)
        position = bisect_right(candidates, before)
        if position == len(candidates) or candidates[position] >= after:
            return False
        self._add_line(index, candidates[position])
        return True

    def _add_line(self, index: int, old_index: int) -> None:
        self._old_indexes[index] = old_index
        insort(self._unchanged, index)

    def _remove_lines(self, indexes: list[int]) -> dict[int, int]:
        removed = {index: self._old_indexes.pop(index) for index in indexes if index in self._old_indexes}
        for index in removed:
            del self._unchanged[bisect_left(self._unchanged, index)]
        return removed

    # Keys.

    def _list_free_pairs(self, old: Instruction, new: Instruction) -> list[_IdPair]:
        """`old` and `new` must have equal loose keys."""
        return [pair for pair in zip(old.ids, new.ids, strict=False) if pair[1] not in self._representatives]

    def _get_loose_key(self, inst: Instruction) -> Hashable:
        return get_shape(inst), *map(self._representatives.get, inst.ids)

    def _get_result_key(self, inst: Instruction) -> Hashable:
        return (inst.op, self._representatives.get(inst.type.symbol or inst.result)) if inst.result else inst

    def _get_new_key(self, inst: Instruction) -> Hashable:
        get_local, get_global = self._old_by_new.get, self._representatives.get
        return get_shape(inst), *[get_local(symbol) or get_global(symbol, symbol) for symbol in inst.ids]
