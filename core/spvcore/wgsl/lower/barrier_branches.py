"""Makes barriers acceptable to WGSL where they are uniform in fact, but not by its rules.

WGSL treats a struct, a vector or a private variable as non-uniform as soon as any of it may be. So each branch that
decides whether a barrier is reached, and at which no invocations diverge, passes its condition through
workgroupUniformLoad. That is a barrier too, but it depends only on branches that the first one depends on.
"""

from collections.abc import Hashable, Iterable, Set

from ...grammar import Op
from ...grammar.names import ExecutionModel
from ...model import Function, Instruction
from ..analysis.dependence_graph import (
    build_dependence_graph,
    find_dependences,
    iter_argument_edges,
    iter_controlling_branches,
)
from ..analysis.uniformity import (
    UniformityRequirements,
    UniformityRule,
    UniformityViolation,
    analyze_uniformity,
    find_affected_functions,
    iter_required_nodes,
)
from ..analysis.usage import is_handle_type
from ..errors import TranslationError
from ..globals.workgroup_size import translate_workgroup_size
from ..query import QueryDatabase, query
lazy from ..analysis.divergence import find_divergent_branches
lazy from ..analysis.interpreter import InconclusiveError

_RULE = UniformityRule.BARRIER


@query
def get_barrier_requirements(database: QueryDatabase, function: Function) -> UniformityRequirements | None:
    """Like `analyze_uniformity`, but with only the violations that remain once branches are proved uniform."""
    requirements = analyze_uniformity(database, function, _RULE)
    if requirements is None or not database.get_entry_points([function]):
        return requirements
    try:
        divergent = _find_all_divergent_branches(database)
    except TranslationError:
        # Lowering reports the failure at its own line.
        return requirements
    return requirements if divergent is None else _prove_branches(database, function, divergent)


@query
def _find_all_divergent_branches(database: QueryDatabase) -> frozenset[Instruction] | None:
    """Return None if WGSL's own rules accept every barrier, or if the branches cannot be analyzed."""
    functions = find_affected_functions(database, _RULE)
    results = (analyze_uniformity(database, one, _RULE) for one in functions if database.get_entry_points([one]))
    if not any(requirements and requirements.violations for requirements in results):
        return None
    divergent: set[Instruction] = set()
    for entry in database.get_entry_points(functions):
        model, function_id, *_ = database.get_operands(entry)
        function = database.find_function(function_id) if entry.op == Op.EntryPoint else None
        if function is None or model != ExecutionModel.GLCompute:
            return None
        unit_dimensions = tuple(size.value == 1 for size in translate_workgroup_size(database, entry))
        try:
            divergent |= find_divergent_branches(database, function, unit_dimensions)
        except InconclusiveError:
            return None
    return frozenset(divergent)


def _prove_branches(database: QueryDatabase, function: Function, divergent: Set[Instruction]) -> UniformityRequirements:
    graph = build_dependence_graph(database, function)
    visited: set[Hashable] = set()
    unproven, violations = set(), []
    for inst, _ in iter_required_nodes(database, graph, _RULE):
        branches = list(iter_controlling_branches(graph, inst.block, visited))
        unproven |= {branch for branch in branches if not _is_accepted(database, function, branch.ids[:1])}
        causes = [branch.ids[0] for branch in sorted(branches) if branch in divergent]
        # A computed handle puts the call in a `switch`.
        causes += [one for one in inst.ids if is_handle_type(one.type) and not _is_accepted(database, function, [one])]
        if causes:
            source = find_dependences(database, graph, causes[:1], set(), visited).non_uniform_source
            violations.append(UniformityViolation(inst, source or database.find_definition(causes[0]) or inst))
    return UniformityRequirements(frozenset(), frozenset(unproven - divergent), tuple(violations))


@query
def _find_barrier_control(database: QueryDatabase, function: Function) -> frozenset[Hashable]:
    """Return the control nodes that the barriers of `function` depend on, all of which are made uniform."""
    graph = build_dependence_graph(database, function)
    visited: set[Hashable] = set()
    for inst, _ in iter_required_nodes(database, graph, _RULE):
        list(iter_controlling_branches(graph, inst.block, visited))
    return frozenset(visited)


def _is_accepted(database: QueryDatabase, function: Function, nodes: Iterable[Hashable]) -> bool:
    """Return whether WGSL's rules prove `nodes` uniform, with the arguments of every call of `function`."""
    graph = build_dependence_graph(database, function)
    dependences = find_dependences(database, graph, nodes, set(), _find_barrier_control(database, function))
    if dependences.non_uniform_source or dependences.unproven_values:
        return False
    return all(_is_parameter_accepted(database, function, position) for position in dependences.inputs)


@query
def _is_parameter_accepted(database: QueryDatabase, function: Function, position: int) -> bool:
    for call in database.get_users(function.header.result) if function.header.result else ():
        if call.op == Op.FunctionCall and call.function in find_affected_functions(database, _RULE) and call.function:
            edges = iter_argument_edges(database, build_dependence_graph(database, call.function), call, {position})
            if not _is_accepted(database, call.function, edges):
                return False
    return True
