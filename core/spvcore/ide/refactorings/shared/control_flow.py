"""Changes a function's branches, and then restores the rules that depend on its edges.

A *stub* is an unreachable block that a reachable header names as its merge block or continue target. It must exist,
so it keeps its label and gets the simplest valid terminator.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

from ....grammar import Op
from ....model import Block, ControlFlowGraph, Function, Instruction, Module, Symbol
from ....support.graphs import compute_immediate_dominators, compute_postorder
from .rewrite import Rewrite


def get_complete_cfg(module: Module, function: Function | None) -> ControlFlowGraph | None:
    """Return the CFG of `function` if it has blocks and all of its edges are known."""
    cfg = module.get_cfg(function) if function else None
    return cfg if cfg and cfg.is_well_formed and cfg.blocks and cfg.end else None


def get_label(block: Block) -> Symbol:
    assert block.label.result
    return block.label.result


def get_terminator(block: Block) -> Instruction:
    assert block.terminator
    return block.terminator


def is_loop_header(block: Block) -> bool:
    return block.merge is not None and block.merge.op == Op.LoopMerge


def is_stub(module: Module, block: Block, successors: list[Block]) -> bool:
    """Whether `block` is already the stub that branches to `successors`."""
    return str(module.get_neighbor(block.label, 1)) == _format_stub_terminator(successors)


def _format_stub_terminator(successors: list[Block]) -> str:
    return f"{Op.Branch} {get_label(successors[0])}" if successors else Op.Unreachable


class BlockPartition(NamedTuple):
    retained: set[Block]
    stubs: dict[Block, list[Block]]
    """The successors of each stub: the loop header for a continue target, and none for a merge block."""
    deleted: set[Block]


class ControlFlowEditor:
    """Make all changes to `successors` and `merge_targets` first, then call `prune_blocks`."""

    def __init__(self, rewrite: Rewrite, cfg: ControlFlowGraph) -> None:
        self._rewrite = rewrite
        self._cfg = cfg
        self.successors = {block: block.successors for block in cfg.blocks}
        self.merge_targets = cfg.constructs.merge_targets.copy()

    def set_branch(self, block: Block, target: Block) -> None:
        self._rewrite.set_statement(get_terminator(block), Op.Branch, get_label(target).name)
        self.successors[block] = [target]

    def delete_merge(self, header: Block) -> None:
        assert header.merge
        self._rewrite.deleted.add(header.merge)
        del self.merge_targets[header]

    def find_reachable_blocks(self) -> set[Block]:
        return set(compute_postorder(self._cfg.blocks[0], self.successors.__getitem__))

    def partition_blocks(self) -> BlockPartition:
        retained = self.find_reachable_blocks()
        for header in [block for block in retained if is_loop_header(block) and block in self.merge_targets]:
            retained.update(self._find_back_edge_path(header, retained))
        stubs: dict[Block, list[Block]] = {}
        for header in retained & self.merge_targets.keys():
            merge, *continue_targets = self.merge_targets[header]
            stubs.setdefault(merge, [])
            stubs |= {target: [header] for target in continue_targets}
        stubs = {block: successors for block, successors in stubs.items() if block not in retained}
        return BlockPartition(retained, stubs, self.successors.keys() - retained - stubs.keys())

    def prune_blocks(self, *, should_coalesce: bool = False) -> None:
        """Delete the unreachable blocks, and repair the phis and the block order.

        If `should_coalesce`, also join each block with the next where only an OpBranch separates them.
        """
        retained, stubs, deleted = self.partition_blocks()
        for block in deleted:
            self._rewrite.deleted.update(self._bodies[block])
        for block, successors in stubs.items():
            self._reduce_to_stub(block, successors)
        blocks = [block for block in self._cfg.blocks if block not in deleted]
        predecessors: dict[Block, list[Block]] = {block: [] for block in blocks}
        for block in blocks:
            for successor in self.successors[block]:
                predecessors[successor].append(block)
        for block in retained:
            for phi in self._iter_phis(block):
                self._repair_phi(phi, predecessors[block], retained)
        if not self._restore_dominance_order(blocks, predecessors) and should_coalesce:
            self._coalesce_blocks(blocks, predecessors)

    @cached_property
    def _bodies(self) -> dict[Block | None, list[Instruction]]:
        """The instructions of each block, from its label."""
        body = self._rewrite.module.get_body(self._cfg.function)[:-1]
        return {block: [*group] for block, group in groupby(body, lambda inst: inst.block)}

    def _find_back_edge_path(self, header: Block, reachable: set[Block]) -> list[Block]:
        """A loop needs its back edge even if a reachable continue construct never gets there."""
        merge, continue_target = self.merge_targets[header]
        if continue_target not in reachable or continue_target is header:
            return []

        def get_successors(block: Block) -> list[Block]:
            successors = self.successors[block] + self.merge_targets.get(block, [])
            return [successor for successor in successors if successor not in (header, merge)]

        construct = compute_postorder(continue_target, get_successors)
        return [] if any(block in reachable and header in self.successors[block] for block in construct) else construct

    def _reduce_to_stub(self, block: Block, successors: list[Block]) -> None:
        terminator = get_terminator(block)
        self._rewrite.deleted.update(inst for inst in self._bodies[block][1:] if inst is not terminator)
        if str(terminator) != (statement := _format_stub_terminator(successors)):
            self._rewrite.set_statement(terminator, statement)
        self.merge_targets.pop(block, None)
        self.successors[block] = successors

    def _iter_phis(self, block: Block) -> Iterator[Instruction]:
        return (inst for inst in self._bodies[block] if inst.op == Op.Phi and inst not in self._rewrite.deleted)

    def _repair_phi(self, phi: Instruction, predecessors: list[Block], retained: set[Block]) -> None:
        """A new edge comes from a stub and is never taken, so its value is the phi itself, which needs no OpUndef."""
        rewrite = self._rewrite
        ids = phi.get_id_tokens()
        labels = set(map(get_label, predecessors))
        for (value_index, value), (parent_index, parent) in zip(ids[2::2], ids[3::2], strict=False):
            if parent not in labels:
                rewrite.set_token(phi, value_index, "")
                rewrite.set_token(phi, parent_index, "")
            elif value.definition in rewrite.deleted and self._cfg.get_block(parent) not in retained:
                rewrite.set_token(phi, value_index, str(phi.result))
        for label in labels.difference(phi.ids):
            rewrite.append_operands(phi, f"{phi.result} {label}")

    def _restore_dominance_order(self, blocks: list[Block], predecessors: dict[Block, list[Block]]) -> bool:
        """Move each block below its dominator, which removing an edge can change. Return whether any moved."""
        dominators = compute_immediate_dominators(blocks[0], self.successors.__getitem__, predecessors.__getitem__)
        emitted = {blocks[0]}
        deferred: defaultdict[Block, list[Block]] = defaultdict(list)
        has_moved = False
        for block in blocks[1:]:
            if block in dominators and dominators[block] not in emitted:
                deferred[dominators[block]].append(block)
                continue
            anchor = self._rewrite.module.get_neighbor(self._bodies[block][-1], 1)
            assert anchor
            stack = [block]
            while stack:
                emitted.add(current := stack.pop())
                stack += reversed(deferred.pop(current, []))
                if current is not block:
                    self._rewrite.move_before(anchor, current.label, self._bodies[current][-1])
                    has_moved = True
        return has_moved

    def _coalesce_blocks(self, blocks: list[Block], predecessors: dict[Block, list[Block]]) -> None:
        targets = {target for block in blocks for target in self.merge_targets.get(block, ())}
        head = blocks[0]
        for previous, block in pairwise(blocks):
            is_only_edge = self.successors[previous] == [block] and predecessors[block] == [previous]
            is_structural = previous in self.merge_targets or block in targets
            if not is_only_edge or is_structural or any(self._iter_phis(block)):
                head = block
                continue
            self._rewrite.deleted.update((get_terminator(previous), block.label))
            phis = (inst for inst in get_label(block).occurrences if inst.op == Op.Phi)
            self._rewrite.replace_id(phis, get_label(block), get_label(head).name)
