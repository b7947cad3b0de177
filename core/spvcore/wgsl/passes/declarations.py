"""Declares each local in the innermost block that contains all of its uses, just before the first.

A SPIR-V value is visible wherever its definition dominates, and a variable in its whole function, but a WGSL scope ends
at a brace. Each local starts in the block of its first use, and is hoisted whenever a later use cannot see it.
"""

import sys
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from ..ast.behaviors import has_continue
from ..ast.expressions import AddressOf, EvaluationStage, Expression, Identifier, Local, Storage, find_root_symbol
from ..ast.statements import Assignment, FunctionBody, LocalDeclaration, Loop, Statement


@dataclass(slots=True, eq=False)
class _BlockState:
    statements: list[Statement]
    parent: _BlockState | None = None
    is_in_loop: bool = False
    parent_index: int = 0
    """The index in `parent` of the statement that owns this block."""
    index: int = 0
    """The index of the statement being visited."""
    visible_count: int = sys.maxsize
    """Declarations at this index or later are out of scope. It is 0 once the block has ended."""
    insertions: dict[int, list[Statement]] = field(default_factory=lambda: defaultdict(list))


@dataclass(slots=True, eq=False)
class _Placement:
    block: _BlockState
    index: int
    last_use_time: int
    is_assigned_first: bool = False
    """The statement at `index` assigns the whole local before any other use, and so can declare it."""
    write_count: int = 0

    def hoist_once(self) -> None:
        assert self.block.parent
        self.block, self.index, self.is_assigned_first = self.block.parent, self.block.parent_index, False


class Lifetimes(NamedTuple):
    placements: dict[Local, _Placement]
    loop_end_times: dict[Loop, int]

    def is_used_after(self, local: Local, loop: Loop) -> bool:
        return self.placements[local].last_use_time > self.loop_end_times[loop]


def place_declarations(function: FunctionBody) -> Lifetimes:
    visitor = _UseVisitor()
    visitor.visit_block(_BlockState(function.statements))
    placements, changed_blocks = visitor.placements, set()
    # Variables are declared before hoisted values.
    used = [local for local in function.locals if local in placements and not local.is_declared]
    for local in sorted(used, key=lambda local: local.storage is Storage.IMMUTABLE):
        placement = placements[local]
        if placement.is_assigned_first:
            _declare_in_assignment(local, placement)
            continue
        while local.is_loop_carried and placement.block.is_in_loop:
            placement.hoist_once()
        placement.block.insertions[placement.index].append(
            LocalDeclaration(local.sources, local, local.initializer, True)
        )
        changed_blocks.add(placement.block)
    for block in changed_blocks:
        block.statements[:] = [
            inserted
            for index, statement in enumerate(block.statements)
            for inserted in (*block.insertions.get(index, ()), statement)
        ]
    return Lifetimes(placements, visitor.loop_end_times)


def _declare_in_assignment(local: Local, placement: _Placement) -> None:
    statements = placement.block.statements
    assignment = statements[placement.index]
    assert isinstance(assignment, Assignment)
    # naga folds a `let` of a constant, and would then reject operations that were lowered as run-time ones.
    hides_constant = local.storage is not Storage.IMMUTABLE and assignment.value.stage is not EvaluationStage.RUNTIME
    is_mutable = placement.write_count > 1 or hides_constant
    statements[placement.index] = LocalDeclaration(assignment.sources, local, assignment.value, is_mutable)


class _UseVisitor:
    def __init__(self) -> None:
        self.placements: dict[Local, _Placement] = {}
        self.loop_end_times: dict[Loop, int] = {}
        self._time = 0

    def visit_block(self, block: _BlockState, continuing: list[Statement] | None = None) -> None:
        """`continuing` is given for the body of a loop, whose scope it is nested in."""
        for block.index, statement in enumerate(block.statements):  # noqa: B020
            self._visit_statement(statement, block)
        if continuing:
            # `continuing` cannot use a declaration that a `continue` skips.
            skipped = (index for index, statement in enumerate(block.statements) if has_continue([statement]))
            block.visible_count = next(skipped, sys.maxsize)
            end_index = len(block.statements)
            self.visit_block(_BlockState(continuing, block, True, end_index))
        block.visible_count = 0

    def _visit_statement(self, statement: Statement, block: _BlockState) -> None:
        if type(statement) is Assignment:
            self._visit_expression(statement.value, block)
            local = statement.local
            is_first_use = local is not None and local not in self.placements
            self._visit_expression(statement.target, block)
            self._record_write(statement.target)
            if local and is_first_use:
                self.placements[local].is_assigned_first = True
        elif type(statement) is Loop:
            self.visit_block(_BlockState(statement.body, block, True, block.index), statement.continuing)
            self.loop_end_times[statement] = self._time
            self._time += 1
        else:
            for expression in statement.expressions:
                self._visit_expression(expression, block)
            for inner in statement.blocks:
                self.visit_block(_BlockState(inner, block, block.is_in_loop, block.index))

    def _visit_expression(self, node: Expression, block: _BlockState) -> None:
        if type(node) is not Identifier:
            for operand in node.operands:
                self._visit_expression(operand, block)
            if type(node) is AddressOf:
                self._record_write(node)
        elif type(node.symbol) is Local:
            placement = self.placements.get(node.symbol)
            if placement is None:
                self.placements[node.symbol] = _Placement(block, block.index, self._time)
                return
            placement.last_use_time = self._time
            while placement.index >= placement.block.visible_count:
                placement.hoist_once()

    def _record_write(self, reference: Expression) -> None:
        if type(root := find_root_symbol(reference)) is Local:
            self.placements[root].write_count += 1
