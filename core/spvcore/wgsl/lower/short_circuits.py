"""Recognizes the selection constructs that compilers emit for `&&` and `||`."""

from collections.abc import Mapping
from typing import NamedTuple

from ...grammar import Op
from ...model import Block, Instruction, Symbol
from ..analysis.structure import IfNode, JumpNode, Node, get_terminator
from ..query import QueryDatabase
from .phis import IncomingValues


class ShortCircuitPattern(NamedTuple):
    """A selection whose only purpose is to skip the evaluation of `right`."""

    operator: str
    left: Symbol
    right: Symbol
    nodes: list[Node]
    """They compute `right`."""
    phi: Instruction
    negation: Instruction | None
    """An OpLogicalNot of `left` that only the branch uses, and that is not translated."""


def match_short_circuit(
    database: QueryDatabase, node: Node, phis: Mapping[Block | None, dict[Instruction, IncomingValues]]
) -> ShortCircuitPattern | None:
    if not phis or not isinstance(node, IfNode):
        return None
    is_and = len(node.otherwise) == 1
    evaluating, skipping = (node.then, node.otherwise) if is_and else (node.otherwise, node.then)
    match skipping, evaluating:
        case [JumpNode(target=merge, exit=None)], [_, *_, JumpNode(exit=None) as last] if last.target is merge:
            pass
        case _:
            return None
    if len(phis.get(merge, ())) != 1 or len(merge.predecessors) != 2 or merge.dominator is not node.block:
        return None
    ((phi, incoming),) = phis[merge].items()
    condition, skipped_value, right = (
        get_terminator(node.block).ids[0],
        incoming.get(node.block),
        incoming.get(last.source),
    )
    if not (skipped_value and right and phi.type.is_bool and condition.type.is_bool and right.type.is_bool):
        return None
    skipped_op = database.get_id_info(skipped_value).op
    if skipped_value is condition or skipped_op == (Op.ConstantFalse if is_and else Op.ConstantTrue):
        return ShortCircuitPattern("&&" if is_and else "||", condition, right, evaluating[:-1], phi, None)
    test = database.find_definition(condition)
    is_negation = test and test.op == Op.LogicalNot and test.block is node.block and test.operands == [skipped_value]
    if is_negation and database.count_uses(condition) == 1:
        return ShortCircuitPattern("||" if is_and else "&&", skipped_value, right, evaluating[:-1], phi, test)
    return None
