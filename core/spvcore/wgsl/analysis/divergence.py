"""Finds the branches at which the invocations of a workgroup may in fact diverge, whatever WGSL can prove.

The fact about an integer is its `_IdTerm`: the value is that term plus a number that all invocations share.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...grammar import CORE, Op
from ...grammar.names import BuiltIn, StorageClass
from ...model import Block, Function, Instruction, Symbol
from ..opcodes import get_instruction_key, make_glsl_key
from ..query import QueryDatabase, query
from .abstract_values import UNKNOWN, AbstractValue, extract_path, list_parts
from .barriers import WORKGROUP_SCOPE
from .built_ins import BUILT_IN_INPUTS
from .dependence_graph import NON_UNIFORM_OPS, build_dependence_graph, find_controlled_blocks
from .interface import get_built_in_decorations
from .interpreter import Interpreter


class _IdTerm(NamedTuple):
    """The coefficients, modulo 2^32, of the components of LocalInvocationId and of LocalInvocationIndex."""

    x: int = 0
    y: int = 0
    z: int = 0
    flattened: int = 0

    def add_multiple(self, other: _IdTerm, factor: int) -> _IdTerm:
        return _IdTerm(*((own + factor * added) % 2**32 for own, added in zip(self, other, strict=True)))


_UNIFORM = _IdTerm()
_UNIFORM_UNLESS_WRAPPED = "uniform unless wrapped"
"""The fact about `a + id < b + id`, which differs between invocations only if a sum overflows in some of them."""

_ORDERING_OPS = frozenset(name for name in CORE.by_name if re.fullmatch("Op[SU](Less|Greater)Than(Equal)?", name))
_COMPONENTWISE_PATTERN = re.compile(
    r"Op([IFSU](Add|Sub|Mul|Div|Rem|Mod|Negate|Convert)|Convert[FSU]To[FSU]|(Shift|Bitwise|Logical|FOrd|FUnord)\w+"
    r"|I(Not)?Equal|Not|Bitcast|Select|VectorTimesScalar)"
)
_COMPONENTWISE_KEYS = frozenset(
    {*filter(_COMPONENTWISE_PATTERN.fullmatch, CORE.by_name), *_ORDERING_OPS}
    | {make_glsl_key(kind + name) for kind in "FSU" for name in ("Min", "Max", "Clamp")}
)


class _DivergenceInterpreter(Interpreter):
    def __init__(self, database: QueryDatabase, unit_dimensions: tuple[bool, ...]) -> None:
        super().__init__(database)
        self.divergent_branches: set[Instruction] = set()
        terms = _IdTerm(x=1), _IdTerm(y=1), _IdTerm(z=1)
        components = [_UNIFORM if is_unit else term for term, is_unit in zip(terms, unit_dimensions, strict=True)]
        varying = [term for term in components if term != _UNIFORM]
        self._built_ins: dict[str | None, AbstractValue] = {
            **{name: _UNIFORM for name, value in BUILT_IN_INPUTS.items() if value.is_dynamically_uniform},
            BuiltIn.LocalInvocationId: list_parts(components),
            BuiltIn.GlobalInvocationId: list_parts(components),
            BuiltIn.LocalInvocationIndex: varying[0] if len(varying) == 1 else _IdTerm(flattened=1),
        }

    def evaluate_constant(self, symbol: Symbol) -> AbstractValue:
        return _UNIFORM

    def get_initial_contents(self, variable: Symbol) -> AbstractValue:
        """WGSL zeroes every variable."""
        if variable.type.storage_class != StorageClass.Input:
            return _UNIFORM
        built_ins = get_built_in_decorations(self.database, variable).values()
        values = [self._built_ins.get(built_in, UNKNOWN) for built_in in built_ins]
        return list_parts(values) if variable.type.pointee.is_struct else values[0]

    def is_divergent_selector(self, selector: AbstractValue) -> bool:
        return selector != _UNIFORM

    def evaluate_operation(self, inst: Instruction, operands: Sequence[AbstractValue]) -> AbstractValue:
        """Without a data race, a load from one address of shared memory gives every invocation the same value."""
        # A handle in a Function variable is not tracked.
        if inst.op in NON_UNIFORM_OPS or inst.op == Op.Variable:
            return UNKNOWN
        if all(operand == _UNIFORM for operand in operands):
            return _UNIFORM
        count = inst.type.count or 1
        is_reshaping = inst.op == Op.Bitcast and inst.operands[0].type.count != count
        if get_instruction_key(inst) not in _COMPONENTWISE_KEYS or is_reshaping or count > 4:
            return UNKNOWN
        components = ([extract_path(operand, [index]) for operand in operands] for index in range(count))
        return list_parts([_evaluate_component(self.database, inst, component) for component in components])

    def find_divergent_blocks(self, function: Function, values: Mapping[Symbol, AbstractValue]) -> set[Block]:
        graph = build_dependence_graph(self.database, function)
        divergent = set()
        for branch in filter(None, (node.branch for node in graph.control_nodes)):
            condition = values.get(branch.ids[0], _UNIFORM)
            if condition != _UNIFORM and not (
                condition == _UNIFORM_UNLESS_WRAPPED and _is_divergence_undefined(self.database, branch)
            ):
                divergent.add(branch)
        self.divergent_branches |= divergent
        return find_controlled_blocks(graph, divergent)


def _evaluate_component(database: QueryDatabase, inst: Instruction, operands: Sequence[AbstractValue]) -> AbstractValue:
    if all(operand == _UNIFORM for operand in operands):
        return _UNIFORM
    terms = [operand for operand in operands if isinstance(operand, _IdTerm)]
    if len(terms) < len(operands):
        return operands[0] if inst.op == Op.LogicalNot else UNKNOWN
    left, right = terms[0], terms[-1]
    match inst.op:
        case Op.IAdd | Op.ISub:
            return left.add_multiple(right, 1 if inst.op == Op.IAdd else -1)
        case Op.Bitcast if inst.type.scalar.is_int:
            return left
        case Op.IMul if factor := database.get_constant_integer(inst.operands[0]):
            return _UNIFORM.add_multiple(right, factor)
        case Op.IMul if factor := database.get_constant_integer(inst.operands[1]):
            return _UNIFORM.add_multiple(left, factor)
        case Op.ShiftLeftLogical if (shift := database.get_constant_integer(inst.operands[1])) and 0 < shift < 32:
            return _UNIFORM.add_multiple(left, 1 << shift)
        case Op.IEqual | Op.INotEqual if left == right:
            return _UNIFORM
        case op if op in _ORDERING_OPS and left == right:
            return _UNIFORM_UNLESS_WRAPPED
    return UNKNOWN


def _is_divergence_undefined(database: QueryDatabase, branch: Instruction) -> bool:
    """Return whether the invocations that take one side of `branch` must reach a barrier without the others."""
    block, function = branch.block, branch.function
    if block is None or function is None:
        return False
    # Invocations that leave an enclosing loop in different iterations reconverge at its merge block.
    loop_merges = (inst for inst in database.get_body(function) if inst.op == Op.LoopMerge and inst.block)
    exits = {
        database.find_definition(inst.ids[0]) for inst in loop_merges if inst.block and inst.block.dominates(block)
    }
    sides = [side for side in block.successors if side.predecessors == [block] or side.dominates(block)]
    return any(_must_reach_barrier(database, side, frozenset({block.label, *exits})) for side in sides)


@query
def _must_reach_barrier(database: QueryDatabase, start: Block, stop_labels: frozenset[Instruction | None]) -> bool:
    """Return whether every path from `start` meets a barrier before it leaves the blocks that `start` dominates."""
    worklist = [start]
    for block in worklist:
        successors = database.get_successors(block)
        is_stop = block.label in stop_labels and not (block is start and start in successors)
        if is_stop or not start.dominates(block):
            return False
        if not _has_barrier(database, block):
            if not successors:
                return False
            worklist += [successor for successor in successors if successor not in worklist]
    return True


def _has_barrier(database: QueryDatabase, block: Block) -> bool:
    inst: Instruction | None = block.label
    while inst := inst and database.get_neighbor(inst, 1):
        if inst.op == Op.ControlBarrier and database.get_constant_integer(inst.operands[0]) == WORKGROUP_SCOPE:
            return True
        if inst.op == Op.FunctionCall and (callee := database.find_function(inst.operands[0])):
            entry = next((one.block for one in database.get_body(callee) if one.block), None)
            if entry and _must_reach_barrier(database, entry, frozenset()):
                return True
    return False


def find_divergent_branches(
    database: QueryDatabase, entry_function: Function, unit_dimensions: tuple[bool, ...]
) -> set[Instruction]:
    """`unit_dimensions` says which workgroup dimensions are 1. Raises InconclusiveError."""
    if all(unit_dimensions):
        return set()
    interpreter = _DivergenceInterpreter(database, unit_dimensions)
    interpreter.run_function(entry_function)
    return interpreter.divergent_branches
