"""Builds the syntax tree of one function, statement by statement.

Every SPIR-V result gets a local and an assignment at its own instruction, which is always correct, and every use of it
is an identifier. Inlining, names and declarations are left to `passes`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..grammar import Op
from ..model import Function, Instruction, Symbol, Type, UnresolvedDiagnostic
from .ast.constructors import make_identifier, make_zero
from .ast.expressions import Constant, Expression, Identifier, Local, Storage
from .ast.statements import Assignment, CallStatement, FunctionBody, Return, Sources, Statement, Untranslated
from .ast.types import VOID, WgslType
from .errors import UNSUPPORTED_INSTRUCTION, ErrorReason, TranslationError, make_malformed_error
from .globals.definitions import translate_constant, translate_type, translate_type_partially
from .globals.names import LocalNames
from .globals.types import MAX_ARRAY_LENGTH, check_array_lengths
from .query import QueryDatabase


class FunctionBuilder:
    def __init__(self, database: QueryDatabase, function: Function | None, is_excerpt: bool = False) -> None:
        """An excerpt is a few instructions of `function`: what the others define is taken as already declared."""
        self.database = database
        self.function = function
        self.is_excerpt = is_excerpt
        self.names = LocalNames(database, function)
        self.body = FunctionBody(is_excerpt=is_excerpt)
        self.block = self.body.statements
        """Where statements are added."""
        self.inst: Instruction
        """The instruction being lowered."""
        self.sources: list[Instruction] = []
        """The sources of the statements being added: `inst`, and the instructions that derive its pointers."""
        self.diagnostics: list[UnresolvedDiagnostic] = []
        self.untranslated: dict[Symbol, ErrorReason] = {}
        """Why each of these results has no value. Its uses fail for the same reason."""
        self.return_type = VOID
        self.build_result: Callable[[], Expression | None] | None = None
        """For an entry point, builds the value that each return gives."""
        self._values: dict[Symbol, Expression] = {}
        self._folded_sources: dict[Symbol, Sources] = {}
        """The instructions that became each constant. They have no statement, so they map to that of its first use."""
        self._types: dict[Symbol | None, WgslType] = {}

    def begin_instruction(self, inst: Instruction) -> None:
        self.inst, self.sources = inst, [inst]

    def report_untranslated(self, failure: Exception, result: Symbol | None = None) -> ErrorReason:
        """Record `failure` as an error at the current instruction, which then gives `result` no value."""
        reason = self.database.describe_failure(failure)
        self.diagnostics.append(reason.to_diagnostic(self.inst))
        self.block.append(Untranslated([self.inst], reason.message))
        reason = reason._replace(inst=reason.inst or self.inst)
        if result:
            self.untranslated[result] = reason
        return reason

    def bind_placeholder(self, result: Symbol) -> None:
        """Bind the untranslated `result` to an unassigned variable, so that its users can still be translated."""
        type_id = self.inst.type.symbol
        type = translate_type_partially(self.database, type_id) if type_id else VOID
        if 0 < type.size <= MAX_ARRAY_LENGTH and not type.error:
            self.bind_id(result, self.create_variable(result, type))

    # Types.

    @property
    def result_type(self) -> WgslType:
        """The Result Type of the current instruction."""
        return self.translate_type(self.inst.type)

    def translate_type(self, type: Type) -> WgslType:
        translated = self._types.get(type.symbol)
        if translated is None:
            translated = self._types[type.symbol] = translate_type(self.database, type)
        return translated

    # Values.

    def get_operand(self, symbol: Symbol) -> Expression:
        """Return the value of `symbol`. It may be used any number of times."""
        value = self._values.get(symbol)
        if value is None:
            value = self._values[symbol] = self._translate_external_operand(symbol)
        elif self._folded_sources:
            self.sources += self._folded_sources.pop(symbol, ())
        return value

    def get_constant_operand(self, symbol: Symbol, description: str) -> Any:
        """Return the value of an operand that WGSL needs at compile time."""
        is_global = self.database.get_definition(symbol).function is None
        value = translate_constant(self.database, symbol).value if is_global else None
        if value is None:
            advice = "set the specialization constant with --spec" if is_global else "use an OpConstant"
            raise TranslationError(UNSUPPORTED_INSTRUCTION, f"WGSL needs {description} to be a constant; {advice}")
        return value

    def _translate_external_operand(self, symbol: Symbol) -> Expression:
        definition = self.database.find_definition(symbol)
        if definition and definition.function is None and definition.op.startswith(("OpConst", "OpSpec", Op.Undef)):
            return translate_constant(self.database, symbol)
        if definition and symbol.type:
            type = self.translate_type(symbol.type)
            if self.is_excerpt:
                return self.create_parameter(symbol, type)
        if symbol in self.untranslated:
            raise TranslationError(*self.untranslated[symbol])
        raise make_malformed_error(f"{symbol.name} has no value here")

    def find_bound_value(self, symbol: Symbol) -> Expression | None:
        return self._values.get(symbol)

    def bind_id(self, symbol: Symbol, value: Expression) -> None:
        """Make each use of `symbol` be `value`, which must be simple."""
        self._values[symbol] = value

    def define_value(self, symbol: Symbol, value: Expression) -> None:
        """Assign `value` to a new local, and bind `symbol` to that."""
        identifier = self.create_value(symbol, value.type, value)
        # Lowerings choose literal suffixes and overflow guards by which operands are constants, so those are bound now.
        is_forwarded = type(value) is Constant and symbol not in self.names.source_names
        self._values[symbol] = value if is_forwarded else identifier
        if not is_forwarded or self.is_excerpt:
            self.block.append(Assignment(self.sources, identifier, value))
        else:
            self._folded_sources[symbol] = self.sources

    def spill_to_let(self, value: Expression, prefix: str = "value") -> Expression:
        """Evaluate `value` here, and return an expression for it that may be used any number of times."""
        if type(value) is Constant:
            return value
        identifier = self.create_value(prefix, value.type, value)
        self.block.append(Assignment(self.sources, identifier, value))
        return identifier

    # Locals. Each `origin` is the id that the local translates, or the name prefix of a temporary.

    def add_local(self, local: Local) -> Identifier:
        self.body.locals.append(local)
        return make_identifier(local, local.type)

    def create_value(self, origin: Symbol | str, type: WgslType, value: Expression | None = None) -> Identifier:
        """Return a value local for the caller to assign. It has the evaluation stage of `value`, if that is given."""
        local = Local(type, Storage.IMMUTABLE, origin, self.sources, "", origin not in self.names.source_names)
        self.body.locals.append(local)
        return make_identifier(local, type, value.stage, value.value) if value else make_identifier(local, type)

    def create_variable(
        self,
        origin: Symbol | str,
        type: WgslType,
        initializer: Expression | None = None,
        is_loop_carried: bool = False,
        sources: Sources = (),
    ) -> Identifier:
        """The variable is declared only if it is used. An excerpt takes a loop-carried one as already declared."""
        if type.size > MAX_ARRAY_LENGTH:
            check_array_lengths(self.database, type)
        local = Local(type, Storage.FUNCTION, origin, sources or self.sources, initializer=initializer)
        local.is_loop_carried, local.is_declared = is_loop_carried, is_loop_carried and self.is_excerpt
        return self.add_local(local)

    def create_parameter(
        self, origin: Symbol | str, type: WgslType, storage: Storage = Storage.IMMUTABLE
    ) -> Identifier:
        return self.add_local(Local(type, storage, origin, is_declared=True))

    # Statements.

    def emit_statement(self, statement: Statement) -> None:
        self.block.append(statement)

    def emit_call(self, call: Expression) -> None:
        self.block.append(CallStatement(self.sources, call))

    def emit_assignment(self, target: Expression, value: Expression) -> None:
        self.block.append(Assignment(self.sources, target, value))

    def emit_return(self, value: Expression | None = None) -> None:
        """If `value` is None in a function that has a return type, return zero."""
        if self.build_result:
            value, self.body.is_entry_point = self.build_result(), True
        elif value is None and self.return_type is not VOID:
            value = make_zero(self.return_type)
        self.block.append(Return(self.sources, value))

    @contextmanager
    def enter_block(self) -> Iterator[list[Statement]]:
        """Collect statements in a new block. The caller then emits the statement that owns it."""
        outer, self.block = self.block, []
        try:
            yield self.block
        finally:
            self.block = outer
