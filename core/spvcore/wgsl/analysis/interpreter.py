"""Abstract interpretation of an entry point: follows facts through composites, variables, phis and calls.

A subclass says which facts constants, inputs and operations have. Each call is evaluated for its own arguments, and
each function until its values stop changing.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...grammar import Op
from ...grammar.names import StorageClass
from ...model import Block, Function, Instruction, Symbol
from ...model.pointers import COPY_OPS, PTR_ACCESS_CHAIN_OPS, TYPED_ACCESS_CHAIN_OPS
from ..opcodes import is_debug_instruction
from ..query import QueryDatabase
from .abstract_values import UNKNOWN, AbstractValue, extract_path, insert_at_path, join_all, join_values, list_parts
from .usage import get_parameters, is_handle_type

_TRACKED_CLASSES = (StorageClass.Function, StorageClass.Private, StorageClass.Input, StorageClass.Output)
"""No other invocation writes these. A pointer into any other is a plain value."""
_MAX_STEP_COUNT = 400_000
_MAX_CALL_DEPTH = 48

type Memory = Mapping[Symbol, AbstractValue]
"""The contents of each variable that has been written."""


class InconclusiveError(Exception):
    """The module is too large, or has a pointer that cannot be followed, so nothing is known."""


class Pointer(NamedTuple):
    """The abstract value of a pointer into one of `_TRACKED_CLASSES`."""

    variable: Symbol
    path: tuple[int | None, ...] = ()
    is_divergent: bool = False
    """Invocations may disagree on which part `path` leads to."""


class Interpreter(ABC):
    def __init__(self, database: QueryDatabase) -> None:
        self.database = database
        self._constants: dict[Symbol, AbstractValue] = {}
        self._calls: dict[object, tuple[AbstractValue, Memory]] = {}
        self._step_count = self._call_depth = 0

    @abstractmethod
    def evaluate_constant(self, symbol: Symbol) -> AbstractValue:
        """For a module-level id other than an OpConstantComposite or a tracked variable."""

    @abstractmethod
    def get_initial_contents(self, variable: Symbol) -> AbstractValue:
        """For a variable with no Initializer."""

    @abstractmethod
    def evaluate_operation(self, inst: Instruction, operands: Sequence[AbstractValue]) -> AbstractValue:
        """For an instruction that does more than move values. `operands` has the value of each id."""

    def is_divergent_selector(self, selector: AbstractValue) -> bool:
        """Return whether choosing by the index or condition `selector` loses the facts that all options share."""
        return False

    def find_divergent_blocks(self, function: Function, values: Mapping[Symbol, AbstractValue]) -> set[Block]:
        """Return the blocks in which nothing that is computed or stored keeps its facts."""
        return set()

    def record_write(self, inst: Instruction, variable: Symbol, contents: AbstractValue) -> None:  # noqa: B027
        """Called with the `contents` of `variable` after each evaluation of `inst`, which writes it."""

    def run_function(
        self,
        function: Function,
        arguments: tuple[AbstractValue, ...] = (),
        memory: Memory = frozendict(),
        is_divergent: bool = False,
    ) -> tuple[AbstractValue, Memory]:
        """Return the result of `function`, and `memory` as it leaves it. Raises InconclusiveError."""
        key = function, arguments, frozendict(memory), is_divergent
        if key not in self._calls:
            self._call_depth += 1
            if self._call_depth > _MAX_CALL_DEPTH:
                raise InconclusiveError
            self._calls[key] = _Frame(self, function, arguments).run_to_fixed_point(memory, is_divergent)
            self._call_depth -= 1
        return self._calls[key]

    def count_steps(self, step_count: int) -> None:
        self.database.check_cancelled()
        self._step_count += step_count
        if self._step_count > _MAX_STEP_COUNT:
            raise InconclusiveError

    def get_global_value(self, symbol: Symbol) -> AbstractValue:
        if symbol not in self._constants:
            inst = self.database.get_definition(symbol)
            if inst.op == Op.Variable and _is_tracked(symbol):
                self._constants[symbol] = Pointer(symbol)
            elif inst.op == Op.ConstantComposite:
                self._constants[symbol] = list_parts([self.get_global_value(part) for part in inst.operands])
            else:
                self._constants[symbol] = self.evaluate_constant(symbol)
        return self._constants[symbol]

    def get_contents(self, memory: Memory, variable: Symbol) -> AbstractValue:
        if variable in memory:
            return memory[variable]
        initializers = self.database.get_definition(variable).operands[1:]
        return self.get_global_value(initializers[0]) if initializers else self.get_initial_contents(variable)

    def join_memories(self, memories: Sequence[Memory]) -> dict[Symbol, AbstractValue]:
        variables = set().union(*memories)
        self.count_steps(len(variables) // 8)
        if len(memories) == 1:
            return dict(memories[0])
        return {one: join_all(self.get_contents(memory, one) for memory in memories) for one in variables}


def _is_tracked(pointer: Symbol) -> bool:
    return pointer.type.storage_class in _TRACKED_CLASSES and not is_handle_type(pointer.type)


class _Frame:
    """One call of a function."""

    def __init__(self, interpreter: Interpreter, function: Function, arguments: Sequence[AbstractValue]) -> None:
        database = self._database = interpreter.database
        self._interpreter, self._function = interpreter, function
        parameters = get_parameters(database, function.header.result) if function.header.result else ()
        self._values = dict(zip(parameters, arguments, strict=True))
        self._blocks: dict[Block, list[Instruction]] = defaultdict(list)
        reachable = {block for block in database.get_cfg(function).blocks if block.is_reachable}
        for inst in database.get_body(function):
            if inst.template.is_malformed:
                raise InconclusiveError
            if inst.block and inst.block in reachable and inst.op != Op.Label and not is_debug_instruction(inst):
                self._blocks[inst.block].append(inst)
        self._divergent_blocks: set[Block] = set()
        self._exit_memories: dict[Block, Memory] = {}
        self._memory: dict[Symbol, AbstractValue] = {}

    def run_to_fixed_point(self, entry_memory: Memory, is_divergent: bool) -> tuple[AbstractValue, Memory]:
        """`is_divergent` says that the call is in a divergent block, which makes every block here one."""
        interpreter, previous = self._interpreter, None
        self._divergent_blocks = set(self._blocks) if is_divergent else set()
        while previous != (state := (dict(self._values), dict(self._exit_memories), self._divergent_blocks)):
            previous = state
            # A block comes after those that dominate it, so only a phi can use a value that is not evaluated yet.
            for block in self._blocks:
                memories = [self._exit_memories[one] for one in block.predecessors if one in self._exit_memories]
                self._memory = interpreter.join_memories(memories or [entry_memory])
                self._run_block(block)
            if not is_divergent:
                self._divergent_blocks = interpreter.find_divergent_blocks(self._function, self._values)
        returns = [inst for body in self._blocks.values() for inst in body if inst.op in (Op.Return, Op.ReturnValue)]
        results = [
            UNKNOWN if inst.block in self._divergent_blocks else self._get_value(result)
            for inst in returns
            for result in inst.ids
        ]
        memory = interpreter.join_memories([self._exit_memories[inst.block] for inst in returns if inst.block])
        outliving = {one: contents for one, contents in memory.items() if not self._is_local(one)}
        return join_all(results or [UNKNOWN]), outliving

    def _run_block(self, block: Block) -> None:
        self._interpreter.count_steps(len(self._blocks[block]))
        for inst in self._blocks[block]:
            value = self._evaluate_instruction(inst)
            if inst.result:
                if block in self._divergent_blocks and not isinstance(value, Pointer):
                    value = UNKNOWN
                # Facts are only ever lost, which ends the iteration.
                is_joined = inst.result in self._values and not isinstance(value, Pointer)
                self._values[inst.result] = join_values(self._values[inst.result], value) if is_joined else value
        self._exit_memories[block] = self._memory

    def _is_local(self, symbol: Symbol) -> bool:
        return self._database.get_definition(symbol).function is self._function

    def _get_value(self, symbol: Symbol) -> AbstractValue:
        if self._database.get_definition(symbol).function:
            return self._values.get(symbol, UNKNOWN)
        return self._interpreter.get_global_value(symbol)

    def _evaluate_instruction(self, inst: Instruction) -> AbstractValue:
        interpreter, operands, get_value = self._interpreter, inst.operands, self._get_value
        match inst.op:
            case Op.Variable if inst.result and _is_tracked(inst.result):
                return Pointer(inst.result)
            case op if op in TYPED_ACCESS_CHAIN_OPS and op not in PTR_ACCESS_CHAIN_OPS and _is_tracked(operands[0]):
                variable, path, is_divergent = self._get_pointer(operands[0])
                is_divergent |= any(interpreter.is_divergent_selector(get_value(one)) for one in operands[1:])
                return Pointer(variable, (*path, *map(self._database.get_constant_integer, operands[1:])), is_divergent)
            case op if op in COPY_OPS or op == Op.CopyLogical:
                return get_value(operands[0])
            case Op.Load:
                return self._load_value(inst, operands[0])
            case Op.Store:
                self._store_value(inst, operands[0], get_value(operands[1]))
            case Op.CopyMemory:
                self._store_value(inst, operands[0], self._load_value(inst, operands[1]))
            case Op.Phi:
                return self._evaluate_phi(inst)
            case Op.FunctionCall:
                return self._evaluate_call(inst)
            case Op.Select if operands[0].type.is_scalar:
                is_divergent = interpreter.is_divergent_selector(get_value(operands[0]))
                return UNKNOWN if is_divergent else join_all(map(get_value, operands[1:]))
            case Op.CompositeExtract:
                return extract_path(get_value(operands[0]), operands[1:])
            case Op.CompositeInsert:
                return insert_at_path(get_value(operands[1]), operands[2:], get_value(operands[0]))
            case Op.CompositeConstruct:
                is_vector = inst.type.is_vector
                return list_parts(self._list_components(operands) if is_vector else list(map(get_value, operands)))
            case Op.VectorShuffle:
                components = dict(enumerate(self._list_components(operands[:2])))
                return list_parts([components.get(index, UNKNOWN) for index in operands[2:]])
            case _ if inst.result:
                ids = [operand for operand in operands if isinstance(operand, Symbol) and operand.type]
                # Modf and Frexp also write through a pointer.
                for pointer in filter(_is_tracked, ids):
                    self._store_value(inst, pointer, UNKNOWN)
                return interpreter.evaluate_operation(inst, list(map(get_value, ids)))
        return UNKNOWN

    def _list_components(self, vectors: Sequence[Symbol]) -> list[AbstractValue]:
        return [extract_path(self._get_value(one), [index]) for one in vectors for index in range(one.type.count or 1)]

    def _evaluate_phi(self, phi: Instruction) -> AbstractValue:
        values = []
        for value, label in zip(phi.operands[::2], phi.operands[1::2], strict=True):
            predecessor = self._database.find_block(label)
            if predecessor in self._exit_memories:
                values.append(UNKNOWN if predecessor in self._divergent_blocks else self._get_value(value))
        return join_all(values or [UNKNOWN])

    def _get_pointer(self, pointer: Symbol) -> Pointer:
        if isinstance(value := self._get_value(pointer), Pointer):
            return value
        raise InconclusiveError

    def _load_value(self, inst: Instruction, pointer: Symbol) -> AbstractValue:
        if not _is_tracked(pointer):
            return self._interpreter.evaluate_operation(inst, [self._get_value(pointer)])
        variable, path, is_divergent = self._get_pointer(pointer)
        return UNKNOWN if is_divergent else extract_path(self._interpreter.get_contents(self._memory, variable), path)

    def _store_value(self, inst: Instruction, pointer: Symbol, value: AbstractValue) -> None:
        if _is_tracked(pointer):
            variable, path, is_divergent = self._get_pointer(pointer)
            stored = UNKNOWN if is_divergent or inst.block in self._divergent_blocks else value
            contents = insert_at_path(self._interpreter.get_contents(self._memory, variable), path, stored)
            self._memory[variable] = contents
            self._interpreter.record_write(inst, variable, contents)

    def _evaluate_call(self, call: Instruction) -> AbstractValue:
        callee, arguments = (
            self._database.find_function(call.operands[0]),
            tuple(map(self._get_value, call.operands[1:])),
        )
        if callee is None:
            raise InconclusiveError
        passed = {argument.variable for argument in arguments if isinstance(argument, Pointer)}
        visible = {
            variable: contents
            for variable, contents in self._memory.items()
            if variable in passed or variable.type.storage_class != StorageClass.Function
        }
        is_divergent = call.block in self._divergent_blocks
        result, memory = self._interpreter.run_function(callee, arguments, visible, is_divergent)
        self._memory |= memory
        return result
