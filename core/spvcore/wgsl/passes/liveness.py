"""Finds which locals interfere: one is written while the other holds a value that may still be read.

A set of locals is an integer, in which each local has one bit.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from ..ast.expressions import AddressOf, Identifier, find_root_symbol, iter_nodes
from ..ast.statements import Assignment, Break, Continue, If, Loop, Return, Statement, Switch


class _JumpTargets(NamedTuple):
    """The locals that are live where each jump leads."""

    after_break: int = 0
    after_continue: int = 0


def compute_interference(statements: list[Statement], bits: Mapping[object, int]) -> dict[int, int]:
    """Return, by the bit of each local, those that are live at one of its writes."""
    analysis = _LivenessAnalysis(bits)
    live_at_entry = analysis.visit_block(statements, 0, _JumpTargets(), is_recording=True)
    for bit in bits.values():
        if bit & live_at_entry:
            analysis.interference[bit] |= live_at_entry
    return analysis.interference


class _LivenessAnalysis:
    """Each `visit` method takes the locals that are live after its statements, and returns those live before."""

    def __init__(self, bits: Mapping[object, int]) -> None:
        self.interference: dict[int, int] = defaultdict(int)
        self._bits = bits
        self._accesses: dict[Statement, tuple[int, list[int]]] = {}

    def visit_block(self, block: list[Statement], live: int, targets: _JumpTargets, is_recording: bool) -> int:
        for statement in reversed(block):
            reads, passed = self._accesses.get(statement) or self._find_accesses(statement)
            match statement:
                case Assignment():
                    live = self._visit_assignment(statement, live, reads, is_recording)
                case If() | Switch():
                    inner_targets = targets._replace(after_break=live) if type(statement) is Switch else targets
                    after, live = live, 0
                    for inner in statement.blocks:
                        live |= self.visit_block(inner, after, inner_targets, is_recording)
                case Loop():
                    live = self._visit_loop(statement, live, is_recording)
                case Break():
                    live = targets.after_break
                case Continue():
                    live = targets.after_continue
                case Return():
                    live = 0
            live |= reads
            for bit in passed:
                self.interference[bit] |= live
        return live

    def _visit_assignment(self, assignment: Assignment, live: int, reads: int, is_recording: bool) -> int:
        target, value = assignment.target, assignment.value
        root = find_root_symbol(target)
        written = self._bits.get(root, 0)
        if written and is_recording:
            # After a copy, its source and its target hold the same value.
            self.interference[written] |= live if target.operands or value.operands else live & ~reads
        return live & ~written

    def _visit_loop(self, loop: Loop, live_after: int, is_recording: bool) -> int:
        def visit_iteration(live_at_header: int, is_recording: bool) -> int:
            live = self.visit_block(loop.continuing, live_at_header, _JumpTargets(), is_recording)
            live = self.visit_block(loop.body, live, _JumpTargets(live_after, live), is_recording)
            return live | live_after if loop.condition else live

        # A path that takes the back edge makes nothing live at the header that a shorter path does not.
        live_at_header = visit_iteration(0, is_recording=False)
        return visit_iteration(live_at_header, is_recording=True) if is_recording else live_at_header

    def _find_accesses(self, statement: Statement) -> tuple[int, list[int]]:
        """Return the locals that `statement` reads, and the bit of each whose address it passes to a call."""
        is_definition = type(statement) is Assignment and not statement.target.operands
        reads, passed = 0, []
        for node in iter_nodes(*statement.expressions[: 1 if is_definition else None]):
            if type(node) is Identifier:
                reads |= self._bits.get(node.symbol, 0)
            elif type(node) is AddressOf and (bit := self._bits.get(find_root_symbol(node))):
                passed.append(bit)
        self._accesses[statement] = reads, passed
        return reads, passed
