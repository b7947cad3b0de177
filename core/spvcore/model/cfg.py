"""A function's control-flow graph (CFG). It is rebuilt only when a label, merge instruction or terminator changes."""

from collections.abc import Iterable
from functools import cached_property
from operator import attrgetter

from ..grammar import Op
from ..support.graphs import compute_dominator_intervals, compute_immediate_dominators
from .constructs import ConstructTree
from .nodes import Block, Function, Instruction, Symbol
from .sections import BRANCH_OPS, CFG_OPS, FUNCTION_END_OPS, FUNCTION_START_OPS, MERGE_OPS


class ControlFlowGraph:
    def __init__(self, function: Function, instructions: Iterable[Instruction]) -> None:
        self.function = function
        self.blocks: list[Block] = []
        """In text order. The constructor sets their edges and dominance."""
        self.end: Instruction | None = None
        self.is_well_formed = function.header.op in FUNCTION_START_OPS
        """Whether every block has one well-formed terminator, and every target label is a block of this function."""
        for inst in instructions:
            if inst.op in CFG_OPS:
                self._add_instruction(inst)
        for block in self.blocks:
            self._add_edges(block)
        if len(self.blocks) == 1:
            # Most functions of real shaders have one block, for which the general algorithm is slow.
            self.blocks[0].dom_tree_start, self.blocks[0].dom_tree_end = 1, 2
        elif self.blocks:
            self._compute_dominators()

    @cached_property
    def constructs(self) -> ConstructTree:
        """Valid only if `is_well_formed` and there is at least one block."""
        return ConstructTree(self.blocks, self.get_block)

    def get_block(self, label: Symbol) -> Block | None:
        """Return the block of this function that `label` defines, or None."""
        definition = label.definition
        if definition and definition.op == Op.Label and definition.function is self.function:
            return definition.block
        return None

    def get_merge_block(self, header: Block) -> Block | None:
        merge = header.merge
        return self.get_block(merge.ids[0]) if merge and merge.ids else None

    def get_continue_target(self, header: Block) -> Block | None:
        merge = header.merge
        return self.get_block(merge.ids[1]) if merge and merge.op == Op.LoopMerge and len(merge.ids) > 1 else None

    def _add_instruction(self, inst: Instruction) -> None:
        block, op = inst.block, inst.op
        if op in FUNCTION_END_OPS:
            self.end = inst
        elif block is None:
            self.is_well_formed &= op in FUNCTION_START_OPS
        elif op == Op.Label:
            block.merge = block.terminator = block.dominator = None
            block.successors, block.predecessors = [], []
            block.dom_tree_start = block.dom_tree_end = 0
            self.blocks.append(block)
        elif block.terminator or (op in MERGE_OPS and block.merge):
            self.is_well_formed = False
        elif op in MERGE_OPS:
            block.merge = inst
        else:
            block.terminator = inst

    def _add_edges(self, block: Block) -> None:
        merge, terminator = block.merge, block.terminator
        if merge and (merge.template.is_malformed or not all(map(self.get_block, merge.ids))):
            self.is_well_formed = False
        if terminator is None or terminator.template.is_malformed:
            self.is_well_formed = False
        elif terminator.op in BRANCH_OPS:
            # The first id of OpBranchConditional is its Condition, and that of OpSwitch its Selector.
            labels = terminator.ids if terminator.op == Op.Branch else terminator.ids[1:]
            for label in dict.fromkeys(labels):
                if target := self.get_block(label):
                    block.successors.append(target)
                    target.predecessors.append(block)
                else:
                    self.is_well_formed = False

    def _compute_dominators(self) -> None:
        dominators = compute_immediate_dominators(self.blocks[0], attrgetter("successors"), attrgetter("predecessors"))
        for block, interval in compute_dominator_intervals(dominators).items():
            block.dom_tree_start, block.dom_tree_end = interval
            block.dominator = None if dominators[block] is block else dominators[block]
