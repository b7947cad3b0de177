"""The graph that WGSL's uniformity analysis follows: what each value and each point of control depends on.

A node is a Symbol, for an SSA value, or an instance of one of the classes here. Edges are computed on demand.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from ...grammar import Op
from ...grammar.names import StorageClass
from ...model import Block, Function, Instruction, Symbol, get_order_key
from ..opcodes import ATOMIC_OPS, DERIVATIVE_OPS, IMPLICIT_LOD_OPS, SUBGROUP_OPS, is_debug_instruction
from ..query import QueryDatabase, query
from .built_ins import BUILT_IN_INPUTS
from .discard import may_return_on_kill
from .interface import get_built_in_decorations, is_entry_point_local
from .resources import BufferKind, get_buffer_kind
from .structure import (
    BlockNode,
    Exit,
    IfNode,
    JumpNode,
    LoopNode,
    Node,
    SwitchNode,
    TerminatorNode,
    get_branches,
    get_own_exits,
    get_terminator,
)
from .structurizer import structurize_cfg
from .usage import get_parameters, is_handle_type

NON_UNIFORM_OPS = DERIVATIVE_OPS | IMPLICIT_LOD_OPS | SUBGROUP_OPS | {*ATOMIC_OPS, Op.ImageRead}
_RETURN_OPS = (Op.Return, Op.ReturnValue)


@dataclass(eq=False)
class _ControlNode:
    """Whether a point in the function is reached."""

    edges: list[Hashable]
    branch: Instruction | None = None
    """The terminator whose condition or selector is among `edges`."""


class _BlockEntryContents(NamedTuple):
    """What a Function variable or pointer parameter holds on entry to `block`."""

    root: Symbol
    block: Block


class _WrittenContents(NamedTuple):
    """What it holds after `write`."""

    root: Symbol
    write: Instruction


class _NonUniformSource(NamedTuple):
    """Something that WGSL assumes to differ between invocations."""

    inst: Instruction
    is_dynamically_uniform: bool = False


@dataclass(frozen=True)
class Dependences:
    """The leaves that some nodes depend on."""

    inputs: frozenset[int]
    """The positions of parameters."""
    non_uniform_source: Instruction | None
    unproven_values: frozenset[Instruction]
    """Loads and calls that are uniform, though WGSL cannot prove it."""


@dataclass(eq=False)
class DependenceGraph:
    function: Function
    parameter_positions: dict[Symbol, int]
    control: dict[Block | None, Hashable] = field(default_factory=dict)
    """The control node of each reachable block."""
    control_nodes: list[_ControlNode] = field(default_factory=list)
    writes: dict[tuple[Symbol, Block | None], list[Instruction]] = field(default_factory=lambda: defaultdict(list))
    returns: list[Instruction] = field(default_factory=list)
    killing_calls: dict[Block | None, Instruction] = field(default_factory=dict)


@query
def build_dependence_graph(database: QueryDatabase, function: Function) -> DependenceGraph:
    symbol = function.header.result
    parameters = get_parameters(database, symbol) if symbol else ()
    graph = DependenceGraph(function, {parameter: position for position, parameter in enumerate(parameters)})
    for inst in database.get_body(function):
        if inst.template.is_malformed or is_debug_instruction(inst):
            continue
        if inst.op in (Op.Store, Op.CopyMemory, Op.FunctionCall, Op.ExtInst):
            pointers = inst.ids[:1] if inst.op in (Op.Store, Op.CopyMemory) else inst.ids
            local_pointers = [one for one in pointers if one.type.storage_class == StorageClass.Function]
            for root in set(map(database.find_root_pointer, local_pointers)):
                graph.writes[root, inst.block].append(inst)
        if inst.op in _RETURN_OPS:
            graph.returns.append(inst)
        elif inst.op == Op.FunctionCall:
            callee = database.find_function(inst.operands[0])
            if callee and may_return_on_kill(database, callee):
                graph.killing_calls[inst.block] = inst
    nodes = structurize_cfg(database, function)
    _add_control_nodes(graph, nodes, _ControlNode([]), may_return_on_kill(database, function))
    return graph


def _add_control_nodes(
    graph: DependenceGraph, nodes: Sequence[Node], control: _ControlNode, returns_on_kill: bool
) -> tuple[_ControlNode, set[Exit | None]]:
    """Return the control at the end of `nodes`, and the exits that they may take, with None for a return.

    Control reconverges after a construct only if nothing in it takes an exit that leads further out.
    """
    exits: set[Exit | None] = set()
    for node in nodes:
        if isinstance(node, BlockNode):
            if call := graph.killing_calls.get(node.block):
                control = _ControlNode([control, _NonUniformSource(call)])
                graph.control_nodes.append(control)
                exits.add(None)
            graph.control[node.block] = control
        elif isinstance(node, JumpNode):
            exits |= {node.exit} - {None}
        elif isinstance(node, TerminatorNode):
            if node.terminator.op in _RETURN_OPS or (returns_on_kill and node.terminator.op != Op.Unreachable):
                exits.add(None)
        else:
            terminator = get_terminator(node.block) if isinstance(node, IfNode | SwitchNode) else None
            inside = _ControlNode([control, *(terminator.ids[:1] if terminator else ())], terminator)
            graph.control_nodes.append(inside)
            branches = [_add_control_nodes(graph, branch, inside, returns_on_kill) for branch in get_branches(node)]
            after = _ControlNode([branch_control for branch_control, _ in branches])
            graph.control_nodes.append(after)
            if isinstance(node, LoopNode):
                inside.edges.append(after)
            if escaping := set().union(*(branch_exits for _, branch_exits in branches)) - get_own_exits(node):
                control, exits = after, exits | escaping
    return control, exits


def iter_controlling_branches(
    graph: DependenceGraph, block: Block | None, visited: set[Hashable]
) -> Iterator[Instruction]:
    """Yield the terminators that decide whether `block` is reached, skipping and adding control nodes in `visited`."""
    worklist = [graph.control[block]]
    for node in worklist:
        if isinstance(node, _ControlNode) and node not in visited:
            visited.add(node)
            worklist += node.edges
            if node.branch:
                yield node.branch


def find_controlled_blocks(graph: DependenceGraph, branches: Set[Instruction]) -> set[Block]:
    """Return the blocks that have one of `branches` among their `iter_controlling_branches`."""
    dependents = defaultdict(list)
    for node in graph.control_nodes:
        for edge in node.edges:
            dependents[edge].append(node)
    worklist = [node for node in graph.control_nodes if node.branch in branches]
    controlled: set[Hashable] = set()
    for node in worklist:
        if node not in controlled:
            controlled.add(node)
            worklist += dependents[node]
    return {block for block, node in graph.control.items() if block and node in controlled}


def find_dependences(
    database: QueryDatabase,
    graph: DependenceGraph,
    starts: Iterable[Hashable],
    visited: set[Hashable],
    skipped: Set[Hashable] = frozenset(),
) -> Dependences:
    """Return what `starts` depend on, other than through `skipped` and `visited`. Adds to `visited`."""
    inputs: set[int] = set()
    sources = []
    worklist = list(starts)
    while worklist:
        node = worklist.pop()
        if node in visited or node in skipped:
            continue
        visited.add(node)
        if isinstance(node, _NonUniformSource):
            sources.append(node)
        elif isinstance(node, Symbol) and node in graph.parameter_positions:
            inputs.add(graph.parameter_positions[node])
        else:
            worklist += _get_edges(database, graph, node)
    non_uniform_source = min((source.inst for source in sources if not source.is_dynamically_uniform), default=None)
    unproven_values = frozenset(source.inst for source in sources if source.is_dynamically_uniform)
    return Dependences(frozenset(inputs), non_uniform_source, unproven_values)


def _get_edges(database: QueryDatabase, graph: DependenceGraph, node: Hashable) -> Iterable[Hashable]:
    match node:
        case _ControlNode():
            return node.edges
        case _BlockEntryContents(root, block):
            predecessors = [predecessor for predecessor in block.predecessors if predecessor.is_reachable]
            return [_get_contents(graph, root, predecessor) for predecessor in predecessors] or [root]
        case _WrittenContents(root, write):
            return _iter_write_edges(database, graph, root, write)
    inst = database.find_definition(node) if isinstance(node, Symbol) else None
    if inst is None or inst.function is not graph.function or inst.op == Op.Variable:
        return ()
    control = graph.control.get(inst.block)
    if inst.op == Op.Phi:
        return [*inst.operands[::2], *(graph.control.get(database.find_block(label)) for label in inst.operands[1::2])]
    if inst.op == Op.Load:
        return [control, *_iter_load_edges(database, graph, inst, inst.operands[0])]
    if inst.op == Op.FunctionCall:
        return [control, *_iter_call_edges(database, graph, inst, None)]
    return [control, _NonUniformSource(inst)] if inst.op in NON_UNIFORM_OPS else [control, *inst.ids]


def _get_contents(graph: DependenceGraph, root: Symbol, block: Block, before: Instruction | None = None) -> Hashable:
    """Return the node for what `root` holds at the instruction `before`, or else at the end of `block`."""
    writes = graph.writes.get((root, block), [])
    count = bisect_left(writes, before.order_key, key=get_order_key) if before else len(writes)
    return _WrittenContents(root, writes[count - 1]) if count else _BlockEntryContents(root, block)


def _iter_write_edges(
    database: QueryDatabase, graph: DependenceGraph, root: Symbol, write: Instruction
) -> Iterator[Hashable]:
    yield graph.control.get(write.block)
    is_overwrite = write.op in (Op.Store, Op.CopyMemory) and write.ids[0] is root
    if write.block and not is_overwrite:
        yield _get_contents(graph, root, write.block, write)
    if write.op == Op.CopyMemory:
        yield write.ids[0]
        yield from map(_make_unprovable, _iter_load_edges(database, graph, write, write.ids[1]))
    elif write.op == Op.FunctionCall:
        for position, argument in enumerate(write.operands[1:]):
            if database.find_root_pointer(argument) is root:
                yield argument
                yield from map(_make_unprovable, _iter_call_edges(database, graph, write, position))
    else:
        yield from write.ids


def _make_unprovable(edge: Hashable) -> Hashable:
    """For an instruction with no result that could be passed through workgroupUniformLoad."""
    return _NonUniformSource(edge.inst) if isinstance(edge, _NonUniformSource) else edge


def _iter_load_edges(
    database: QueryDatabase, graph: DependenceGraph, load: Instruction, pointer: Symbol
) -> Iterator[Hashable]:
    yield pointer
    root, storage_class = database.find_root_pointer(pointer), pointer.type.storage_class
    definition = database.find_definition(root)
    is_global = definition is not None and definition.function is None
    if storage_class == StorageClass.Function and load.block:
        is_selected = database.get_id_info(root).op == Op.Select
        yield _NonUniformSource(load) if is_selected else _get_contents(graph, root, load.block, load)
    elif storage_class in (StorageClass.Uniform, StorageClass.StorageBuffer):
        if not is_global or get_buffer_kind(database, root) is BufferKind.READ_WRITE:
            yield _NonUniformSource(load, True)
    elif storage_class == StorageClass.Input and is_global:
        built_ins = [BUILT_IN_INPUTS.get(name or "") for name in get_built_in_decorations(database, root).values()]
        if not all(one and one.is_uniform for one in built_ins) or not is_entry_point_local(database, root):
            yield _NonUniformSource(load, all(one and one.is_dynamically_uniform for one in built_ins))
    elif storage_class not in (StorageClass.PushConstant, StorageClass.UniformConstant):
        yield _NonUniformSource(load, storage_class == StorageClass.Workgroup)


def _iter_call_edges(
    database: QueryDatabase, graph: DependenceGraph, call: Instruction, position: int | None
) -> Iterator[Hashable]:
    """Yield the edges of the result of `call`, or of what it leaves in the pointer argument at `position`."""
    if callee := database.find_function(call.operands[0]):
        dependences = _find_output_dependences(database, callee, position)
        yield from iter_argument_edges(database, graph, call, dependences.inputs)
        if dependences.non_uniform_source or dependences.unproven_values:
            yield _NonUniformSource(call, not dependences.non_uniform_source)


def iter_argument_edges(
    database: QueryDatabase, graph: DependenceGraph, call: Instruction, inputs: Set[int]
) -> Iterator[Hashable]:
    """Yield the nodes that `call` passes as `inputs`. A computed handle puts the call in a `switch`, so each counts."""
    for position, argument in enumerate(call.operands[1:]):
        if position in inputs or is_handle_type(argument.type):
            yield argument
            if argument.type.storage_class == StorageClass.Function and call.block:
                yield _get_contents(graph, database.find_root_pointer(argument), call.block, call)


@query
def _find_output_dependences(database: QueryDatabase, function: Function, position: int | None) -> Dependences:
    """For the result of `function`, or for what it leaves in the pointer parameter at `position`."""
    graph = build_dependence_graph(database, function)
    parameters = [parameter for parameter, index in graph.parameter_positions.items() if index == position]
    starts: list[Hashable] = []
    for inst in graph.returns:
        if position is None:
            starts += [graph.control.get(inst.block), *inst.ids]
        elif inst.block:
            starts += [_get_contents(graph, parameter, inst.block) for parameter in parameters]
    return find_dependences(database, graph, starts, set())
