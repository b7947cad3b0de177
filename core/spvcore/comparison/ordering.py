"""Puts the instructions of a new module in the order of an old one, wherever order has no meaning.

A *unit* is a run of instructions that moves as a whole: a module-level instruction, a function, or a block. Two units
keep their order if validity can depend on it, so reordering makes a module neither valid nor invalid.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush
from itertools import accumulate, chain, groupby, pairwise, starmap
from operator import le

from ..grammar import Op
from ..model import Instruction, Module, Symbol
from ..model.sections import LINE_OPS, MERGE_OPS, SECTION_OUTSIDE_FUNCTIONS, Section
from ..support.graphs import compute_postorder
from ..support.steps import Steps, map_in_steps
from .keys import IdMap, get_identity

type _Unit = list[Instruction]


def reorder_module(
    old: Module, new: Module, old_by_new: IdMap, bodies: Mapping[Instruction, list[Instruction]]
) -> Steps[list[Instruction]]:
    """`bodies` has the reordered instructions of some functions of `new`, by header."""

    def get_key(unit: _Unit) -> Hashable:
        result = unit[0].result
        return old_by_new.get(result, result) if result else get_identity(unit[0], old_by_new)

    old_keys = yield from map_in_steps(get_key, _split_units(old.instructions, _starts_module_unit))
    positions_by_key = defaultdict(list)
    for position, key in reversed([*enumerate(old_keys)]):
        positions_by_key[key].append(position)
    reordered: list[Instruction] = []
    for section, group in groupby(_split_units(new.instructions, _starts_module_unit), _get_section):
        units = [*group]
        keys = yield from map_in_steps(get_key, units)
        positions = [positions_by_key[key].pop() if positions_by_key[key] else None for key in keys]
        if section == Section.FUNCTIONS:
            # A call may precede its callee.
            reordered += chain(*(bodies.get(unit[0], unit) for unit in _sort_units(units, positions, ())))
        else:
            reordered += chain(*_sort_units(units, positions, _iter_def_use_pairs(units)))
        yield
    return reordered


def reorder_blocks(body: list[Instruction], old_indexes: Mapping[Instruction, int]) -> list[Instruction]:
    """Sort the blocks of the function `body` by the median of their `old_indexes`. Its CFG must be up to date."""
    header, *blocks = _split_blocks(body)
    positions: list[int | None] = []
    for block in blocks:
        indexes = sorted(old_indexes[inst] for inst in block if inst in old_indexes)
        positions.append(indexes[len(indexes) // 2] if indexes else None)
    index_by_block = {block[0].block: index for index, block in enumerate(blocks)}
    # An unreachable block has no dominator, but must not displace the entry block either.
    dominance = (
        (index_by_block.get(block.dominator, 0), index) for block, index in index_by_block.items() if block and index
    )
    return [*header, *chain(*_sort_units(blocks, positions, chain(dominance, _iter_def_use_pairs(blocks)))), *body[-1:]]


def sort_blocks_by_control_flow(body: list[Instruction]) -> list[Instruction]:
    """Return the function `body` with its blocks in reverse postorder, which does not depend on their layout."""
    header, *blocks = _split_blocks(body)
    index_by_label = {block[0].result: index for index, block in enumerate(blocks)}

    def get_successors(index: int) -> list[int]:
        """A merge block comes first, so that it is last in reverse postorder."""
        *others, terminator = blocks[index][-2:]
        merge_targets = (symbol for inst in others if inst.op in MERGE_OPS for symbol in inst.ids)
        labels = chain(merge_targets, reversed(terminator.ids))
        return [index_by_label[label] for label in labels if label in index_by_label]

    order = dict.fromkeys([*reversed(compute_postorder(0, get_successors) if blocks else ()), *range(len(blocks))])
    return [*header, *(inst for index in order for inst in blocks[index]), *body[-1:]]


def _get_section(unit: _Unit) -> Hashable:
    if unit[0].function:
        # Functions without bodies must come first.
        return Section.FUNCTIONS if any(inst.block for inst in unit) else Section.UNORDERED
    if unit[0].op in LINE_OPS:
        # It applies to what follows, so nothing may cross it.
        return unit[0]
    return SECTION_OUTSIDE_FUNCTIONS.get(unit[0].op, Section.DECLARATIONS)


def _iter_def_use_pairs(units: Sequence[_Unit]) -> Iterator[tuple[int, int]]:
    """Yield the index of a unit that declares an id, with that of each unit that may not refer forwards to it."""
    declarations: defaultdict[Symbol, list[int]] = defaultdict(list)
    for index, unit in enumerate(units):
        for inst in unit:
            if inst.op == Op.TypeForwardPointer and inst.ids:
                declarations[inst.ids[0]].append(index)
            elif inst.result and inst.op != Op.Label:
                declarations[inst.result].append(index)
    for index, unit in enumerate(units):
        for symbol in {symbol for inst in unit if inst.op != Op.Phi for symbol in inst.ids} & declarations.keys():
            yield from ((other, index) for other in declarations[symbol] if other != index)


def _sort_units(
    units: Sequence[_Unit], positions: Sequence[int | None], fixed_pairs: Iterable[tuple[int, int]]
) -> Sequence[_Unit]:
    """Sort `units` by `positions`, except that the two indexes of each of `fixed_pairs` keep their order.

    A unit that has no position follows its predecessor, unless a later unit needs it sooner.
    """
    ranks = [*accumulate(positions, lambda previous, own: previous if own is None else own, initial=-1)][1:]
    if all(starmap(le, pairwise(ranks))):
        return units
    followers: list[list[int]] = [[] for _ in units]
    blocker_counts = [0] * len(units)
    for first, second in map(sorted, fixed_pairs):
        followers[first].append(second)
        blocker_counts[second] += 1
    for index in reversed(range(len(units))):
        if positions[index] is None:
            ranks[index] = min(ranks[other] for other in (index, *followers[index]))
    ready = [(ranks[index], index) for index, count in enumerate(blocker_counts) if not count]
    heapify(ready)
    result = []
    while ready:
        _, index = heappop(ready)
        result.append(units[index])
        for follower in followers[index]:
            blocker_counts[follower] -= 1
            if not blocker_counts[follower]:
                heappush(ready, (ranks[follower], follower))
    return result


def _starts_module_unit(inst: Instruction, first: Instruction) -> bool:
    if inst.function:
        return inst.function is not first.function
    return inst.op != Op.SourceContinued and not inst.op.endswith("ContinuedINTEL")


def _split_blocks(body: list[Instruction]) -> list[_Unit]:
    """Return the header with its parameters, and then each block. The last instruction, OpFunctionEnd, is in none."""
    return _split_units(body[:-1], lambda inst, _: inst.op == Op.Label) or [[]]


def _split_units(
    instructions: Sequence[Instruction], starts_unit: Callable[[Instruction, Instruction], bool]
) -> list[_Unit]:
    """`starts_unit` takes an instruction, and the first one of the unit before it."""
    units: list[_Unit] = []
    for inst in instructions:
        if not units or starts_unit(inst, units[-1][0]):
            units.append([])
        units[-1].append(inst)
    return units
