"""The read-only proxies through which rules access the module.

A *view* wraps an id, operand, instruction or entry point. It records a rule's dependencies in the `RuleContext`, so no
rule contains invalidation logic. The views and the context construct one another, so they share this module.

- An *untracked* read is covered by the rule cache's key: an instruction's opcode, integer literals, enumerants and
  layout state, and the types and integer values of its ids. A rule that passes with only these reads is not run for
  any other instruction with the same key, so a rule should test them first. If it reads only the `IdCategory` of
  each id, the rest of their IdInfos need not be the same.
- A *tracked* read is any other. It records a dependency, and the rule is rerun on this instruction when that changes.

Reading an unknown value, such as the type of an undefined id, aborts the rule without a diagnostic: another rule
reports the cause.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, NoReturn, Protocol

from ..grammar import InstructionSet, Op, OperandSpec
from ..model import (
    CONSTANT_OPS,
    NO_DECORATIONS,
    NO_TYPE,
    SPEC_CONSTANT_OPS,
    UNKNOWN,
    VARIABLE_OPS,
    Block,
    ChangeKind,
    ControlFlowGraph,
    DecorationInfo,
    DecorationSet,
    Function,
    IdInfo,
    Instruction,
    Symbol,
    TokenSpan,
    Type,
    UnresolvedDiagnostic,
)
from ..model.call_graph import ENTRY_POINT_OPS, CallGroup
from ..model.incremental.changes import FEATURE_COMPLETENESS, UNDEFINED_IDS
from ..model.nodes import get_order_key
from ..model.sections import LayoutState
from ..support.diagnostics import Code, FixHint
from ..syntax.expected_operands import EXTENDED_OPS
from ..syntax.templates import ParsedOperand
from .base_context import BaseContext, RuleAborted
from .codes import OPERAND_TYPE, OPERAND_VALUE
from .formatting import format_literal, format_requirement, format_type

_ID_KINDS = {
    Op.Label: "a label",
    Op.Function: "a function",
    Op.String: "a string",
    Op.ExtInstImport: "an extended instruction set",
    Op.DecorationGroup: "a decoration group",
}


class TypePredicate(Protocol):
    """A set of types, with a noun phrase that describes it."""

    description: str
    matches: Callable[[Type], object]


class IdView:
    """An id, independent of any use of it."""

    __slots__ = ("_info", "_symbol", "context")

    def __init__(self, symbol: Symbol, context: RuleContext) -> None:
        self._symbol: Symbol | None = symbol
        self._info = symbol.info
        self.context = context

    @property
    def name(self) -> str:
        """The id's text, for messages only: renaming an id does not invalidate the rule cache."""
        return self._symbol.name if self._symbol else ""

    @property
    def category(self) -> str:
        """The IdCategory; UNKNOWN for a literal. It determines `is_known`, `is_type` and `is_value`."""
        return self._info.category

    @property
    def is_known(self) -> bool:
        return self._info is not UNKNOWN

    @property
    def is_type(self) -> bool:
        if (info := self._info) is UNKNOWN:
            raise RuleAborted
        return info.declared_type is not None and info.type is None

    @property
    def is_value(self) -> bool:
        if (info := self._info) is UNKNOWN:
            raise RuleAborted
        return info.type is not None and info.declared_type is None

    @property
    def info(self) -> IdInfo:
        if self._info is UNKNOWN:
            raise RuleAborted
        self.context.has_read_id_info = True
        return self._info

    @property
    def type(self) -> Type:
        """The type of a value, the return type of a function, or NO_TYPE for any other id."""
        type = self.info.type
        return NO_TYPE if type is None else type

    @property
    def declared_type(self) -> Type:
        """The type that the id declares, the function type of a function, or NO_TYPE."""
        type = self.info.declared_type
        return NO_TYPE if type is None else type

    @property
    def is_constant(self) -> bool:
        """Whether the id is a constant or a specialization constant."""
        return self.info.op in CONSTANT_OPS

    @property
    def is_spec_constant(self) -> bool:
        return self.info.op in SPEC_CONSTANT_OPS

    @property
    def constant(self) -> int | None:
        """The value of an integer or Boolean constant. None for a specialization constant or any other id."""
        return None if self.is_spec_constant else self.info.value

    @property
    def op(self) -> str:
        """The defining opcode. Tracked only for a numeric or composite value that is computed at run time."""
        return self.info.op or self.definition.op

    @property
    def decorations(self) -> DecorationSet:
        """Tracked only for a decorated id that is not a type."""
        names = self.info.decoration_names
        if names is None or names:
            decorations = self._track_symbol(ChangeKind.ANNOTATIONS).decorations
        else:
            decorations = self.declared_type.decorations if self.is_type else NO_DECORATIONS
        if decorations.is_incomplete:
            raise RuleAborted
        return decorations

    def has_decoration(self, name: str, member: int | None = None) -> bool:
        """Like `decorations.has`, but untracked unless the id's decorations are malformed or repeated."""
        names = self.info.decoration_names
        if names is None or self.is_type:
            return self.decorations.has(name, member)
        return member is None and name in names

    @property
    def has_repeated_decoration(self) -> bool:
        """Untracked as for `has_decoration`."""
        return (self.info.decoration_names is None or self.is_type) and self.decorations.has_repeats

    @property
    def symbol(self) -> Symbol:
        """Tracked. For identity comparisons and dictionary keys only: reads of its attributes are not recorded."""
        return self._track_symbol(ChangeKind.DEFINITION)

    @property
    def is_defined(self) -> bool:
        return self.is_known or self.symbol.definition is not None

    @property
    def definition(self) -> InstructionView:
        """Tracked."""
        definition = self.symbol.definition
        if definition is None:
            raise RuleAborted
        return self.context.get_view(definition)

    @property
    def uses(self) -> list[OperandView]:
        """Tracked, and linear in the use count. All uses in source order, including debug names and decorations."""
        symbol = self._track_symbol(ChangeKind.OCCURRENCES)
        users = [self.context.get_view(inst) for inst in sorted(symbol.occurrences, key=get_order_key)]
        return [use for user in users if not user.is_malformed for use in user.ids if use._symbol is symbol]

    def get_annotations(self, *ops: str) -> list[InstructionView]:
        """Return the debug names, annotations, entry points, modes or forward pointers in `ops` on this id. Tracked."""
        return [
            self.context.get_view(inst)
            for inst in self._track_symbol(ChangeKind.ANNOTATIONS).annotations
            if inst.op in ops
        ]

    @property
    def referrers(self) -> list[InstructionView]:
        """Tracked. The OpFunction of each function that calls this function, or uses this module-scope variable."""
        functions = self.context.module.call_graph.get_referrers(self._track_symbol(ChangeKind.REFERRERS))
        return [self.context.get_view(header) for header in sorted(function.header for function in functions)]

    @property
    def entry_points(self) -> list[EntryPointView]:
        """Tracked. The entry points whose static call tree calls this function or uses this module-scope variable."""
        functions = self.context.module.call_graph.get_referrers(self._track_symbol(ChangeKind.REFERRERS))
        return _find_entry_points(functions, self.context)

    @property
    def execution_models(self) -> frozenset[str]:
        """Tracked. The execution models of `entry_points`, at a cost that is independent of their number."""
        functions = self.context.module.call_graph.get_referrers(self._track_symbol(ChangeKind.REFERRERS))
        return _find_execution_models(functions, self.context)

    def describe_definition(self) -> str:
        """Return a clause that states what defines the id, such as "%x is the result of OpLoad"."""
        kind = "a type" if self.is_type else _ID_KINDS.get(self.op, f"the result of {self.op}")
        return f"{self.name} is {kind}"

    def _track_symbol(self, kind: str) -> Symbol:
        if self._symbol is None:
            raise RuleAborted
        self.context.dependencies.add((kind, self._symbol))
        return self._symbol

    def __str__(self) -> str:
        return self.name


class OperandView(IdView):
    """One id or literal operand of an instruction."""

    __slots__ = ("_parsed", "inst")

    def __init__(self, inst: InstructionView, parsed: ParsedOperand) -> None:
        if parsed.id_index is None:
            self._symbol, self._info = None, UNKNOWN
        else:
            self._symbol = symbol = inst.raw.ids[parsed.id_index]
            self._info = symbol.info
        self.context = inst.context
        self.inst = inst
        self._parsed = parsed

    @property
    def is_id(self) -> bool:
        return self._symbol is not None

    @property
    def value(self) -> Any:
        """A number, string, enumerant name, or frozenset of mask bit names. Tracked only for a string or float."""
        parsed = self._parsed
        if parsed.is_payload:
            self.context.dependencies.add((ChangeKind.INSTRUCTION, self.inst.raw))
        return parsed.value

    @property
    def encoded(self) -> tuple[int, ...]:
        """The 32-bit words of a literal. Tracked as `value` is."""
        _ = self.value
        return self._parsed.encoded

    @property
    def spec(self) -> OperandSpec:
        return self._parsed.spec

    @property
    def kind(self) -> str:
        """The operand kind in the grammar, such as "IdScope" or "StorageClass"."""
        return self._parsed.spec.kind.name

    @property
    def parent_enumerant(self) -> str | None:
        """The enumerant or mask bit that this operand is a parameter of, if any."""
        return self._parsed.parent_enumerant

    @property
    def token_index(self) -> int:
        return self._parsed.token_index

    @property
    def index(self) -> int | None:
        """The index in `inst.operands`. None for the Result Type and the result id."""
        for index, parsed_operand in enumerate(self.inst.raw.template.operands):
            if parsed_operand is self._parsed:
                return index
        return None

    @property
    def title(self) -> str:
        """The operand's name in messages, such as "Operand 2 of OpIAdd" or "Bias in OpImageSampleImplicitLod"."""
        spec, enumerant = self._parsed.spec, self._parsed.parent_enumerant
        # The grammar names a repeated operand by its first elements: "Argument 0, Argument 1, ...".
        name = spec.title.split(",")[0].rstrip(" 01") if spec.quantifier == "*" else spec.title
        if not enumerant:
            return f"{name} of {self.inst.name}"
        prefix = f"{name} of " if spec.name else ""
        return f"{prefix}{enumerant} in {self.inst.name}"

    @property
    def subject_type(self) -> Type:
        """The type that a constraint tests: the type of a value, the type that a type id declares, or NO_TYPE."""
        if self.is_type:
            return self.declared_type
        return self.type if self.is_value else NO_TYPE

    def require_condition(
        self,
        condition: object,
        requirement: str,
        code: Code = OPERAND_TYPE,
        *,
        actual: str | None = None,
        advice: str | None = None,
        related: Iterable[tuple[DiagnosticSite, str]] = (),
        vuid: str | None = None,
        fix_hint: FixHint | None = None,
        cause: Hashable = None,
    ) -> None:
        """Report at this operand and abort the rule, unless `condition` is true.

        `format_requirement` gives the grammatical form of `requirement`, `actual` and `advice`. By default, `actual`
        states the operand's type, or its value if `code` is OPERAND_VALUE.
        """
        if condition:
            return
        if actual is None:
            actual = self._describe_actual(code)
        if self._symbol and self._symbol.definition and self._symbol.definition is not self.inst.raw:
            related = [(self.context.get_id(self._symbol), f"{self.name} is defined here"), *related]
        message = format_requirement(self.title, requirement, actual, advice)
        self.context.report(self, code, message, related=related, vuid=vuid, fix_hint=fix_hint, cause=cause)
        raise RuleAborted

    def expect(self, constraint: TypePredicate, *, vuid: str | None = None) -> Type:
        """Return `subject_type`. Report and abort the rule if `constraint` does not match it."""
        type = self.subject_type
        if not constraint.matches(type):
            self.require_condition(False, f"be {constraint.description}", vuid=vuid)
        return type

    def expect_type(self, expected: Type, reason: str = "", *, vuid: str | None = None) -> None:
        """Report and abort unless `subject_type` is `expected`. `reason` names its origin: "the Result Type"."""
        if self.subject_type == expected:
            return
        verb = "have type" if self.is_value else "be"
        suffix = f", {reason}" if reason else ""
        self.require_condition(False, f"{verb} {format_type(expected)}{suffix}", vuid=vuid)

    def _describe_actual(self, code: Code) -> str:
        """Return a complete clause that states what this operand is."""
        if not self.is_id:
            return f"it is {format_literal(self.value)}"
        if self.is_type:
            return f"it is {format_type(self.declared_type)}"
        if self.is_value and code is not OPERAND_VALUE:
            return f"{self.name} has type {format_type(self.type)}"
        if self.is_value and self.constant is not None:
            return f"{self.name} is {self.constant}"
        return self.describe_definition()

    def __str__(self) -> str:
        return self.name or str(self.value)


class InstructionView:
    __slots__ = ("_entry_point", "_ids", "_operands", "_result_type", "context", "op", "raw")

    def __init__(self, raw: Instruction, context: RuleContext) -> None:
        self.raw = raw
        """For identity comparisons only: reads of its attributes are not recorded."""
        self.context = context
        self.op = raw.op
        self._operands: list[OperandView] | None = None
        self._ids: list[OperandView] | None = None
        self._result_type: OperandView | None = None
        self._entry_point: EntryPointView | None = None

    @property
    def is_malformed(self) -> bool:
        return self.raw.template.is_malformed

    @property
    def extended(self) -> str | None:
        """The instruction that an OpExtInst or OpSpecConstantOp names, such as "FMax" or "OpIAdd"."""
        extended = self.raw.template.extended
        return extended.name if extended else None

    @property
    def imported_set(self) -> InstructionSet | None:
        """The extended instruction set of an OpExtInst, or None."""
        return self.operands[0].info.imported_set if self.op in EXTENDED_OPS else None

    @property
    def name(self) -> str:
        """The extended instruction's name, or else the opcode."""
        return self.extended or self.op

    @property
    def operands(self) -> list[OperandView]:
        """The operands after the Result Type and the result id."""
        if self._operands is None:
            if self.raw.template.is_malformed:
                raise RuleAborted
            self._operands = [OperandView(self, parsed_operand) for parsed_operand in self.raw.template.operands]
        return self._operands

    @property
    def arguments(self) -> list[OperandView]:
        """`operands`, without those that select the operation of an OpExtInst or OpSpecConstantOp."""
        if self.op in EXTENDED_OPS:
            return self.operands[2:]
        return self.operands[1:] if self.op == Op.SpecConstantOp else self.operands[:]

    @property
    def ids(self) -> list[OperandView]:
        """The Result Type, and each operand that is an id."""
        if self._ids is None:
            ids = [operand for operand in self.operands if operand._symbol]
            self._ids = [self.result_type, *ids] if self.raw.template.result_type else ids
        return self._ids

    def get_operand(self, title: str) -> OperandView | None:
        """Return the first operand that the grammar names `title`, such as "Coordinate", or None if it is absent."""
        return next((operand for operand in self.operands if operand.spec.title == title), None)

    def get_parameters(self, enumerant: str) -> list[OperandView]:
        """Return the operands that are parameters of `enumerant`, which may be a mask bit such as "Bias"."""
        return [operand for operand in self.operands if operand.parent_enumerant == enumerant]

    @property
    def has_result(self) -> bool:
        return self.raw.template.result is not None

    @property
    def has_result_type(self) -> bool:
        return self.raw.template.result_type is not None

    @property
    def result(self) -> OperandView:
        return self._make_operand(self.raw.template.result)

    @property
    def result_type(self) -> OperandView:
        if self._result_type is None:
            self._result_type = self._make_operand(self.raw.template.result_type)
        return self._result_type

    @property
    def type(self) -> Type:
        """The Result Type, or NO_TYPE if the opcode has none."""
        if self.raw.template.result_type is None and not self.is_malformed:
            return NO_TYPE
        result_type = self.result_type
        if not result_type.is_type:
            raise RuleAborted
        return result_type.declared_type

    def get_entry_point(self) -> EntryPointView:
        """Return the entry point that this instruction declares."""
        if self._entry_point is None:
            self._entry_point = EntryPointView(self)
        return self._entry_point

    @property
    def layout_state(self) -> str:
        return self.raw.layout_state

    @property
    def is_in_function(self) -> bool:
        return self.raw.layout_state is not LayoutState.MODULE_LEVEL or self.op in (Op.Function, Op.GraphARM)

    @property
    def function(self) -> InstructionView:
        """Tracked. The OpFunction or OpGraphARM that contains this instruction."""
        header = self._get_function().header
        if header.op not in (Op.Function, Op.GraphARM):
            raise RuleAborted
        return self.context.get_view(header)

    @property
    def cfg(self) -> ControlFlowGraph:
        """Tracked, including its blocks. The enclosing function's CFG; aborts the rule unless it is well formed."""
        cfg = self.partial_cfg
        if not cfg.is_well_formed:
            raise RuleAborted
        return cfg

    @property
    def partial_cfg(self) -> ControlFlowGraph:
        """Tracked. Like `cfg`, but blocks may lack their terminators and edges."""
        function = self._get_function()
        self.context.dependencies.add((ChangeKind.CFG, function))
        return self.context.module.get_cfg(function)

    @property
    def block(self) -> Block | None:
        """Tracked. Read `cfg` before a block's edges or dominance."""
        self._record_dependency(ChangeKind.INSTRUCTION)
        return self.raw.block

    @property
    def references(self) -> list[IdView]:
        """Tracked. The callees of the enclosing function, and the module-scope variables that it uses."""
        function = self._get_function()
        self.context.dependencies.add((ChangeKind.REFERENCES, function))
        return [self.context.get_id(symbol) for symbol in _sort_by_definition(function.references)]

    @property
    def entry_points(self) -> list[EntryPointView]:
        """Tracked. The entry points whose static call tree contains the enclosing function."""
        return _find_entry_points([self._get_function()], self.context) if self.is_in_function else []

    @property
    def execution_models(self) -> frozenset[str]:
        """Tracked. The execution models of `entry_points`, at a cost that is independent of their number."""
        return _find_execution_models([self._get_function()] if self.is_in_function else [], self.context)

    @property
    def previous(self) -> InstructionView | None:
        """Tracked."""
        return self._get_neighbor(-1)

    @property
    def next(self) -> InstructionView | None:
        """Tracked."""
        return self._get_neighbor(1)

    def is_before(self, other: InstructionView) -> bool:
        """Tracked."""
        self._record_dependency(ChangeKind.INSTRUCTION)
        return self.raw.order_key < other.raw.order_key

    def fail(
        self,
        code: Code,
        message: str,
        *,
        related: Iterable[tuple[DiagnosticSite, str]] = (),
        vuid: str | None = None,
        fix_hint: FixHint | None = None,
        cause: Hashable = None,
    ) -> NoReturn:
        """Report `message` at the opcode and abort the rule."""
        self.context.report(self, code, message, related=related, vuid=vuid, fix_hint=fix_hint, cause=cause)
        raise RuleAborted

    def release_operands(self) -> None:
        """Break the reference cycles, so that the views are freed even while the garbage collector is off."""
        self._operands = self._ids = self._result_type = self._entry_point = None

    def _make_operand(self, parsed_operand: ParsedOperand | None) -> OperandView:
        if parsed_operand is None or self.raw.template.is_malformed:
            raise RuleAborted
        return OperandView(self, parsed_operand)

    def _get_function(self) -> Function:
        self._record_dependency(ChangeKind.INSTRUCTION)
        if self.raw.function is None:
            raise RuleAborted
        return self.raw.function

    def _get_neighbor(self, offset: int) -> InstructionView | None:
        self._record_dependency(ChangeKind.NEIGHBORS)
        neighbor = self.context.module.get_neighbor(self.raw, offset)
        return self.context.get_view(neighbor) if neighbor else None

    def _record_dependency(self, kind: str) -> None:
        self.context.dependencies.add((kind, self.raw))


class EntryPointView:
    """An entry point: its execution model, execution modes, interface and static call tree."""

    __slots__ = ("_first_index", "_variables", "inst", "model")

    def __init__(self, inst: InstructionView) -> None:
        if inst.is_malformed:
            raise RuleAborted
        self.inst = inst
        self._first_index = 1 if inst.op == Op.ConditionalEntryPointINTEL else 0
        self.model: str = inst.raw.template.operands[self._first_index].value
        self._variables: list[tuple[str | None, OperandView]] | None = None

    @property
    def model_operand(self) -> OperandView:
        return self.inst.operands[self._first_index]

    @property
    def function(self) -> OperandView:
        return self.inst.operands[self._first_index + 1]

    @property
    def name_operand(self) -> OperandView:
        return self.inst.operands[self._first_index + 2]

    @property
    def interface(self) -> list[OperandView]:
        return self.inst.operands[self._first_index + 3 :]

    @property
    def name(self) -> str:
        """Tracked."""
        self.inst.context.dependencies.add((ChangeKind.INSTRUCTION, self.inst.raw))
        return str(self.inst.raw.template.operands[self._first_index + 2].value)

    def get_interface_variables(self, *storage: str) -> list[OperandView]:
        """Return each distinct variable of the interface whose storage class is in `storage`. Tracked, if any is."""
        if self._variables is None:
            variables = [operand for operand in self.interface if operand._info.op in VARIABLE_OPS]
            first_by_symbol = {operand._symbol: operand for operand in reversed(variables)}
            distinct = [operand for operand in variables if first_by_symbol[operand._symbol] is operand]
            self._variables = [(operand.type.storage_class, operand) for operand in distinct]
        context = self.inst.context
        context.has_read_id_info = True
        selected = [operand for storage_class, operand in self._variables if storage_class in storage]
        if selected:
            # The rule cache's key does not show which operands are the same id.
            context.dependencies.add((ChangeKind.INSTRUCTION, self.inst.raw))
        return selected

    @property
    def modes(self) -> dict[str, InstructionView]:
        """The first OpExecutionMode or OpExecutionModeId of each mode."""
        mode_instructions = self.function.get_annotations(Op.ExecutionMode, Op.ExecutionModeId)
        return {inst.operands[1].value: inst for inst in reversed(mode_instructions)}

    @property
    def functions(self) -> list[InstructionView]:
        """The OpFunction of each function in the static call tree, in postorder. Linear in the size of the tree."""
        context = self.inst.context
        context.dependencies.add((ChangeKind.DEFINITION, self.function.symbol))
        functions = context.module.call_graph.get_reachable_functions(self.inst.raw)
        context.dependencies.update((ChangeKind.REFERENCES, function) for function in functions)
        return [context.get_view(function.header) for function in functions]

    @property
    def is_recursive(self) -> bool:
        """Whether the static call tree has a cycle."""
        return any(group.is_recursive for group in self._get_call_groups())

    def find_variables(self, is_included: Callable[[str], object]) -> list[IdView]:
        """Return the module-scope variables that the static call tree uses, in source order.

        `is_included` selects them by storage class.
        """
        context = self.inst.context
        symbols = {
            symbol
            for group in self._get_call_groups()
            for storage, variables in context.run_query(_find_variables_by_storage, group).items()
            if is_included(storage)
            for symbol in variables
        }
        return [context.get_id(symbol) for symbol in _sort_by_definition(symbols)]

    def _get_call_groups(self) -> list[CallGroup]:
        self.inst.context.dependencies.add((ChangeKind.CALL_TREE, self.inst.raw))
        return self.inst.context.module.call_graph.get_groups(self.inst.raw)

    def __str__(self) -> str:
        return f"the {self.model} entry point {self.function.name}"


DiagnosticSite = InstructionView | IdView | Instruction | DecorationInfo | Type | TokenSpan
"""Anything with a source location. An OperandView is located at its token; an IdView or Type, at its definition."""


class RuleContext(BaseContext):
    """Creates views of the module, and records the diagnostics of the running rule."""

    def find_by_opcode(self, *ops: str) -> list[InstructionView]:
        """Return the instructions with `ops` in source order. Editing any reruns the rule, so use only rare opcodes."""
        self.dependencies.update((ChangeKind.OPCODE, op) for op in ops)
        return [self.get_view(inst) for inst in self.module.find_by_opcode(*ops)]

    def find_undefined_id_users(self, op: str) -> list[InstructionView]:
        """Return the well-formed instructions with the opcode `op` that use an undefined id, in source order."""
        self.dependencies.update(((ChangeKind.OPCODE, op), (ChangeKind.MODULE, UNDEFINED_IDS)))
        users = self.module.find_undefined_id_users(op)
        return [self.get_view(inst) for inst in users if not inst.template.is_malformed]

    @property
    def entry_points(self) -> list[EntryPointView]:
        return self.run_query(_find_all_entry_points)

    def get_instruction(self, index: int) -> InstructionView:
        """Return the instruction at `index`, which also indexes `sections`."""
        return self.get_view(self.module.instructions[index])

    def get_view(self, inst: Instruction) -> InstructionView:
        """Return a tracked view of `inst`, a model object such as a block's terminator."""
        self.dependencies.add((ChangeKind.INSTRUCTION, inst))
        return InstructionView(inst, self)

    def get_id(self, symbol_or_type: Symbol | Type) -> IdView:
        """Return a tracked view of a symbol, or of the id that declares a type."""
        symbol = symbol_or_type.symbol if isinstance(symbol_or_type, Type) else symbol_or_type
        if symbol is None:
            raise RuleAborted
        self.dependencies.add((ChangeKind.DEFINITION, symbol))
        return IdView(symbol, self)

    def report(
        self,
        site: DiagnosticSite | None,
        code: Code,
        message: str,
        *,
        related: Iterable[tuple[DiagnosticSite, str]] = (),
        vuid: str | None = None,
        fix_hint: FixHint | None = None,
        cause: Hashable = None,
    ) -> None:
        """Record a diagnostic at `site`, or on the whole module if `site` is None. The rule continues.

        Diagnostics with equal `cause` are merged. `vuid` is appended only for Vulkan; its prefix `VUID-` is optional.
        Nothing is recorded if the rule found a feature absent that a malformed declaration may be meant to declare.
        """
        if self.has_read_absent_feature:
            self.dependencies.add((ChangeKind.MODULE, FEATURE_COMPLETENESS))
            if self.module.features.is_incomplete:
                return
        if vuid and self.env.is_vulkan:
            message += f" [VUID-{vuid.removeprefix('VUID-')}]"
        related_spans = tuple((self._get_span(related_site), note) for related_site, note in related)
        span = TokenSpan(None) if site is None else self._get_span(site)
        fix_hints = (fix_hint,) if fix_hint else ()
        self.diagnostics.append(UnresolvedDiagnostic(code, message, span, related_spans, fix_hints, cause))

    def _get_span(self, site: DiagnosticSite) -> TokenSpan:
        if isinstance(site, Type):
            site = self.get_id(site)
        match site:
            case TokenSpan():
                span = site
            case OperandView():
                span = TokenSpan(site.inst.raw, site.token_index)
            case IdView():
                span = TokenSpan.from_result(site.definition.raw)
            case InstructionView():
                span = TokenSpan(site.raw)
            case DecorationInfo():
                decoration_operand = site.instruction.template.operands[-1 - len(site.parameters)]
                span = TokenSpan(site.instruction, decoration_operand.token_index)
            case _:
                span = TokenSpan(site)
        self.dependencies.add((ChangeKind.INSTRUCTION, span.instruction))
        return span


def _sort_by_definition(symbols: Iterable[Symbol]) -> list[Symbol]:
    return sorted(symbols, key=lambda symbol: symbol.definition.order_key if symbol.definition else 0)


def _find_call_groups(functions: Iterable[Function], context: RuleContext) -> set[CallGroup]:
    groups: set[CallGroup] = set()
    for function in functions:
        context.dependencies.add((ChangeKind.REACHABILITY, function))
        if group := context.module.call_graph.get_group(function):
            groups.add(group)
    return groups


def _find_entry_points(functions: Iterable[Function], context: RuleContext) -> list[EntryPointView]:
    lists = [context.run_query(_find_group_entry_points, group) for group in _find_call_groups(functions, context)]
    if len(lists) == 1:
        return lists[0].copy()
    entry_points = {entry.inst.raw: entry for entries in lists for entry in entries}
    return [entry_points[inst] for inst in sorted(entry_points, key=get_order_key)]


def _find_all_entry_points(context: RuleContext) -> list[EntryPointView]:
    return [EntryPointView(inst) for inst in context.find_by_opcode(*ENTRY_POINT_OPS)]


def _find_group_entry_points(context: RuleContext, group: CallGroup) -> list[EntryPointView]:
    context.dependencies.add((ChangeKind.CALL_TREE, group))
    views = map(context.get_view, group.ordered_entry_points)
    return [EntryPointView(inst) for inst in views if not inst.is_malformed]


def _find_execution_models(functions: Iterable[Function], context: RuleContext) -> frozenset[str]:
    groups = _find_call_groups(functions, context)
    return frozenset[str]().union(*[context.run_query(_find_group_execution_models, group) for group in groups])


def _find_group_execution_models(context: RuleContext, group: CallGroup) -> frozenset[str]:
    return frozenset([entry.model for entry in context.run_query(_find_group_entry_points, group)])


def _find_variables_by_storage(context: RuleContext, group: CallGroup) -> dict[str, list[Symbol]]:
    context.dependencies.add((ChangeKind.CALL_TREE, group))
    context.dependencies.update((ChangeKind.REFERENCES, function) for function in group.functions)
    variables: dict[str, list[Symbol]] = {}
    for symbol in set[Symbol]().union(*(function.references for function in group.functions)):
        context.dependencies.add((ChangeKind.DEFINITION, symbol))
        if symbol.info.op in VARIABLE_OPS and (storage := symbol.type.storage_class):
            variables.setdefault(storage, []).append(symbol)
    return variables
