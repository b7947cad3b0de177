"""Edits of statements that several passes make."""

from collections.abc import Mapping, Set
from copy import replace

from ...model import Instruction
from ..ast.expressions import Expression, Identifier, Local
from ..ast.statements import Assignment, CallStatement, If, Return, ShortCircuit, Statement, Switch

_EXPRESSION_FIELDS: dict[type, tuple[str, ...]] = {
    Assignment: ("target", "value"),
    CallStatement: ("call",),
    Return: ("value",),
    If: ("condition",),
    Switch: ("selector",),
    ShortCircuit: ("left", "right"),
}


def replace_locals(statement: Statement, replacements: Mapping[Local, Local]) -> None:
    """Rewrite the expressions of `statement` itself, but not those in its blocks."""
    for name in _EXPRESSION_FIELDS.get(type(statement), ()):
        if expression := getattr(statement, name):
            setattr(statement, name, _replace_in_expression(expression, replacements))


def _replace_in_expression(node: Expression, replacements: Mapping[Local, Local]) -> Expression:
    if type(node) is Identifier:
        local = replacements.get(node.symbol) if type(node.symbol) is Local else None
        return replace(node, symbol=local) if local else node
    operands, is_changed = [], False
    for operand in node.operands:
        operands.append(_replace_in_expression(operand, replacements))
        is_changed |= operands[-1] is not operand
    return replace(node, operands=tuple(operands)) if is_changed else node


def remove_statements(block: list[Statement], removed: Set[Statement]) -> None:
    """The sources of each removed statement pass to the next that remains, or else to the last."""
    if not removed:
        return
    kept: list[Statement] = []
    sources: list[Instruction] = []
    for statement in block:
        if statement in removed:
            sources += statement.sources
            continue
        if sources:
            statement.sources, sources = [*statement.sources, *sources], []
        kept.append(statement)
    if sources and kept:
        kept[-1].sources = [*kept[-1].sources, *sources]
    block[:] = kept
