"""Replaces an `if` that only chooses the value of one variable with `select`, `&&` or `||`.

Terms:
    arm: a branch that defines some unnamed values, and then assigns the variable.
"""

from typing import NamedTuple

from ..ast.constructors import make_call, make_identifier, negate_condition
from ..ast.expressions import (
    Binary,
    Call,
    Constant,
    EvaluationStage,
    Expression,
    Identifier,
    IndexAccess,
    Local,
    Storage,
    collect_locals,
    is_shared_symbol,
    iter_nodes,
)
from ..ast.statements import Assignment, FunctionBody, If, ParallelAssignment, ShortCircuit, Statement, iter_blocks
from ..ast.types import BOOL

_MAX_SPECULATED_OPERATIONS = 2
"""In each arm. `select` evaluates both."""
_MAX_ARM_LENGTH = 24
_SAFE_FUNCTIONS = frozenset({"abs", "min", "max", "floor", "ceil", "dot"})


class _Arm(NamedTuple):
    definitions: list[Statement]
    store: Assignment


def convert_branches_to_selects(function: FunctionBody) -> None:
    # Inner blocks first, so that `a && (b || c)` is found from the inside.
    for block in reversed(list(iter_blocks(function.statements))):
        if If in map(type, block):
            rewritten: list[Statement] = []
            for statement in block:
                if type(statement) is not If or not _convert_if(statement, rewritten, function):
                    rewritten.append(statement)
            block[:] = rewritten


def _convert_if(statement: If, preceding: list[Statement], function: FunctionBody) -> bool:
    """Append the replacement of `statement` to `preceding`, and return whether there is one."""
    # A phi is assigned before the `if` in place of an empty branch.
    has_default = not (statement.then and statement.otherwise)
    if_true = _match_arm(statement.then or preceding[-1:])
    if_false = if_true and _match_arm(statement.otherwise or preceding[-1:])
    if not if_true or not if_false or not (statement.then or statement.otherwise):
        return False
    target = if_true.store.target
    if target != if_false.store.target or statement.condition.stage is EvaluationStage.CONST:
        return False
    default = if_false if statement.then else if_true
    if has_default and not (_can_speculate(default) and _is_independent(statement, default.store.local)):
        return False
    replacement = _build_short_circuit(statement, if_true, if_false, function) or _build_select(
        statement, if_true, if_false
    )
    if replacement:
        preceding[len(preceding) - has_default :] = replacement
    return bool(replacement)


def _match_arm(block: list[Statement]) -> _Arm | None:
    if not 0 < len(block) <= _MAX_ARM_LENGTH:
        return None
    *definitions, store = block
    if type(store) is ParallelAssignment and len(store.assignments) == 1:
        store = store.assignments[0]
    if type(store) is not Assignment or type(target := store.target) is not Identifier:
        return None
    is_variable = target.symbol.storage in (Storage.FUNCTION, Storage.PRIVATE) and target.type.is_scalar_or_vector
    return _Arm(definitions, store) if is_variable and all(map(_is_unnamed_definition, definitions)) else None


def _is_unnamed_definition(statement: Statement) -> bool:
    if type(statement) is ShortCircuit:
        return len(statement.body) <= _MAX_ARM_LENGTH and all(map(_is_unnamed_definition, statement.body))
    return type(statement) is Assignment and statement.local is not None and statement.local.is_inlinable


def _is_independent(statement: If, variable: Local | None) -> bool:
    """Return whether `statement` mentions `variable` only to assign it, so that the store before it can be removed."""
    statements = [inner for block in iter_blocks([statement]) for inner in block]
    used = collect_locals(*(expression for inner in statements for expression in inner.expressions))
    return variable is not None and used.count(variable) == 1


def _build_short_circuit(statement: If, if_true: _Arm, if_false: _Arm, function: FunctionBody) -> list[Statement]:
    target, condition = if_true.store.target, statement.condition
    if target.type != BOOL or condition.stage is not EvaluationStage.RUNTIME:
        return []
    for skipping, evaluating in ((if_false, if_true), (if_true, if_false)):
        skipped_value = skipping.store.value
        if type(skipped_value) is Constant and not skipping.definitions:
            is_negated = bool(skipped_value.value) == (skipping is if_false)
            left = negate_condition(condition) if is_negated else condition
            right, sources = evaluating.store.value, [*if_true.store.sources, *if_false.store.sources]
            if type(right) is Constant and right.value != skipped_value.value and not evaluating.definitions:
                return [Assignment([*statement.sources, *sources], target, left)]
            local = Local(BOOL, Storage.IMMUTABLE, "condition", statement.sources, is_inlinable=True)
            function.locals.append(local)
            result, operator = make_identifier(local, BOOL), "||" if skipped_value.value else "&&"
            return [
                ShortCircuit(statement.sources, result, operator, left, evaluating.definitions, right),
                Assignment(sources, target, result),
            ]
    return []


def _build_select(statement: If, if_true: _Arm, if_false: _Arm) -> list[Statement]:
    if not (_can_speculate(if_true) and _can_speculate(if_false)):
        return []
    target = if_true.store.target
    value = make_call("select", target.type, if_false.store.value, if_true.store.value, statement.condition)
    sources = [*statement.sources, *if_true.store.sources, *if_false.store.sources]
    return [*if_false.definitions, *if_true.definitions, Assignment(sources, target, value)]


def _can_speculate(arm: _Arm) -> bool:
    """Return whether `arm` is cheap, and harmless to evaluate where its condition does not hold."""
    values = [one.value for one in (*arm.definitions, arm.store) if type(one) is Assignment]
    nodes = list(iter_nodes(*values))
    return (
        len(values) > len(arm.definitions)
        and sum(not node.is_simple for node in nodes) <= _MAX_SPECULATED_OPERATIONS
        and all(map(_is_safe_operation, nodes))
    )


def _is_safe_operation(node: Expression) -> bool:
    """The condition may be what prevents a data race, an index out of bounds or a division by zero."""
    match node:
        case Identifier():
            return not is_shared_symbol(node.symbol)
        case IndexAccess():
            base, index = node.operands
            return index.stage is EvaluationStage.CONST and base.type.length > 0
        case Binary():
            return node.operator not in ("/", "%")
        case Call():
            return node.function in _SAFE_FUNCTIONS
    return True
