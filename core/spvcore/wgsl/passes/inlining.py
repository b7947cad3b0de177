"""Replaces uses of value locals with the expressions that define them.

An inlinable local is replaced if it has one use or a simple expression, the use is in the scope of its definition
and in the same loop, and nothing that the expression reads is written in between. A simple expression that reads
nothing is also replaced in nested loops.

Terms:
    region: something that an expression can read. It is a mutable symbol, or one of the three below.
    time: a counter that each write increments.
"""

from dataclasses import dataclass, field
from itertools import filterfalse

from ..ast.constructors import make_binary, negate_condition
from ..ast.expressions import (
    Binary,
    Call,
    Effect,
    Expression,
    Global,
    Identifier,
    Local,
    Storage,
    find_root_symbol,
    iter_nodes,
)
from ..ast.statements import (
    Assignment,
    CallStatement,
    Discard,
    FunctionBody,
    If,
    Loop,
    ParallelAssignment,
    Return,
    ShortCircuit,
    Sources,
    Statement,
    Switch,
    iter_blocks,
)
from ..ast.types import BOOL, TypeKind
from .rebuilding import replace_operands
from .uses import UseCounts

type _Region = Local | Global

_SHARED_MEMORY = Global("shared memory", Storage.PRIVATE)
_ACTIVE_INVOCATIONS = Global("active invocations", Storage.PRIVATE)
_SIDE_EFFECT = Global("side effect", Storage.PRIVATE)
"""Among the regions that an expression reads, this marks one that writes too."""
_REGIONS_BY_EFFECT = {
    Effect.READS_SHARED: _SHARED_MEMORY,
    Effect.CONVERGENT: _ACTIVE_INVOCATIONS,
    Effect.WRITES_SHARED: _SIDE_EFFECT,
    Effect.WRITES_ANY: _SIDE_EFFECT,
}

_MAX_OPERATION_COUNT = 14
"""Inlining stops where a statement would have more nodes that are not simple. This also bounds their depth."""
_MAX_SIDE_EFFECT_DELAY = 4
"""How many definitions a side effect may move past."""
_MAX_SOURCE_COUNT = 256
"""Of one inlinable value. Each in a chain of copies would otherwise list all that precede it."""


@dataclass(slots=True, eq=False)
class _Scope:
    loop: Loop | None = None
    """The innermost loop around it."""
    statements: list[Statement] = field(default_factory=list)
    definitions: list[_Definition | None] = field(default_factory=list)
    """For each of `statements`, the value that it defines."""
    is_open: bool = True


@dataclass(slots=True, eq=False)
class _Definition:
    statement: Assignment
    scope: _Scope
    index: int
    time: int
    reads: set[_Region]
    operation_count: int
    is_inlined: bool = False
    is_referenced: bool = False
    """Some use keeps the name."""


def inline_values(function: FunctionBody, use_counts: UseCounts) -> None:
    inliner = _Inliner(use_counts)
    function.statements[:] = inliner.rewrite_block(function.statements)
    removed = {
        local: definition.statement
        for local, definition in inliner.definitions.items()
        if definition.is_inlined and not definition.is_referenced
    }
    function.locals[:] = filterfalse(removed.__contains__, function.locals)
    removed_statements: set[Statement] = set(removed.values())
    for block in iter_blocks(function.statements):
        block[:] = filterfalse(removed_statements.__contains__, block)


def _get_region(symbol: Local | Global | None) -> _Region | None:
    if symbol is None or symbol.storage is Storage.IMMUTABLE:
        return None
    return _SHARED_MEMORY if symbol.storage is Storage.SHARED else symbol


class _Inliner:
    def __init__(self, use_counts: UseCounts) -> None:
        self.definitions: dict[Local | Global, _Definition] = {}
        self._use_counts = use_counts
        self._scope = _Scope()
        self._time = 0
        self._write_times: dict[_Region, int] = {}
        self._clobber_time = 0
        """When anything but a function variable was last written."""

        # The state of the statement being rewritten.
        self._reads: set[_Region] = set()
        self._sources: Sources = ()
        self._is_copy = False
        self._operation_count = 0

    # Statements.

    def rewrite_block(self, block: list[Statement]) -> list[Statement]:
        outer, scope = self._scope, self._enter_scope()
        self._rewrite_statements(block)
        self._scope, scope.is_open = outer, False
        return scope.statements

    def _enter_scope(self, loop: Loop | None = None) -> _Scope:
        self._scope = _Scope(loop or self._scope.loop)
        self._record_write(_ACTIVE_INVOCATIONS)
        return self._scope

    def _rewrite_statements(self, block: list[Statement]) -> None:
        for statement in block:
            if type(statement) is Assignment:
                self._rewrite_assignment(statement)
                self._finish_assignment(statement)
            elif type(statement) is ShortCircuit:
                self._rewrite_short_circuit(statement)
            else:
                self._rewrite_other_statement(statement)
                self._append_statement(statement)

    def _rewrite_other_statement(self, statement: Statement) -> None:
        match statement:
            case CallStatement():
                statement.call = self._rewrite_root(statement, statement.call)
            case Return() if statement.value:
                statement.value = self._rewrite_root(statement, statement.value)
            case If():
                statement.condition = self._rewrite_root(statement, statement.condition)
            case Switch():
                statement.selector = self._rewrite_root(statement, statement.selector)
            case ParallelAssignment():
                for assignment in statement.assignments:
                    self._rewrite_assignment(assignment)
                for assignment in statement.assignments:
                    self._record_write(_get_region(find_root_symbol(assignment.target)))
            case Discard():
                self._record_clobber()
            case Loop():
                # The declarations of the body are in scope in `continuing`.
                outer, body = self._scope, self._enter_scope(statement)
                self._rewrite_statements(statement.body)
                statement.body, statement.continuing = body.statements, self.rewrite_block(statement.continuing)
                self._scope, body.is_open = outer, False
                return
        for block in statement.blocks:
            block[:] = self.rewrite_block(block)

    def _rewrite_assignment(self, assignment: Assignment) -> None:
        assignment.value = self._rewrite_root(assignment, assignment.value)
        if assignment.target.operands:
            assignment.target = self._rewrite_expression(assignment.target)
            assignment.sources = self._sources

    def _finish_assignment(self, assignment: Assignment) -> None:
        target = assignment.target
        symbol = target.symbol if type(target) is Identifier else find_root_symbol(target)
        if type(symbol) is not Local or symbol.storage is not Storage.IMMUTABLE:
            self._record_write(_get_region(symbol))
            self._append_statement(assignment)
            return
        if symbol.type.kind is TypeKind.MATRIX:
            # Rebuilding may have replaced its columns with simple rows.
            self._operation_count = sum(not node.is_simple for node in iter_nodes(assignment.value))
        scope = self._scope
        definition = _Definition(
            assignment, scope, len(scope.statements), self._time, self._reads, self._operation_count
        )
        self._append_statement(assignment, definition)
        if symbol.is_inlinable:
            self.definitions[symbol] = definition
            if len(assignment.sources) > _MAX_SOURCE_COUNT:
                assignment.sources = list(dict.fromkeys(assignment.sources))[:_MAX_SOURCE_COUNT]

    def _append_statement(self, statement: Statement, definition: _Definition | None = None) -> None:
        self._scope.statements.append(statement)
        self._scope.definitions.append(definition)

    def _rewrite_short_circuit(self, statement: ShortCircuit) -> None:
        """Produce one expression if all of the body is inlined into the right operand, and otherwise an `if`."""
        result, operator = statement.result, statement.operator
        left = self._rewrite_root(statement, statement.left)
        left_reads, left_sources, left_count = self._reads, statement.sources, self._operation_count
        outer, body = self._scope, self._enter_scope()
        self._rewrite_statements(statement.body)
        right_assignment = Assignment(statement.sources[:1], result, statement.right)
        self._rewrite_assignment(right_assignment)
        self._scope, body.is_open = outer, False
        if all(
            definition and definition.is_inlined and not definition.is_referenced for definition in body.definitions
        ):
            self._reads |= left_reads
            self._operation_count += left_count + 1
            value = make_binary(operator, BOOL, left, right_assignment.value)
            self._finish_assignment(Assignment([*left_sources, *right_assignment.sources], result, value))
        else:
            assert type(result.symbol) is Local
            result.symbol.storage = Storage.FUNCTION
            self._append_statement(Assignment(left_sources, result, left))
            condition = result if operator == "&&" else negate_condition(result)
            self._append_statement(If(left_sources, condition, [*body.statements, right_assignment]))

    # Expressions.

    def _rewrite_root(self, statement: Statement, root: Expression) -> Expression:
        """Begin `statement`, and add the sources of what is inlined into `root` to its own."""
        self._reads, self._sources = set(), statement.sources
        # Where the statement only passes a local on, keeping the local would shorten nothing.
        self._operation_count, self._is_copy = 0, type(root) is Identifier
        rewritten = self._rewrite_identifier(root) if type(root) is Identifier else self._rewrite_expression(root)
        statement.sources = self._sources
        return rewritten

    def _rewrite_expression(self, node: Expression) -> Expression:
        if type(node) is Identifier:
            return self._rewrite_identifier(node)
        if not node.operands and type(node) is not Call:
            return node
        self._operation_count += not node.is_simple
        if type(node) is Binary and node.operator in ("&&", "||"):
            return self._rewrite_logical_operation(node)
        operands, is_changed = [], False
        for operand in node.operands:
            rewritten = self._rewrite_expression(operand)
            is_changed |= rewritten is not operand
            operands.append(rewritten)
        if type(node) is Call and node.effect is not Effect.NONE:
            self._record_effect(node)
        return replace_operands(node, operands) if is_changed else node

    def _rewrite_logical_operation(self, node: Binary) -> Expression:
        """Switch to `&` or `|` if skipping the evaluation of the right operand has become observable."""
        left = self._rewrite_expression(node.operands[0])
        earlier_reads, self._reads = self._reads, set()
        right = self._rewrite_expression(node.operands[1])
        can_skip = self._reads.isdisjoint((_SIDE_EFFECT, _ACTIVE_INVOCATIONS))
        self._reads |= earlier_reads
        return make_binary(node.operator if can_skip else node.operator[0], node.type, left, right, node.value)

    def _rewrite_identifier(self, node: Identifier) -> Expression:
        symbol = node.symbol
        if symbol.storage is not Storage.IMMUTABLE:
            self._reads.add(_SHARED_MEMORY if symbol.storage is Storage.SHARED else symbol)
            return node
        if type(symbol) is not Local or (definition := self.definitions.get(symbol)) is None:
            return node
        value = definition.statement.value
        is_repeatable = value.is_simple and _SHARED_MEMORY not in definition.reads
        if (is_repeatable or self._use_counts[symbol] <= 2) and self._can_move(definition):
            operation_count = self._operation_count + definition.operation_count
            if is_repeatable or self._is_copy or operation_count <= _MAX_OPERATION_COUNT:
                self._operation_count = operation_count
                self._reads |= definition.reads
                self._sources = [*self._sources, *definition.statement.sources]
                definition.is_inlined = True
                return value
        definition.is_referenced = True
        return node

    def _can_move(self, definition: _Definition) -> bool:
        """Return whether evaluating `definition` at the current statement gives the same results."""
        reads = definition.reads
        if definition.statement.value.is_simple and not reads:
            return definition.scope.is_open
        if _SIDE_EFFECT in reads:
            return definition.scope is self._scope and self._can_delay_side_effect(definition)
        if not definition.scope.is_open or definition.scope.loop is not self._scope.loop:
            return False
        time = definition.time
        for region in reads:
            if self._write_times.get(region, 0) > time:
                return False
            if self._clobber_time > time and region.storage is not Storage.FUNCTION:
                return False
        return True

    def _can_delay_side_effect(self, effect: _Definition) -> bool:
        """Return whether only a few definitions follow `effect`, none of which can observe when it happens."""
        definitions = self._scope.definitions
        if len(definitions) - effect.index - 1 > _MAX_SIDE_EFFECT_DELAY:
            return False
        later_reads = [later.reads if later else None for later in definitions[effect.index + 1 :]]
        # A call, however deep in the expression, may write each variable whose address it is passed.
        return all(
            reads is not None
            and all(
                region.storage is Storage.FUNCTION
                and region not in effect.reads
                and self._write_times.get(region, 0) < self._clobber_time
                for region in reads
            )
            for reads in (*later_reads, self._reads)
        )

    # Writes.

    def _record_effect(self, call: Call) -> None:
        self._reads.add(_REGIONS_BY_EFFECT[call.effect])
        if call.effect is Effect.WRITES_SHARED:
            self._record_write(_SHARED_MEMORY)
        elif call.effect is Effect.WRITES_ANY:
            self._record_clobber()
            for argument in call.operands:
                if argument.type.kind is TypeKind.POINTER:
                    self._record_write(_get_region(find_root_symbol(argument)))

    def _record_write(self, region: _Region | None) -> None:
        if region is not None:
            self._time += 1
            self._write_times[region] = self._time

    def _record_clobber(self) -> None:
        self._time += 1
        self._clobber_time = self._time
