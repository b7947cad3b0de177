"""Predicts where WGSL's uniformity analysis would reject a function.

SPIR-V requires that all invocations reach a barrier or derivative; WGSL requires that fixed rules prove it. For
derivatives and subgroup operations the check can be turned off. For a barrier it cannot, so a value that is dynamically
uniform, such as a load from one address, is passed through workgroupUniformLoad, and anything else is left to
`barrier_branches`.
"""

from collections.abc import Hashable, Iterator
from enum import StrEnum
from typing import NamedTuple

from ...grammar import Op
from ...model import Function, Instruction
from ..opcodes import DERIVATIVE_OPS, IMPLICIT_LOD_OPS, SUBGROUP_OPS
from ..query import QueryDatabase, query
from .barriers import needs_workgroup_barrier
from .dependence_graph import (
    DependenceGraph,
    build_dependence_graph,
    find_dependences,
    iter_argument_edges,
)
from .recursion import find_recursive_calls
from .usage import collect_callers, is_handle_type


class UniformityRule(StrEnum):
    """The value of the last two is the name of WGSL's triggering rule."""

    BARRIER = "barrier"
    DERIVATIVE = "derivative_uniformity"
    SUBGROUP = "subgroup_uniformity"


_OPS_BY_RULE = {
    UniformityRule.BARRIER: frozenset({Op.ControlBarrier, Op.MemoryBarrier}),
    UniformityRule.DERIVATIVE: DERIVATIVE_OPS | IMPLICIT_LOD_OPS,
    UniformityRule.SUBGROUP: SUBGROUP_OPS,
}


class UniformityViolation(NamedTuple):
    inst: Instruction
    """It requires uniform control flow."""
    non_uniform_source: Instruction


class UniformityRequirements(NamedTuple):
    """What one rule requires of a function."""

    inputs: frozenset[int]
    """The positions of the parameters that callers must keep uniform, besides their own control flow."""
    unproven_values: frozenset[Instruction]
    """Loads, calls and branches whose result or condition must pass through workgroupUniformLoad."""
    violations: tuple[UniformityViolation, ...]


@query
def find_affected_functions(database: QueryDatabase, rule: UniformityRule) -> frozenset[Function]:
    instructions = database.find_by_opcode(*_OPS_BY_RULE[rule])
    if not instructions:
        return frozenset()
    # A function that leads to recursion is rejected or omitted, and would make the queries cyclic.
    return collect_callers(database, instructions) - collect_callers(database, find_recursive_calls(database))


@query
def analyze_uniformity(
    database: QueryDatabase, function: Function, rule: UniformityRule
) -> UniformityRequirements | None:
    """Return None if `function` neither contains nor calls an instruction that `rule` applies to."""
    if function not in find_affected_functions(database, rule):
        return None
    graph = build_dependence_graph(database, function)
    visited: set[Hashable] = set()
    results = {
        inst: find_dependences(database, graph, nodes, visited)
        for inst, nodes in iter_required_nodes(database, graph, rule)
    }
    if not results:
        return None
    violations = []
    for inst, dependences in results.items():
        # Only for a barrier is it worth proving a value uniform.
        unproven = None if rule is UniformityRule.BARRIER else min(dependences.unproven_values, default=None)
        if source := dependences.non_uniform_source or unproven:
            violations.append(UniformityViolation(inst, source))
    return UniformityRequirements(
        frozenset().union(*(dependences.inputs for dependences in results.values())),
        frozenset().union(*(dependences.unproven_values for dependences in results.values())),
        tuple(violations),
    )


def iter_required_nodes(
    database: QueryDatabase, graph: DependenceGraph, rule: UniformityRule
) -> Iterator[tuple[Instruction, list[Hashable]]]:
    """Yield each instruction that `rule` applies to, with the nodes that must be uniform for it."""
    for inst in database.get_body(graph.function):
        if inst.template.is_malformed or inst.block not in graph.control:
            continue
        control = graph.control[inst.block]
        if inst.op in _OPS_BY_RULE[rule]:
            if rule is not UniformityRule.BARRIER or needs_workgroup_barrier(database, inst):
                yield inst, [control, *(operand for operand in inst.ids if is_handle_type(operand.type))]
        elif inst.op == Op.FunctionCall:
            callee = database.find_function(inst.operands[0])
            if callee and (requirements := analyze_uniformity(database, callee, rule)):
                yield inst, [control, *iter_argument_edges(database, graph, inst, requirements.inputs)]
