"""The structured control-flow constructs of a function (specification section 2.11), and the blocks in each.

*Structural dominance* counts a header's merge block and continue target among its successors. One pass down that
dominator tree nests the constructs: a block is in its dominator's construct, unless it is that header's merge block,
continue target or case target. This is defined for any well-formed CFG, even one that is not validly structured.
"""

from collections.abc import Callable
from typing import Literal

from ..grammar import Op
from ..support.graphs import compute_immediate_dominators
from .nodes import Block, Symbol

ConstructKind = Literal["selection", "switch", "case", "loop", "continue"]


class Construct:
    """A case construct is nested in its switch, and a continue construct in its loop, sharing its header and merge."""

    def __init__(
        self,
        kind: ConstructKind,
        entry: Block,
        parent: Construct | None,
        merge: Block,
        continue_target: Block | None = None,
    ) -> None:
        shares_header = kind in ("case", "continue")
        self.kind = kind
        self.entry = entry
        self.parent = parent
        self.header: Block = parent.header if parent and shares_header else entry
        self.merge = merge
        self.continue_target = continue_target
        self.depth: int = (parent.depth if parent else 0) + (0 if shares_header else 1)
        """The control-flow nesting depth: the number of enclosing headers, including its own."""
        self.loop: Construct | None = self if kind == "loop" else parent and parent.loop
        """The innermost enclosing loop construct, which may be this one."""
        inherited_switch = None if kind == "loop" else parent and parent.switch
        self.switch: Construct | None = self if kind == "switch" else inherited_switch
        """The innermost enclosing switch construct inside `loop`."""
        self.continuing: Construct | None = self if kind == "continue" else parent and parent.continuing
        """The innermost enclosing continue construct, of any loop."""

    @property
    def exits(self) -> list[Block]:
        """The valid targets of a branch out of it: its merge block, and the break and continue targets."""
        exits = [self.merge]
        if self.switch:
            exits.append(self.switch.merge)
        if self.loop and self.loop.continue_target:
            exits += self.loop.merge, self.loop.continue_target
        return exits

    def __repr__(self) -> str:
        return f"the {'continue construct' if self.kind == 'continue' else self.kind} at {self.entry}"


class ConstructTree:
    def __init__(self, blocks: list[Block], get_block: Callable[[Symbol], Block | None]) -> None:
        self.merge_targets: dict[Block, list[Block]] = {}
        """By header, in text order: its merge block, then a loop's continue target. Includes unreachable headers."""
        self.successors: dict[Block, list[Block]] = {}
        """The structural successors of each block."""
        predecessors = {block: block.predecessors.copy() for block in blocks}
        for block in blocks:
            self.successors[block] = block.successors
            if block.merge:
                targets = self.merge_targets[block] = list(filter(None, map(get_block, block.merge.ids)))
                self.successors[block] = targets + block.successors
                for target in targets:
                    predecessors[target].append(block)

        self.dominators = compute_immediate_dominators(blocks[0], self.successors.__getitem__, predecessors.__getitem__)
        """The immediate structural dominator of each structurally reachable block, in reverse postorder."""
        self.innermost: dict[Block, Construct | None] = {}
        """The innermost construct of each structurally reachable block. A header is inside its own construct."""
        self.enclosing: dict[Block, Construct | None] = {}
        """Like `innermost`, but excluding any construct that begins at the block."""
        self._nest_constructs()

    def _nest_constructs(self) -> None:
        innermost, merge_targets = self.innermost, self.merge_targets
        for block, dominator in self.dominators.items():
            enclosing = construct = innermost.get(dominator)
            if enclosing and enclosing.header is dominator and dominator in merge_targets:
                if block is enclosing.merge:
                    enclosing = construct = enclosing.parent
                elif block is enclosing.continue_target:
                    construct = Construct("continue", block, enclosing, enclosing.merge)
                elif enclosing.kind == "switch" and dominator in block.predecessors:
                    construct = Construct("case", block, enclosing, enclosing.merge)
            if targets := merge_targets.get(block):
                construct = Construct(_get_header_kind(block, targets), block, construct, *targets)
            self.enclosing[block] = enclosing
            innermost[block] = construct


def _get_header_kind(header: Block, merge_targets: list[Block]) -> ConstructKind:
    if len(merge_targets) > 1:
        return "loop"
    return "switch" if header.terminator and header.terminator.op == Op.Switch else "selection"
