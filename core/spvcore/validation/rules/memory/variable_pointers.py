"""Rules on what a variable pointer can point to.

A *variable pointer* is a logical pointer that is computed at run time. The *sources* of a pointer are the pointers
that it is selected or derived from.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from ....grammar import Op
from ....model import VARIABLE_OPS, Symbol
from ....model.pointers import ACCESS_CHAIN_OPS, UNTYPED_ACCESS_CHAIN_OPS, get_constituent_type
from ....support.diagnostics import Code, FixHint
from ....support.messages import format_list
from ...checks.logical_pointers import VARIABLE_POINTER_OPS, are_logical_pointers_restricted
from ...checks.pointers import (
    find_root_variable,
    get_base_pointer,
    get_indexed_type,
    get_indexes,
    get_pointee_type,
    is_block_array,
    is_logical,
    is_untyped,
)
from ...formatting import format_type
from ...registry import rule
from ...views import DiagnosticSite, IdView, InstructionView, OperandView, RuleContext

VARIABLE_POINTER = Code(
    "variable-pointer",
    "A variable pointer points to a matrix, to an array of blocks, or into several buffers without VariablePointers. "
    "Such accesses depend on layout or binding information that must be known statically.",
)

_SELECTION_OPS = (Op.Select, Op.Phi)
_MAX_TRACE_LENGTH = 100
"""The maximum number of sources visited per trace, which keeps a long chain of selections linear in time."""


def _can_be_variable_pointer(pointer: IdView) -> bool:
    context = pointer.context
    return (
        is_logical(pointer.type)
        and context.has_capability("VariablePointersStorageBuffer")
        and are_logical_pointers_restricted(context)
    )


def _get_sources(inst: InstructionView) -> list[OperandView]:
    """Return the pointers that the result of `inst` is directly selected or derived from."""
    if inst.op in ACCESS_CHAIN_OPS or inst.op == Op.CopyObject:
        return [get_base_pointer(inst)]
    if inst.op == Op.FunctionParameter:
        return _get_call_arguments(inst)
    if inst.op == Op.FunctionCall:
        return _get_returned_values(inst.operands[0])
    if inst.op == Op.Load:
        return _get_stored_pointers(inst.operands[0])
    if inst.op == Op.Select:
        return inst.operands[1:]
    return inst.operands[::2] if inst.op == Op.Phi else []


def _get_returned_values(callee: IdView) -> list[OperandView]:
    if callee.op != Op.Function:
        return []
    terminators = [block.terminator for block in callee.definition.cfg.blocks]
    return [
        callee.context.get_view(terminator).operands[0]
        for terminator in terminators
        if terminator and terminator.op == Op.ReturnValue
    ]


def _get_stored_pointers(pointer: IdView) -> list[OperandView]:
    """Return the logical pointers that are stored anywhere in the variable that `pointer` points into."""
    variable = find_root_variable(pointer)
    if variable is None:
        return []
    values = [variable.definition.get_operand("Initializer")]
    visited = {variable.symbol: variable}
    worklist = [variable]
    for derived in worklist:
        for use in derived.uses:
            user = use.inst
            if user.op == Op.Store and use.index == 0:
                values.append(user.operands[1])
            elif (user.op in ACCESS_CHAIN_OPS or user.op == Op.CopyObject) and user.result.symbol not in visited:
                worklist.append(visited.setdefault(user.result.symbol, user.result))
    return [value for value in values if value and is_logical(value.type)]


def _get_call_arguments(parameter: InstructionView) -> list[OperandView]:
    """Return the argument that each call passes for `parameter`."""
    operand_index = 1
    previous = parameter.previous
    while previous and previous.op != Op.Function:
        if previous.op == Op.FunctionParameter:
            operand_index += 1
        previous = previous.previous
    calls = [use.inst for use in parameter.function.result.uses if use.inst.op == Op.FunctionCall]
    return [call.operands[operand_index] for call in calls if operand_index < len(call.operands)]


def _iter_transitive_sources(
    pointers: Iterable[IdView], should_expand: Callable[[IdView], bool] = lambda _: True
) -> Iterator[IdView]:
    """Yield `pointers` and their transitive sources, skipping the sources of any for which `should_expand` is false."""
    worklist = list(pointers)
    visited: set[Symbol] = set()
    while worklist:
        pointer = worklist.pop()
        if pointer.symbol not in visited:
            visited.add(pointer.symbol)
            yield pointer
            if should_expand(pointer):
                worklist += _get_sources(pointer.definition)


def _is_static(pointer: IdView) -> bool:
    return pointer.op not in VARIABLE_POINTER_OPS


def _is_copy_or_parameter(pointer: IdView) -> bool:
    return pointer.op in (Op.CopyObject, Op.FunctionParameter)


def _is_variable_pointer(pointer: IdView) -> bool:
    return (
        _can_be_variable_pointer(pointer)
        and pointer.op not in VARIABLE_OPS
        and not all(map(_is_static, _iter_transitive_sources([pointer])))
    )


def _find_source_variable(pointer: IdView) -> IdView | None:
    return next(
        (
            source
            for source in islice(_iter_transitive_sources([pointer]), _MAX_TRACE_LENGTH)
            if source.op in VARIABLE_OPS
        ),
        None,
    )


def _is_chain_into_matrix(chain: InstructionView) -> bool:
    type = get_indexed_type(chain)
    for index in get_indexes(chain):
        if type.is_matrix:
            return True
        type = get_constituent_type(type, index.constant or 0)
    return type.is_matrix


def _check_sources(user: InstructionView, pointers: list[OperandView]) -> None:
    """Reject sources that point into a matrix. The walk stops at variable pointers, which have their own check."""
    context = user.context
    for source in _iter_transitive_sources(pointers, _is_static):
        if source.op in ACCESS_CHAIN_OPS and _is_chain_into_matrix(source.definition):
            message = f"{source} points into a matrix, so {user.name} cannot produce a variable pointer from it"
            related: list[tuple[DiagnosticSite, str]] = [
                (source.definition, "the access chain indexes the matrix here")
            ]
            context.report(user, VARIABLE_POINTER, message, related=related)


@rule(VARIABLE_POINTER_OPS)
def check_variable_pointer_pointee(inst: InstructionView, context: RuleContext) -> None:
    """A variable pointer must not point to an array of blocks, to a type that contains a matrix, or into a matrix."""
    if not _can_be_variable_pointer(inst.result):
        return
    pointee = inst.type.pointee
    sources = _get_sources(inst)
    no_block_array = "not be a variable pointer to an array of blocks"
    no_matrix = "not be a variable pointer to a type that is or contains a matrix"
    inst.result_type.require_condition(not is_block_array(pointee), no_block_array, VARIABLE_POINTER)
    inst.result_type.require_condition(not pointee.contains_type(Op.TypeMatrix), no_matrix, VARIABLE_POINTER)
    if is_untyped(inst.type) and inst.op not in ACCESS_CHAIN_OPS:
        for source in _iter_transitive_sources(sources, _is_copy_or_parameter):
            if source.op in VARIABLE_OPS and is_block_array(data_type := get_pointee_type(source)):
                actual = f"the result may be {source}, whose data type is {format_type(data_type)}"
                inst.result_type.require_condition(False, no_block_array, VARIABLE_POINTER, actual=actual)
    _check_sources(inst, sources)


@rule(Op.Load, Op.Store, UNTYPED_ACCESS_CHAIN_OPS)
def check_untyped_matrix_access(inst: InstructionView, context: RuleContext) -> None:
    """A matrix must not be accessed through an untyped variable pointer."""
    pointer = get_base_pointer(inst)
    if not is_untyped(pointer.type):
        return
    if inst.op in UNTYPED_ACCESS_CHAIN_OPS:
        accesses_matrix = _is_chain_into_matrix(inst)
    else:
        accesses_matrix = (inst.type or inst.operands[1].type).contains_type(Op.TypeMatrix)
    if accesses_matrix and _is_variable_pointer(pointer):
        pointer.require_condition(
            False,
            "not be a variable pointer when a matrix is accessed",
            VARIABLE_POINTER,
            actual=f"{pointer} is computed at run time",
        )


@rule(Op.ArrayLength, Op.UntypedArrayLengthKHR)
def check_array_length_pointer(length: InstructionView, context: RuleContext) -> None:
    """Structure must not be a variable pointer."""
    pointer = length.operands[-2]
    actual = f"{pointer} is computed at run time"
    pointer.require_condition(
        not _is_variable_pointer(pointer), "not be a variable pointer", VARIABLE_POINTER, actual=actual
    )


@rule(_SELECTION_OPS)
def check_pointer_selection(inst: InstructionView, context: RuleContext) -> None:
    """Without VariablePointers, OpSelect and OpPhi must select between pointers into the same variable."""
    if not _can_be_variable_pointer(inst.result) or context.has_capability("VariablePointers"):
        return
    # Each intermediate selection is checked separately, so any one of its variables represents it.
    sources = islice(
        _iter_transitive_sources(_get_sources(inst), lambda pointer: pointer.op not in _SELECTION_OPS),
        _MAX_TRACE_LENGTH,
    )
    roots = (_find_source_variable(source) for source in sources if source.op in (*_SELECTION_OPS, *VARIABLE_OPS))
    variables = {variable.symbol: variable for variable in roots if variable}
    if len(variables) > 1:
        message = f"{inst.name} selects between pointers into {format_list(variables.values(), 'and')}"
        inst.fail(
            VARIABLE_POINTER,
            f"{message}, which requires the capability VariablePointers",
            fix_hint=FixHint("capability", "VariablePointers"),
        )
