"""Gives an entry point its attributes, parameters and result, and emits the statements that precede its body."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ...grammar.names import BuiltIn, ExecutionModel, StorageClass
from ...model import Instruction, Symbol, UnresolvedDiagnostic
from ..analysis.built_ins import STAGE_NAMES
from ..analysis.interface import is_accessed
from ..analysis.modes import check_execution_modes, find_stage_error
from ..ast.constructors import is_zero
from ..ast.declarations import Attribute, FunctionParameter
from ..ast.expressions import Constant, EvaluationStage, Expression
from ..ast.types import VOID, WgslType
from ..errors import TranslationError
from ..globals.definitions import translate_initializer
from ..globals.names import get_global_name
from ..globals.varyings import Varying, get_initial_value, get_varyings
from ..globals.workgroup_size import find_size_origin, translate_workgroup_size
from ..memory.emitter import Emitter
from ..memory.variables import declare_global_variable
from ..memory.varyings import check_point_size, declare_varyings, describe_unsupported_built_in
from ..query import QueryDatabase, query
from .entry_inputs import InputLowering
from .entry_interface import EntryInterface
from .entry_outputs import OutputLowering

_ALWAYS_KEPT = (BuiltIn.Position, BuiltIn.SampleId)
"""WGSL requires a position, and declaring SampleId enables sample shading."""


class FunctionSignature(NamedTuple):
    """All of a FunctionDeclaration but its name and body."""

    parameters: tuple[FunctionParameter, ...] = ()
    return_type: WgslType = VOID
    return_attributes: tuple[Attribute, ...] = ()
    attributes: tuple[Attribute, ...] = ()
    notes: tuple[UnresolvedDiagnostic, ...] = ()
    interface: dict[str, Any] | None = None


def lower_entry_point(emitter: Emitter, entry: Instruction) -> FunctionSignature:
    """Emit the prologue of `entry`, and make each later return in `emitter` give its outputs."""
    database, (model, _, _, *variables) = emitter.database, entry.operands
    if error := find_stage_error(entry):
        raise error
    emitter.begin_instruction(entry)
    interface = EntryInterface(emitter, entry, model, get_global_name(database, entry))
    description: dict[str, Any] = {"name": interface.name, "stage": STAGE_NAMES[model]}
    description |= {"inputs": interface.inputs, "outputs": interface.outputs}
    attributes = [Attribute(STAGE_NAMES[model])]
    if model == ExecutionModel.GLCompute:
        sizes = translate_workgroup_size(database, entry)
        description |= {"workgroup_size": tuple(sizes), "workgroup_size_origin": find_size_origin(database, entry)}
        while len(sizes) > 1 and isinstance(sizes[-1], Constant) and sizes[-1].value == 1:
            sizes.pop()
        attributes.append(Attribute("workgroup_size", tuple(sizes)))

    varyings = [varying for variable in dict.fromkeys(variables) for varying in _iter_varyings(interface, variable)]
    inputs = [varying for varying in varyings if not varying.is_output]
    outputs = [varying for varying in varyings if varying.is_output]
    input_lowering, output_lowering = InputLowering(interface), OutputLowering(interface)
    input_lowering.lower_inputs(inputs)
    _initialize_private_variables(emitter)
    output_lowering.lower_outputs(outputs)
    for variable in dict.fromkeys(varying.variable for varying in varyings if varying.is_local):
        emitter.root_lvalues[variable] = declare_varyings(database, variable, interface.locals_by_name)
    emitter.build_result = output_lowering.build_result
    built_in_inputs, built_in_outputs = ({varying.built_in for varying in side} for side in (inputs, outputs))
    emitter.diagnostics += check_execution_modes(database, entry, built_in_inputs, built_in_outputs)
    return FunctionSignature(
        tuple(input_lowering.parameters),
        output_lowering.return_type,
        output_lowering.return_attributes,
        tuple(attributes),
        tuple(interface.notes),
        description,
    )


def _iter_varyings(interface: EntryInterface, variable: Symbol) -> Iterator[Varying]:
    """Of an unused `variable`, only what WGSL supports is kept, and no built-in but `_ALWAYS_KEPT`."""
    database = interface.emitter.database
    if database.get_type(variable).storage_class not in (StorageClass.Input, StorageClass.Output):
        return
    is_reached = interface.entry in database.get_entry_points(database.get_referrers(variable))
    if is_reached:
        interface.reached_variables.add(variable)
    try:
        varyings = get_varyings(database, variable)
        if not varyings[0].is_local:
            declare_global_variable(database, variable)
        if not varyings[0].built_in:
            interface.get_slots(varyings[0])
    except TranslationError as error:
        if is_reached:
            interface.emitter.diagnostics.append(error.reason.to_diagnostic(database.find_definition(variable)))
        return
    for varying in varyings:
        initializer = _get_significant_initializer(database, varying)
        is_kept = not varying.built_in or varying.built_in in _ALWAYS_KEPT or initializer
        if not is_kept and not (is_reached and is_accessed(database, variable, varying.member)):
            continue
        if varying.built_in and varying.built_in_value:
            interface.check_stage(varying.built_in, varying.built_in_value)
        elif varying.built_in and initializer:
            _check_unsupported_initializer(database, varying, initializer)
        yield varying


def _get_significant_initializer(database: QueryDatabase, varying: Varying) -> Expression | None:
    """Compilers give every output a null initializer. A built-in that keeps it is as good as unwritten."""
    initializer = get_initial_value(database, varying)
    is_default = initializer and is_zero(initializer) and (varying.member is not None or not varying.built_in_value)
    return None if is_default else initializer


def _check_unsupported_initializer(database: QueryDatabase, varying: Varying, initializer: Expression) -> None:
    if varying.built_in != BuiltIn.PointSize:
        raise TranslationError(*describe_unsupported_built_in(varying)._replace(inst=varying.declaration))
    if not database.options.ignore_point_size:
        check_point_size(initializer)


def _initialize_private_variables(emitter: Emitter) -> None:
    database = emitter.database
    for variable in _find_runtime_initialized_variables(database):
        if (initializer := translate_initializer(database, variable)) and database.get_referrers(variable):
            declare_global_variable(database, variable).store_value(emitter, initializer)


@query
def _find_runtime_initialized_variables(database: QueryDatabase) -> list[Symbol]:
    """Return the Private variables whose initializers WGSL cannot evaluate before the shader runs."""
    variables = []
    for variable in database.find_variables(StorageClass.Private):
        # A variable that cannot be translated is reported where it is used.
        with suppress(TranslationError):
            initializer = translate_initializer(database, variable)
            if initializer and initializer.stage is EvaluationStage.RUNTIME:
                variables.append(variable)
    return variables
