"""Counts the uses of each symbol, for the passes that remove definitions."""

from collections import Counter

from ..ast.expressions import Expression, Global, Identifier, Local
from ..ast.statements import Assignment, FunctionBody, ShortCircuit, iter_blocks

type UseCounts = Counter[Local | Global]
"""The assignment that defines a local counts as one of its uses."""


def count_uses(function: FunctionBody) -> UseCounts:
    nodes: list[Expression] = []
    for block in iter_blocks(function.statements):
        for statement in block:
            if type(statement) is Assignment:
                nodes += statement.value, statement.target
            else:
                nodes += statement.expressions
                if type(statement) is ShortCircuit:
                    nodes.append(statement.result)
    for node in nodes:
        nodes += node.operands
    return Counter([*[node.symbol for node in nodes if type(node) is Identifier], *function.live_out])
