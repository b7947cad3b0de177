"""Translates one function specialization, or one entry point, to a FunctionDeclaration."""

from contextlib import suppress
from typing import NamedTuple

from ...grammar import Op
from ...model import Function, Instruction, TokenSpan, UnresolvedDiagnostic
from ...support.diagnostics import Code
from ..analysis.interface import is_sole_entry_function
from ..analysis.modes import find_stage_error
from ..analysis.structurizer import make_nesting_error, structurize_cfg
from ..analysis.usage import get_parameters
from ..ast.behaviors import find_too_deep_statement, is_return_guaranteed
from ..ast.constructors import make_runtime_call
from ..ast.declarations import FunctionDeclaration, FunctionParameter
from ..ast.expressions import Effect
from ..ast.statements import Return, Untranslated
from ..ast.types import VOID
from ..errors import LIMIT, RECOVERABLE_ERRORS, UNSUPPORTED_MODE, TranslationError, make_malformed_error
from ..globals.names import get_global_name
from ..globals.specializations import FunctionSpecialization, get_specialization_name
from ..memory.emitter import Emitter
from ..passes import run_passes
from ..query import QueryDatabase, query
from .barrier_branches import get_barrier_requirements
from .control_flow import ControlFlowLowering
from .entry_points import FunctionSignature, lower_entry_point
from .parameters import bind_parameters

NON_UNIFORM_BARRIER = Code("wgsl-barrier", "A barrier depends on a value that may differ between invocations.")

_MAX_PARAMETER_COUNT = 255


class TranslatedFunction(NamedTuple):
    declaration: FunctionDeclaration
    diagnostics: tuple[UnresolvedDiagnostic, ...]
    callees: tuple[FunctionSpecialization, ...]


@query
def translate_function(database: QueryDatabase, specialization: FunctionSpecialization) -> TranslatedFunction:
    function = specialization.function
    emitter = Emitter(database, function)
    parameters = _lower_signature(emitter, specialization)
    _lower_body(emitter, function)
    name = get_specialization_name(database, specialization)
    return _finish_function(
        emitter, name, FunctionSignature(tuple(parameters), emitter.return_type), function, function.header
    )


@query
def translate_entry_point(database: QueryDatabase, entry: Instruction) -> TranslatedFunction:
    """A function that serves several entry points is called from a small function for each."""
    function_id = database.get_operands(entry)[1]
    function = database.find_function(function_id)
    if function is None:
        raise make_malformed_error(f"{function_id.name} is not a function", entry)
    if get_parameters(database, function_id):
        message = "An entry point cannot have function parameters in WGSL; pass the values in variables"
        raise find_stage_error(entry) or TranslationError(UNSUPPORTED_MODE, message, entry)
    is_inlined = is_sole_entry_function(database, function)
    emitter = Emitter(database, function if is_inlined else None)
    try:
        signature = lower_entry_point(emitter, entry)
    except RECOVERABLE_ERRORS as failure:
        emitter.begin_instruction(entry)
        emitter.report_untranslated(failure)
        signature = FunctionSignature()
    if is_inlined:
        _lower_body(emitter, function)
    else:
        emitter.begin_instruction(entry)
        emitter.emit_call(make_runtime_call(get_global_name(database, function_id), VOID, effect=Effect.WRITES_ANY))
        emitter.callees[FunctionSpecialization(function)] = None
    origin = entry if signature.interface else function.header
    return _finish_function(emitter, get_global_name(database, entry), signature, function, origin)


def _lower_signature(emitter: Emitter, specialization: FunctionSpecialization) -> list[FunctionParameter]:
    """Return the parameters, and set the return type of `emitter`."""
    header, parameters = specialization.function.header, []
    emitter.begin_instruction(header)
    try:
        if header.op != Op.Function or header.template.is_malformed or not header.result:
            raise make_malformed_error("This function's OpFunction is missing or malformed")
        for translated in bind_parameters(emitter, specialization, header.result).values():
            parameters += translated
        emitter.begin_instruction(header)
        emitter.return_type = emitter.translate_type(header.type)
        if len(parameters) > _MAX_PARAMETER_COUNT:
            message = f"A WGSL function has at most {_MAX_PARAMETER_COUNT} parameters; pass a struct instead"
            raise TranslationError(LIMIT, message)
    except RECOVERABLE_ERRORS as failure:
        emitter.report_untranslated(failure)
    return parameters


def _lower_body(emitter: Emitter, function: Function) -> None:
    database = emitter.database
    # Linking repeats this query, and reports its failure.
    with suppress(TranslationError):
        if requirements := get_barrier_requirements(database, function):
            emitter.unproven_uniform_values = requirements.unproven_values
            emitter.diagnostics += [_make_barrier_diagnostic(*violation) for violation in requirements.violations]
    try:
        nodes = structurize_cfg(database, function)
        ControlFlowLowering(emitter, database.get_body(function)).lower_nodes(nodes)
    except RECOVERABLE_ERRORS as failure:
        emitter.begin_instruction(function.header)
        emitter.report_untranslated(failure)


def _make_barrier_diagnostic(barrier: Instruction, source: Instruction) -> UnresolvedDiagnostic:
    message = (
        "Some invocations may not reach this barrier, and WGSL needs proof that all do; "
        "keep the barrier outside the condition, and guard only the work"
    )
    related = ((TokenSpan(source), "it depends on this, which may differ between invocations"),)
    return UnresolvedDiagnostic(NON_UNIFORM_BARRIER, message, TokenSpan(barrier), related)


def _finish_function(
    emitter: Emitter, name: str, signature: FunctionSignature, function: Function, origin: Instruction
) -> TranslatedFunction:
    header, statements = function.header, emitter.body.statements
    if signature.return_type is not VOID and not is_return_guaranteed(statements):
        emitter.begin_instruction(header)
        emitter.emit_return()
    run_passes(emitter.body, emitter.names)
    if statements and isinstance(statements[-1], Return) and not statements[-1].value:
        statements.pop()
    if too_deep := find_too_deep_statement(statements):
        reason = make_nesting_error(too_deep.sources[0] if too_deep.sources else header).reason
        emitter.diagnostics.append(reason.to_diagnostic())
        statements = [Untranslated([header], reason.message)]
    declaration = FunctionDeclaration(
        name, body=statements, signature_source=header, origin=origin, **signature._asdict()
    )
    return TranslatedFunction(declaration, tuple(emitter.diagnostics), tuple(emitter.callees))
