"""The composite, copy and select instructions that need statements, or that may apply to pointers and handles."""

from collections.abc import Callable
from functools import partial

from ...grammar import Op
from ...grammar.names import StorageClass
from ...model import Symbol
from ..analysis.usage import is_handle_type
from ..ast.constructors import extract_part, make_index_access, make_zero
from ..ast.expressions import Expression, Identifier, Storage
from ..ast.statements import If
from ..globals.types import check_array_lengths
from ..memory.emitter import Emitter
from ..memory.lvalues import build_composite
from ..memory.operands import get_index_operand
from ..memory.pointers import bind_selected_pointer
from ..operators.folding import guard_index
from .instructions import LOWERINGS, apply_operator, register_lowering
from .logical_copies import convert_logically


def has_reference_result(emitter: Emitter) -> bool:
    """Return whether the current result is a pointer or handle, which is resolved where it is used."""
    type = emitter.inst.type
    if type.is_plain_data and not type.is_array:
        return False
    return (type.is_pointer and type.storage_class != StorageClass.PhysicalStorageBuffer) or is_handle_type(type)


def _lower_undef(emitter: Emitter) -> Expression:
    check_array_lengths(emitter.database, emitter.result_type, emitter.inst.type.symbol)
    return make_zero(emitter.result_type)


def _lower_copy(emitter: Emitter, operand: Symbol, *_expected: Symbol) -> Expression:
    return emitter.get_operand(operand)


def _lower_extract(emitter: Emitter, *operands: object) -> Expression:
    return apply_operator(emitter, Op.CompositeExtract, operands)


@register_lowering(Op.Select)
def _lower_select(emitter: Emitter, *operands: Symbol) -> Expression | None:
    if has_reference_result(emitter):
        bind_selected_pointer(emitter)
        return None
    type, result = emitter.result_type, emitter.inst.result
    if type.is_scalar_or_vector or type.is_wide:
        return apply_operator(emitter, Op.Select, operands)
    # WGSL's `select` takes only scalars and vectors.
    assert result
    condition, if_true, if_false = map(emitter.get_operand, operands)
    variable = emitter.create_variable(result, type)
    emitter.emit_assignment(variable, if_false)
    with emitter.enter_block() as then:
        emitter.emit_assignment(variable, if_true)
    emitter.emit_statement(If(emitter.sources, condition, then))
    emitter.bind_id(result, variable)
    return None


def _lower_unless_reference(
    lowering: Callable[..., Expression | None], emitter: Emitter, *operands: object
) -> Expression | None:
    return None if has_reference_result(emitter) else lowering(emitter, *operands)


_VALUE_LOWERINGS: dict[str, Callable[..., Expression | None]] = {
    Op.Undef: _lower_undef,
    Op.CopyObject: _lower_copy,
    Op.ExpectKHR: _lower_copy,
    Op.CompositeExtract: _lower_extract,
}
LOWERINGS.update({op: partial(_lower_unless_reference, lowering) for op, lowering in _VALUE_LOWERINGS.items()})


@register_lowering(Op.CopyLogical)
def _lower_logical_copy(emitter: Emitter, operand: Symbol) -> Expression:
    return convert_logically(emitter, emitter.get_operand(operand), emitter.result_type)


@register_lowering(Op.CompositeConstructReplicateEXT)
def _lower_replicate(emitter: Emitter, part: Symbol) -> Expression:
    value = emitter.get_operand(part)
    return build_composite(emitter, emitter.result_type, lambda _: value)


@register_lowering(Op.CompositeInsert)
def _lower_insert(emitter: Emitter, part: Symbol, composite: Symbol, *indexes: int) -> Expression | None:
    value = emitter.get_operand(part)
    if not indexes:
        return value
    target = _copy_to_variable(emitter, composite)
    for index in indexes:
        target = extract_part(target, index)
    emitter.emit_assignment(target, value)
    return None


@register_lowering(Op.VectorInsertDynamic)
def _lower_dynamic_insert(emitter: Emitter, vector: Symbol, component: Symbol, index: Symbol) -> None:
    variable = _copy_to_variable(emitter, vector)
    guarded = guard_index(emitter.database, get_index_operand(emitter, index), variable.type.length)
    emitter.emit_assignment(make_index_access(variable, guarded), emitter.get_operand(component))


def _copy_to_variable(emitter: Emitter, composite: Symbol) -> Expression:
    """Bind the current result to a variable that holds `composite`. A chain of insertions shares one variable."""
    inst, source = emitter.inst, emitter.database.find_definition(composite)
    assert inst.result
    value = emitter.get_operand(composite)
    is_variable = isinstance(value, Identifier) and value.symbol.storage is Storage.FUNCTION
    is_chained = source and source.op == Op.CompositeInsert and source.block is inst.block
    if is_variable and is_chained and emitter.database.count_uses(composite) == 1:
        variable = value
    else:
        variable = emitter.create_variable(inst.result, emitter.result_type)
        emitter.emit_assignment(variable, value)
    emitter.bind_id(inst.result, variable)
    return variable
