"""The translator's only access to a module. Each accessor records a dependency of the running query.

An accessor that returns instructions also covers their operands, and the type of each id among those. To learn
anything else about an id, call an accessor with it. tests/wgsl/test_tracked_access.py holds this rule.
"""

from collections.abc import Callable, Hashable, Iterable
from functools import wraps
from itertools import chain
from operator import attrgetter
from typing import Any, Concatenate, cast

from ...config.options import Options
from ...grammar import Op
from ...model import (
    Block,
    ControlFlowGraph,
    DecorationSet,
    Function,
    IdInfo,
    Instruction,
    Symbol,
    Type,
    get_callees,
    get_function,
)
from ...model.incremental.changes import PARENTS, SETTINGS
from ...model.pointers import get_base_symbol, iter_base_pointers
from ...support.cancellation import CancellationCheck, is_never_cancelled
from ...syntax.templates import InstructionTemplate
from ..errors import make_malformed_error
from ..opcodes import EXTENDED_OPS, is_debug_instruction
from .engine import EAGER_RANKS, QueryEngine
from .entry_point_filter import EntryPointFilter
from .invalidation import BODY, CALL_GRAPH, DEFINITION, GLOBALS, LOCAL_NAMES, MODULE, OPCODE, SYMBOL, USERS, is_named


def query[**Arguments, Result](
    compute: Callable[Concatenate[QueryDatabase, Arguments], Result],
) -> Callable[Concatenate[QueryDatabase, Arguments], Result]:
    """Memoize `compute`. Its arguments must be hashable and its result comparable, and queries must form no cycle."""

    @wraps(compute)
    def run_query(database: QueryDatabase, *arguments: Hashable) -> Any:
        return database.execute_query(compute, arguments)

    return cast("Callable[Concatenate[QueryDatabase, Arguments], Result]", run_query)


def eager_query[**Arguments, Result](
    compute: Callable[Concatenate[QueryDatabase, Arguments], Result],
) -> Callable[Concatenate[QueryDatabase, Arguments], Result]:
    """Like `query`. `compute` may call only eager queries that are defined before it, and adds no declaration."""
    EAGER_RANKS[compute] = len(EAGER_RANKS)
    return query(compute)


class QueryDatabase(QueryEngine):
    entry_point_filter = EntryPointFilter()
    """What `--entry-point` hides from every accessor that searches the module."""

    def begin_request(self, is_cancelled: CancellationCheck = is_never_cancelled) -> None:
        entry_point_filter = EntryPointFilter.from_module(self._module)
        # The filter rarely changes, so no query records it as a dependency.
        if entry_point_filter != self.entry_point_filter:
            self.entry_point_filter = entry_point_filter
            self._clear_results()
        super().begin_request(is_cancelled)

    @property
    def options(self) -> Options:
        self._record_dependency(MODULE, SETTINGS)
        return self._module.settings.options

    @property
    def fallback_spec_ids(self) -> frozenset[int]:
        """The SpecIds in `options.spec` that come from settings which cover many modules."""
        self._record_dependency(MODULE, SETTINGS)
        return self._module.settings.fallback_spec_ids

    # Ids.

    def find_definition(self, symbol: Symbol) -> Instruction | None:
        """Return None if `symbol` is undefined or its definition is malformed."""
        definition = symbol.definition
        # Most ids are local to a function whose body the query has read, which covers them.
        if definition is None or definition.block is None or definition.function is not self._running.body_read:
            self._record_dependency(DEFINITION, symbol)
        return None if definition is None or definition.template.is_malformed else definition

    def get_definition(self, symbol: Symbol) -> Instruction:
        if definition := self.find_definition(symbol):
            return definition
        raise make_malformed_error(f"{symbol.name} has no valid definition")

    def get_id_info(self, symbol: Symbol) -> IdInfo:
        self._record_dependency(DEFINITION, symbol)
        return symbol.info

    def get_constant_integer(self, symbol: Symbol) -> int | None:
        """Return the value of an integer OpConstant, or None for any other id, a specialization constant included."""
        info = self.get_id_info(symbol)
        return info.value if info.op == Op.Constant else None

    def get_type(self, value: Symbol) -> Type:
        self._record_dependency(DEFINITION, value)
        return value.type

    def find_root_pointer(self, pointer: Symbol) -> Symbol:
        for root in iter_base_pointers(pointer, get_base_symbol):
            self._record_dependency(DEFINITION, root)
        return root

    def is_named(self, symbol: Symbol) -> bool:
        """Return whether the author named `symbol`, with OpName or by spelling it with a word."""
        self._record_dependency(SYMBOL, symbol)
        return is_named(symbol)

    def get_decorations(self, symbol: Symbol) -> DecorationSet:
        self._record_dependency(SYMBOL, symbol)
        return symbol.decorations

    def get_annotations(self, symbol: Symbol, *ops: str) -> list[Instruction]:
        """Return the well-formed instructions with one of `ops` that target `symbol`, in text order."""
        self._record_dependency(SYMBOL, symbol)
        if not symbol.annotations:
            return []
        annotations = self.entry_point_filter.select_instructions(symbol.annotations)
        return [inst for inst in annotations if inst.op in ops and not inst.template.is_malformed]

    def get_users(self, symbol: Symbol) -> list[Instruction]:
        """Return the well-formed instructions in blocks that use `symbol`, in no order, without debug instructions."""
        self._record_dependency(USERS, symbol)
        return [
            inst
            for inst in self.entry_point_filter.select_instructions(symbol.occurrences)
            if inst.block and inst.result is not symbol
            if not inst.template.is_malformed and not (inst.op in EXTENDED_OPS and is_debug_instruction(inst))
        ]

    def count_uses(self, symbol: Symbol) -> int:
        """Count the operands that are `symbol`, in malformed instructions too, but not in annotations or debug ones."""
        self._record_dependency(USERS, symbol)
        return sum(
            inst.ids.count(symbol)
            for inst in symbol.occurrences
            if inst is not symbol.definition and inst not in symbol.annotations and not is_debug_instruction(inst)
        )

    # Instructions.

    def get_operands(self, inst: Instruction) -> list[Any]:
        """For an instruction that is an argument of the query, rather than the result of an accessor."""
        self._record_dependency(OPCODE, (inst.op,))
        return inst.operands

    def find_by_opcode(self, *ops: str) -> list[Instruction]:
        """Return the well-formed instructions with one of `ops`, in text order."""
        self._record_dependency(OPCODE, ops)
        return [inst for inst in self._find_selected(*ops) if not inst.template.is_malformed]

    def find_templates(self, *ops: str) -> list[InstructionTemplate]:
        """Return the distinct templates of `find_by_opcode`, which are far fewer, in no order."""
        self._record_dependency(OPCODE, ops)
        templates = set(map(attrgetter("template"), self._find_selected(*ops)))
        return [template for template in templates if not template.is_malformed]

    def find_all_entry_points(self) -> list[Instruction]:
        """Return the well-formed OpEntryPoint instructions, including those that `--entry-point` hides."""
        self._record_dependency(OPCODE, (Op.EntryPoint,))
        return [inst for inst in self._module.find_by_opcode(Op.EntryPoint) if not inst.template.is_malformed]

    def find_globals(self, *ops: str) -> list[Instruction]:
        """Return the functions and module-level definitions with one of `ops`, in text order."""
        self._record_dependency(GLOBALS, ops)
        self._record_dependency(MODULE, PARENTS)
        found = [inst for inst in self._find_selected(*ops) if inst.op == Op.Function or not inst.function]
        return [inst for inst in found if inst.result and inst.result.definition is inst]

    def find_variables(self, *storage_classes: str) -> list[Symbol]:
        """Return the module-level variables in one of `storage_classes`, or all if none is given, in text order."""
        variables = [inst.result for inst in self.find_globals(Op.Variable) if inst.result]
        return [one for one in variables if not storage_classes or one.type.storage_class in storage_classes]

    def _find_selected(self, *ops: str) -> Iterable[Instruction]:
        return self.entry_point_filter.select_instructions(self._module.find_by_opcode(*ops))

    # Functions.

    def find_functions(self) -> list[Function]:
        """Return every function that has an OpFunction, even a malformed one, in text order."""
        self._record_dependency(OPCODE, (Op.Function,))
        return [inst.function for inst in self._find_selected(Op.Function) if inst.function]

    def find_function(self, symbol: Symbol) -> Function | None:
        self._record_dependency(DEFINITION, symbol)
        return get_function(symbol)

    def get_body(self, function: Function) -> list[Instruction]:
        """Also covers the annotations and users of each id that `function` defines."""
        self._record_dependency(BODY, function)
        self._running.body_read = function
        return self._module.get_body(function)

    def get_cfg(self, function: Function) -> ControlFlowGraph:
        self._record_dependency(BODY, function)
        return self._module.get_cfg(function)

    def find_block(self, label: Symbol) -> Block | None:
        """Return the block that defines `label`, even with a malformed instruction."""
        self._record_dependency(DEFINITION, label)
        return label.definition.block if label.definition else None

    def get_successors(self, block: Block) -> list[Block]:
        # The edges of a block are valid only after its function's graph has been built.
        return block.successors if block.label.function and self.get_cfg(block.label.function) else []

    def is_earlier_in_block(self, first: Instruction, second: Instruction) -> bool:
        self._record_dependency(BODY, second.function)
        return first.block is second.block and first.order_key < second.order_key

    def get_neighbor(self, inst: Instruction, offset: int) -> Instruction | None:
        """Return the instruction `offset` positions after `inst`, or None if that is outside its block."""
        self._record_dependency(BODY, inst.function)
        neighbor = self._module.get_neighbor(inst, offset)
        return neighbor if neighbor and neighbor.block is inst.block else None

    def get_named_locals(self, function: Function) -> dict[Instruction, list[Instruction]]:
        """Return the definition of each named id in `function`, with its OpName instructions."""
        self._record_dependency(MODULE, PARENTS)
        self._record_dependency(LOCAL_NAMES, function)
        return {
            inst: [name for name in result.annotations if name.op == Op.Name and not name.template.is_malformed]
            for inst in self._module.get_body(function)[1:]
            if (result := inst.result) and is_named(result) and result.definition is inst
        }

    # The call graph.

    def get_callees(self, function: Function) -> list[Function]:
        self._record_dependency(MODULE, CALL_GRAPH)
        return get_callees(function)

    def get_referrers(self, symbol: Symbol) -> set[Function]:
        """Return the callers of a function, or the functions that use a module-level variable."""
        self._record_dependency(USERS, symbol)
        self._record_dependency(SYMBOL, symbol)
        return self.entry_point_filter.select_functions(self._module.call_graph.get_referrers(symbol))

    def get_entry_points(self, functions: Iterable[Function | None]) -> set[Instruction]:
        """Return the OpEntryPoint instructions whose call trees include one of `functions`."""
        self._record_dependency(MODULE, CALL_GRAPH)
        # Many functions have the same entry points, which are collected only once.
        groups = set(map(self._module.call_graph.get_group, filter(None, functions)))
        entries = chain.from_iterable([group.entry_points for group in groups if group])
        return set(self.entry_point_filter.select_instructions(entries))

    def get_execution_models(self, functions: Iterable[Function | None]) -> set[str]:
        """Return the execution models of `get_entry_points`."""
        return {entry.operands[0] for entry in self.get_entry_points(functions) if not entry.template.is_malformed}
