"""Turns temporary variables into value locals, which inlining can then remove.

A variable is promoted if it is only ever assigned whole, and each read sees one known store: the last before it, in the
same block or an enclosing one. Each store then defines a value of its own.
"""

from collections import defaultdict
from collections.abc import Iterable
from copy import replace
from dataclasses import dataclass, field

from ..ast.constructors import make_identifier
from ..ast.expressions import (
    AddressOf,
    Call,
    Effect,
    EvaluationStage,
    Expression,
    Identifier,
    Local,
    Storage,
    find_root_symbol,
)
from ..ast.statements import Assignment, FunctionBody, Loop, ParallelAssignment, ShortCircuit, Statement
from .editing import replace_locals


@dataclass(slots=True, eq=False)
class _Scope:
    is_open: bool = True


@dataclass(slots=True, eq=False)
class _Store:
    statement: Assignment
    scope: _Scope
    loop_depth: int
    readers: list[Statement] = field(default_factory=list)


def promote_variables(function: FunctionBody) -> None:
    candidates = {
        local
        for local in function.locals
        if local.storage is Storage.FUNCTION and not (local.source_name or local.is_declared or local.initializer)
    }
    if not candidates:
        return
    finder = _StoreFinder(candidates)
    finder.visit_block(function.statements)
    for variable, stores in finder.stores.items():
        if variable in candidates:
            _split_variable(variable, stores, function)


def _split_variable(variable: Local, stores: list[_Store], function: FunctionBody) -> None:
    """The last of `stores` defines `variable` itself, and each other a new local."""
    variable.storage, variable.is_inlinable, variable.is_loop_carried = Storage.IMMUTABLE, True, False
    for store in stores:
        local = variable
        if store is not stores[-1]:
            local = replace(variable, origin=variable.name)
            function.locals.append(local)
            for reader in store.readers:
                replace_locals(reader, {variable: local})
        store.statement.target = make_identifier(local, store.statement.target.type)


class _StoreFinder:
    """Finds the store that each read sees, and removes from `candidates` each variable that cannot be promoted."""

    def __init__(self, candidates: set[Local]) -> None:
        self.stores: dict[Local, list[_Store]] = defaultdict(list)
        self._candidates = candidates
        self._constant_copies: dict[Local, Local] = {}
        """The values that are loaded from a variable while it holds a constant, each with that variable."""
        self._loops: list[_Scope] = []
        self._reading_loops: dict[Local, _Scope] = {}
        """The outermost loop that reads a store from before it. Its next iteration would see any store within it."""

    def visit_block(self, block: list[Statement], owner: ShortCircuit | None = None) -> None:
        scope = _Scope()
        for statement in block:
            self._visit_statement(statement, scope)
        if owner:
            self._visit_expressions([owner.right], owner)
        scope.is_open = False

    def _visit_statement(self, statement: Statement, scope: _Scope) -> None:
        if type(statement) is Assignment:
            self._visit_expressions([statement.value], statement)
            if type(statement.target) is not Identifier:
                self._candidates.discard(find_root_symbol(statement.target))
                self._visit_expressions([statement.target], statement)
            elif (local := statement.local) in self._candidates:
                self._record_store(local, _Store(statement, scope, len(self._loops)))
        elif type(statement) is ParallelAssignment:
            self._candidates.difference_update([assignment.local for assignment in statement.assignments])
            for assignment in statement.assignments:
                self._visit_expressions([assignment.value], assignment)
        elif type(statement) is ShortCircuit:
            self._visit_expressions([statement.left], statement)
            self.visit_block(statement.body, statement)
        elif type(statement) is Loop:
            self._loops.append(_Scope())
            self.visit_block(statement.body)
            self.visit_block(statement.continuing)
            self._loops.pop().is_open = False
        else:
            self._visit_expressions(statement.expressions, statement)
            for block in statement.blocks:
                self.visit_block(block)

    def _visit_expressions(self, nodes: Iterable[Expression], reader: Statement, is_argument: bool = False) -> None:
        for node in nodes:
            if type(node) is AddressOf:
                self._candidates.discard(find_root_symbol(node))
            if node.operands:
                self._visit_expressions(node.operands, reader, type(node) is Call and node.effect is Effect.WRITES_ANY)
            elif type(node) is Identifier and type(symbol := node.symbol) is Local:
                if symbol in self._candidates:
                    self._record_read(symbol, reader, is_argument)
                elif symbol in self._constant_copies and not is_argument:
                    self._candidates.discard(self._constant_copies[symbol])

    def _record_store(self, variable: Local, store: _Store) -> None:
        loop, stores = self._reading_loops.get(variable), self.stores[variable]
        # One ShortCircuit cannot read two stores of a variable, as its operands are rewritten together.
        is_in_short_circuit = stores and any(type(reader) is ShortCircuit for reader in stores[-1].readers)
        if (loop and loop.is_open) or is_in_short_circuit:
            self._candidates.discard(variable)
        stores.append(store)

    def _record_read(self, variable: Local, reader: Statement, is_argument: bool) -> None:
        stores = self.stores[variable]
        store = stores[-1] if stores and stores[-1].scope.is_open else None
        if not store:
            self._candidates.discard(variable)
            return
        # Operations on a variable have no guards against constant operands, but a call to a function needs none.
        if store.statement.value.stage is not EvaluationStage.RUNTIME and not is_argument:
            match reader:
                case Assignment(value=Identifier(), local=Local(is_inlinable=True) as copy):
                    self._constant_copies[copy] = variable
                case _:
                    self._candidates.discard(variable)
        store.readers.append(reader)
        loop = self._reading_loops.get(variable)
        if store.loop_depth < len(self._loops) and not (loop and loop.is_open):
            self._reading_loops[variable] = self._loops[store.loop_depth]
