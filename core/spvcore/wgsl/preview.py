"""The WGSL for one instruction. It runs the same lowerings and passes as a whole function, on only a few instructions.

Terms:
    feeder: a nearby instruction whose result is inlined into the previewed one.
"""

from collections.abc import Sequence

from ..grammar import Op
from ..grammar.names import Decoration, StorageClass
from ..model import CONSTANT_OPS, Function, Instruction, Symbol
from ..model.pointers import TYPED_ACCESS_CHAIN_OPS
from ..model.sections import TERMINATOR_OPS
from .analysis.interface import is_sole_entry_function
from .analysis.pointers import is_pointer_phi, split_sampled_image
from .analysis.usage import get_resource_type, has_body, is_handle_type
from .ast.declarations import Attribute, ConstantDeclaration, Declaration, FunctionParameter
from .ast.expressions import EvaluationStage, Expression, Local, Storage, collect_locals
from .ast.statements import LocalDeclaration, Return, Statement, Untranslated, iter_blocks
from .ast.types import BOOL, I32, make_pointer_type
from .errors import RECOVERABLE_ERRORS, TranslationError
from .globals.definitions import translate_constant, translate_type
from .globals.layout import find_stored_struct
from .globals.names import LocalNames, get_global_name
from .globals.specializations import FunctionSpecialization
from .globals.textures import SAMPLER, translate_image_type
from .globals.varyings import get_varyings
from .lower.control_flow import get_operand_or_zero, lower_terminator
from .lower.functions import translate_entry_point, translate_function
from .lower.instructions import lower_instruction
from .lower.parameters import bind_parameters
from .memory.emitter import Emitter
from .memory.handles import HandleLValue
from .memory.lvalues import ReferenceLValue
from .memory.pointers import resolve_lvalue
from .memory.variables import declare_global_variable
from .opcodes import ATOMIC_OPS, EXTENDED_OPS, STATEMENT_FREE_OPS
from .passes import run_passes
from .printer import (
    format_branch_header,
    format_declaration_summary,
    format_expression,
    format_parameter,
    format_signature,
    format_statements_summary,
    format_wgsl_type,
    print_declaration,
    print_statements,
)
from .query import QueryDatabase

_MAX_FEEDER_DISTANCE = 16
_ORDERING_OPS = frozenset(
    {Op.Store, Op.CopyMemory, Op.FunctionCall, Op.ControlBarrier, Op.MemoryBarrier, Op.ImageWrite, *ATOMIC_OPS}
    | {Op.DemoteToHelperInvocation}
)
"""No feeder precedes one of these."""
_VARIABLE_DEFINING_OPS = frozenset({Op.Variable, Op.Phi, Op.CompositeInsert, Op.VectorInsertDynamic})
_MODULE_LEVEL_GROUPS = frozenset({"Debug", "Annotation", "Mode-Setting", "Type-Declaration", "Function"})
_ADDRESS_SPACES = {
    StorageClass.StorageBuffer: "storage",
    StorageClass.PushConstant: "immediate",
    StorageClass.Input: "private",
    StorageClass.Output: "private",
}


def preview_instruction(database: QueryDatabase, inst: Instruction, is_summary: bool) -> str | None:
    """A summary is one line: only the signature of a function, and nothing for what cannot be translated."""
    if inst.template.is_malformed:
        return None
    previewer = _Previewer(database, inst, is_summary)
    try:
        lines = previewer.print_instruction()
    except RECOVERABLE_ERRORS as failure:
        lines = previewer.print_block([Untranslated((), database.describe_failure(failure).message)])
    return (" ".join(line.strip() for line in lines) if is_summary else "\n".join(lines)) or None


def find_id_name(database: QueryDatabase, symbol: Symbol) -> str | None:
    inst = symbol.definition
    if inst is None or inst.op == Op.Label or (inst.op in EXTENDED_OPS and inst.type.is_void):
        return None
    if inst.function and inst.op != Op.Function:
        return LocalNames(database, inst.function).get_name(symbol)
    return get_global_name(database, symbol) if inst.template.result_type or inst.op == Op.TypeStruct else None


class _Previewer:
    def __init__(self, database: QueryDatabase, inst: Instruction, is_summary: bool) -> None:
        self._database = database
        self._inst = inst
        self._is_summary = is_summary

    def print_instruction(self) -> list[str]:
        database, inst = self._database, self._inst
        function, result, spec = inst.function, inst.result, inst.template.spec
        if inst.op == Op.EntryPoint:
            return (
                []
                if self._is_summary
                else self._print_declarations([translate_entry_point(database, inst).declaration])
            )
        if function and result and inst.op == Op.Function:
            return (
                self._print_signature(function, result) if self._is_summary else self._print_function(function, result)
            )
        if result and result.definition is not inst:
            return []
        if result and inst.declares_type:
            return self._print_type(result)
        if result and not function and (inst.op in CONSTANT_OPS or inst.op == Op.Undef):
            return self._print_constant(result)
        if result and not function and inst.op == Op.Variable:
            declare_global_variable(database, result)
            return self._print_own_declarations() or self._print_local_varyings(result)
        if function or (spec and spec.group not in _MODULE_LEVEL_GROUPS):
            return self._print_local_instruction()
        return []

    def print_block(self, statements: list[Statement]) -> list[str]:
        if not self._is_summary:
            return [line.text for line in print_statements(statements)]
        is_translated = all(Untranslated not in map(type, block) for block in iter_blocks(statements))
        return [format_statements_summary(statements)] if is_translated else []

    # Module-level instructions.

    def _print_declarations(self, declarations: Sequence[Declaration]) -> list[str]:
        if self._is_summary:
            return [format_declaration_summary(declaration) for declaration in declarations]
        return [line.text for declaration in declarations for line in print_declaration(declaration).lines]

    def _print_own_declarations(self) -> list[str]:
        own = {one.name: one for one in self._database.iter_declarations() if one.origin is self._inst}
        return self._print_declarations([own[name] for name in sorted(own, key=lambda name: (len(name), name))])

    def _print_function(self, function: Function, symbol: Symbol) -> list[str]:
        database = self._database
        if is_sole_entry_function(database, function):
            entry = database.get_annotations(symbol, Op.EntryPoint)[0]
            return self._print_declarations([translate_entry_point(database, entry).declaration])
        if not has_body(database, function):
            return []
        return self._print_declarations([translate_function(database, FunctionSpecialization(function)).declaration])

    def _print_signature(self, function: Function, symbol: Symbol) -> list[str]:
        emitter, parameters = _begin_excerpt(self._database, function)
        return_type = emitter.translate_type(function.header.type)
        for reason in emitter.untranslated.values():
            raise TranslationError(*reason)
        run_passes(emitter.body, emitter.names)
        flattened = [parameter for translated in parameters.values() for parameter in translated]
        return [format_signature(get_global_name(self._database, symbol), flattened, return_type)]

    def _print_type(self, symbol: Symbol) -> list[str]:
        database, type = self._database, symbol.declared_type
        if type.is_struct:
            # A block is shown as its buffers store it.
            struct = (type.is_block and find_stored_struct(database, symbol, False)) or translate_type(database, type)
            return self._print_declarations(
                [next(one for one in database.iter_declarations() if one.name == struct.name)]
            )
        if type.op == Op.TypeFunction or type.is_void:
            return []
        if is_handle_type(type):
            resource = get_resource_type(type)
            handles = [translate_image_type(database, resource, False, "read_write").type] if resource.image else []
            handles += [] if resource.op == Op.TypeImage else [SAMPLER]
            return [", ".join(map(format_wgsl_type, handles))]
        translated = translate_type(database, type.pointee or type)
        if storage_class := type.storage_class:
            pointer = make_pointer_type(_ADDRESS_SPACES.get(storage_class, storage_class.lower()), translated)
            translated = pointer._replace(arguments=pointer.arguments[:2])
        return [format_wgsl_type(translated)]

    def _print_constant(self, symbol: Symbol) -> list[str]:
        value, name = translate_constant(self._database, symbol), get_global_name(self._database, symbol)
        if lines := self._print_own_declarations():
            return lines
        if value.stage is EvaluationStage.CONST:
            return self._print_declarations([ConstantDeclaration(name, None, value)])
        return self.print_block(
            [LocalDeclaration((), Local(value.type, Storage.IMMUTABLE, None, name=name), value, False)]
        )

    def _print_local_varyings(self, variable: Symbol) -> list[str]:
        """These have no declaration of their own, so each is shown as an input or output of an entry point."""
        location = self._database.get_decorations(variable).get_value(Decoration.Location)
        lines = []
        for varying in get_varyings(self._database, variable):
            if varying.built_in_value:
                attributes = [Attribute("builtin", (varying.built_in_value.name,))]
            elif varying.built_in:
                continue
            else:
                attributes = [] if location is None else [Attribute("location", (location,))]
            local = Local(varying.type, Storage.IMMUTABLE, None, name=varying.name)
            lines.append(format_parameter(FunctionParameter(local, tuple(attributes))))
        return lines

    # Instructions in functions.

    def _print_local_instruction(self) -> list[str]:
        inst, result = self._inst, self._inst.result
        emitter, parameters = _begin_excerpt(self._database, inst.function)
        if inst.op == Op.FunctionParameter and result:
            if result in emitter.untranslated:
                raise TranslationError(*emitter.untranslated[result])
            run_passes(emitter.body, emitter.names)
            return [", ".join(map(format_parameter, parameters[result]))]
        if inst.op in (Op.Variable, Op.Phi) and result and not is_pointer_phi(inst):
            return self._print_variable(emitter, result)
        _lower_feeders(emitter, inst)
        emitter.begin_instruction(inst)
        if inst.op in (Op.BranchConditional, Op.Switch):
            is_switch = inst.op == Op.Switch
            operand = get_operand_or_zero(emitter, inst.ids[0], I32 if is_switch else BOOL)
            return [format_branch_header(_inline_feeders(emitter, operand), is_switch)]
        if result and (inst.op in TYPED_ACCESS_CHAIN_OPS or inst.type.is_pointer or is_handle_type(inst.type)):
            return self._print_reference(emitter, result)
        if inst.op in (Op.Branch, Op.FunctionEnd) or inst.op in STATEMENT_FREE_OPS:
            return []
        (lower_terminator if inst.op in TERMINATOR_OPS else lower_instruction)(emitter, inst)
        run_passes(emitter.body, emitter.names)
        return self.print_block([statement for statement in emitter.body.statements if inst in statement.sources])

    def _print_variable(self, emitter: Emitter, symbol: Symbol) -> list[str]:
        is_phi, operands = self._inst.op == Op.Phi, self._inst.operands
        type = emitter.translate_type(symbol.type if is_phi else symbol.type.pointee)
        initializer = emitter.get_operand(operands[1]) if not is_phi and len(operands) > 1 else None
        local = Local(type, Storage.FUNCTION, None, name=emitter.names.get_name(symbol))
        run_passes(emitter.body, emitter.names)
        return self.print_block([LocalDeclaration((), local, initializer, is_mutable=True)])

    def _print_reference(self, emitter: Emitter, pointer: Symbol) -> list[str]:
        """A pointer or handle has no statement, so it is shown as it appears where it is used."""
        lvalues = [resolve_lvalue(emitter, source) for source in split_sampled_image(self._database, pointer)]
        if isinstance(lvalues[0], ReferenceLValue):
            return [format_expression(_inline_feeders(emitter, lvalues[0].reference))]
        handles = [lvalue for lvalue in lvalues if isinstance(lvalue, HandleLValue)]
        run_passes(emitter.body, emitter.names)
        identifiers = [identifier for handle in handles for identifier in handle.identifiers]
        return [", ".join(map(format_expression, identifiers))] if len(handles) == len(lvalues) else []


def _begin_excerpt(
    database: QueryDatabase, function: Function | None
) -> tuple[Emitter, dict[Symbol, list[FunctionParameter]]]:
    """Return an emitter in which the parameters of `function` are bound, and their WGSL parameters."""
    emitter = Emitter(database, function, is_excerpt=True)
    if function and function.header.op == Op.Function and function.header.result:
        return emitter, bind_parameters(emitter, FunctionSpecialization(function), function.header.result)
    return emitter, {}


def _inline_feeders(emitter: Emitter, expression: Expression) -> Expression:
    """Run the passes on the excerpt, and return what becomes of `expression` as its last use."""
    use = Return(emitter.sources, expression)
    emitter.emit_statement(use)
    run_passes(emitter.body, emitter.names)
    return use.value or expression


def _lower_feeders(emitter: Emitter, inst: Instruction) -> None:
    database = emitter.database
    for feeder, result in _find_feeders(database, inst):
        lower_instruction(emitter, feeder)
        value = emitter.find_bound_value(result)
        if value and database.count_uses(result) > 1:
            emitter.body.live_out.update(collect_locals(value))


def _find_feeders(database: QueryDatabase, inst: Instruction) -> list[tuple[Instruction, Symbol]]:
    """Return the feeders of `inst` with their results, in text order."""
    operands, feeders = set(inst.ids), []
    for distance in range(1, _MAX_FEEDER_DISTANCE + 1):
        earlier = database.get_neighbor(inst, -distance)
        if earlier is None or earlier.op in _ORDERING_OPS:
            break
        result = earlier.result
        if (
            not result
            or result not in operands
            or result.definition is not earlier
            or earlier.op in _VARIABLE_DEFINING_OPS
        ):
            continue
        is_value = earlier.function or not (earlier.op in CONSTANT_OPS or earlier.template.result_type is None)
        may_inline = not database.is_named(result) and (earlier.op == Op.Load or database.count_uses(result) == 1)
        if earlier.op in STATEMENT_FREE_OPS or (is_value and may_inline):
            operands.update(earlier.ids)
            feeders.append((earlier, result))
    return feeders[::-1]
