"""Computes the order and nesting depth of a function's blocks, for `--reorder-blocks` and `--nested-indent`."""

from collections.abc import Sequence
from typing import NamedTuple

from ..grammar import Op
from ..model.sections import BRANCH_OPS, MERGE_OPS
from .decoder import DecodedInstruction

type DecodedBlock = Sequence[DecodedInstruction]
"""The instructions from an OpLabel up to the next OpLabel or OpFunctionEnd."""


class BlockLayout(NamedTuple):
    order: list[int]
    """The indexes of the reachable blocks in reverse postorder, and then those of the others."""
    depths: dict[int, int]
    """By index, the depth of each reachable block. A construct's body is 2 deeper than its header."""


def compute_block_layout(blocks: Sequence[DecodedBlock]) -> BlockLayout:
    indexes = {block[0][1][1]: index for index, block in enumerate(blocks)}
    depths = {0: 0}
    visited: set[int] = set()
    postorder: list[int] = []
    stack = [(0, False)]
    while stack:
        index, is_finished = stack.pop()
        if is_finished:
            postorder.append(index)
        elif index not in visited:
            visited.add(index)
            stack.append((index, True))
            successors = [(indexes[id], step) for id, step in _list_successors(blocks[index]) if id in indexes]
            # A block with several roles, such as merge block and branch target, gets the smallest depth.
            for successor, step in sorted(successors, key=lambda pair: pair[1]):
                depths.setdefault(successor, depths[index] + step)
            stack += ((successor, False) for successor, _ in successors)
    unreachable = (index for index in range(len(blocks)) if index not in visited)
    return BlockLayout([*reversed(postorder), *unreachable], depths)


def _list_successors(block: DecodedBlock) -> list[tuple[int, int]]:
    """Return the label and relative depth of each structural successor, in the order in which they are written."""
    terminator = block[-1]
    if terminator[0].op not in BRANCH_OPS:
        return []
    merge_labels = _get_id_operands(block[-2]) if block[-2][0].op in MERGE_OPS else []
    targets = _get_id_operands(terminator)
    if terminator[0].op == Op.Branch:
        step = 2 if block[-2][0].op == Op.LoopMerge else 0
    else:
        step, targets = 2, targets[1:]
    # The merge block has the header's depth, and the continue target is one deeper.
    merge_successors = [(label, depth) for depth, label in enumerate(merge_labels[:2])]
    return [*((target, step) for target in targets), *reversed(merge_successors)]


def _get_id_operands(instruction: DecodedInstruction) -> list[int]:
    template, words = instruction
    return [words[operand.token_index] for operand in template.operands if operand.spec.kind.is_id]
