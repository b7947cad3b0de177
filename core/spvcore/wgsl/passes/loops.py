"""Recovers `while` and `for` loops from `loop` statements that begin with their exit test."""

from collections.abc import Container

from ..ast.behaviors import has_continue
from ..ast.constructors import negate_condition
from ..ast.expressions import (
    Binary,
    Constant,
    Conversion,
    EvaluationStage,
    Expression,
    Identifier,
    Local,
    collect_locals,
)
from ..ast.statements import Assignment, Break, FunctionBody, If, LocalDeclaration, Loop, Statement, iter_blocks
from .declarations import Lifetimes
from .rebuilding import replace_operands


def recover_loop_headers(function: FunctionBody, lifetimes: Lifetimes) -> None:
    # Inner blocks first, so that an inner counter is no longer declared in the outer loop's body.
    for block in reversed(list(iter_blocks(function.statements))):
        rewritten: list[Statement] = []
        for statement in block:
            if type(statement) is Loop:
                _recover_header(statement, rewritten, lifetimes)
            rewritten.append(statement)
        block[:] = rewritten


def _recover_header(loop: Loop, preceding: list[Statement], lifetimes: Lifetimes) -> None:
    """Move the exit test of `loop` into its header, with the counter's declaration from `preceding` if it has one."""
    if loop.condition or not (found := _find_exit_test(loop.body)):
        return
    exit_test, condition = found
    tail = loop.continuing or ([] if has_continue(loop.body) else loop.body)
    update = _find_update(loop, tail, condition)
    if loop.continuing and not (update and len(loop.continuing) == 1):
        return
    if update and (counter := _take_counter_declaration(loop, update, preceding, lifetimes)):
        loop.initializer, loop.sources = counter, [*loop.sources, *counter.sources]
    if loop.initializer or loop.continuing:
        assert update
        tail.remove(update)
        loop.update, loop.sources = update, [*loop.sources, *update.sources]
    loop.condition, loop.sources = negate_condition(condition), [*loop.sources, *exit_test.sources]
    loop.body.remove(exit_test)


def _find_exit_test(body: list[Statement]) -> tuple[If, Expression] | None:
    """Return the test that begins `body`, and its condition as the header can evaluate it."""
    match body[:2]:
        case [If(then=[Break()], otherwise=[]) as test, *_]:
            return test, test.condition
        # DXC converts a signed counter once, for both the test and the body.
        case [
            LocalDeclaration(initializer=Conversion(operands=(Identifier(),)) as conversion) as declaration,
            If(condition=Binary(operands=(Identifier() as left, right)), then=[Break()], otherwise=[]) as test,
        ] if left.symbol is declaration.local and not declaration.is_mutable and right.is_simple:
            if declaration.local not in collect_locals(right):
                return test, replace_operands(test.condition, [conversion, right])
    return None


def find_counter_update(tail: list[Statement], counters: Container[Local] | None = None) -> Assignment | None:
    """Return the last step of a variable by a constant, such as `i++`, that could be moved to the end of `tail`.

    If `counters` is given, the variable must be one of them.
    """
    used_later: set[Local] = set()
    for statement in reversed(tail):
        if type(statement) is not Assignment:
            break
        match statement.value:
            case Binary(operands=(left, Constant())) if left == statement.target and (local := statement.local):
                if local not in used_later and (counters is None or local in counters):
                    return statement
        used_later.update(collect_locals(*statement.expressions))
    return None


def _find_update(loop: Loop, tail: list[Statement], condition: Expression) -> Assignment | None:
    """Return an assignment that can end `tail`, unless it uses a local that is out of scope in the header of `loop`."""
    if not tail or not isinstance(last := tail[-1], Assignment):
        return None
    update = find_counter_update(tail, collect_locals(condition)) or last
    declared = {statement.local for statement in loop.body if isinstance(statement, LocalDeclaration)}
    return update if declared.isdisjoint(collect_locals(update.target, update.value)) else None


def _take_counter_declaration(
    loop: Loop, update: Assignment, preceding: list[Statement], lifetimes: Lifetimes
) -> LocalDeclaration | None:
    """Remove and return the declaration in `preceding` of a counter that only `loop` uses, if it can be moved there."""
    is_last = True
    for index in reversed(range(len(preceding))):
        statement = preceding[index]
        if isinstance(statement, LocalDeclaration) and statement.local is update.local:
            initializer = statement.initializer
            is_movable = initializer and (is_last or initializer.stage is not EvaluationStage.RUNTIME)
            if not is_movable or lifetimes.is_used_after(statement.local, loop):
                return None
            del preceding[index]
            return statement
        if not isinstance(statement, LocalDeclaration | Assignment):
            return None
        if update.local in collect_locals(*statement.expressions):
            return None
        is_last = is_last and not statement.expressions
    return None
