"""Rules for *storage-only* types: 8-bit and 16-bit scalars whose arithmetic capability a shader does not declare."""

from ....grammar import Op
from ....grammar.names import Decoration, StorageClass
from ....model import VARIABLE_OPS, Type
from ....support.diagnostics import FixHint
from ...checks.narrow_types import NARROW_ACCESS, find_narrow_numbers
from ...checks.pointers import get_data_type, get_storage_class, strip_array
from ...checks.requirements import require_capability
from ...checks.variables import reject_variable_type
from ...codes import OPERAND_TYPE
from ...registry import rule
from ...views import InstructionView, RuleContext


def _find_storage_only_scalars(type: Type, context: RuleContext) -> list[tuple[int, str]]:
    """Return the bit width and the missing arithmetic capability of each storage-only scalar in `type`."""
    return sorted(
        (width, capability)
        for width, capability in find_narrow_numbers(type)
        if context.has_capability("Shader") and not context.has_capability(capability)
    )


def _has_storage_only_pointee(type: Type, context: RuleContext) -> bool:
    """Like spirv-val, treat the pointee as part of the pointer `type`, unless the pointer is forward-declared."""
    if not _find_storage_only_scalars(type.pointee, context):
        return False
    return not context.get_id(type).get_annotations(Op.TypeForwardPointer)


@rule(Op.Bitcast)
def check_narrow_pointer_bitcast(cast: InstructionView, context: RuleContext) -> None:
    """OpBitcast of a pointer to a narrow type requires the arithmetic capability of that type."""
    for pointer in cast.ids:
        if _has_storage_only_pointee(type := pointer.subject_type, context):
            require_capability(
                pointer, context, f"OpBitcast of {type}", _find_storage_only_scalars(type.pointee, context)[0][1]
            )


@rule(VARIABLE_OPS)
def check_narrow_variable_capability(variable: InstructionView, context: RuleContext) -> None:
    """A variable that contains a storage-only type requires the access capability of its storage class."""
    data_type, storage = get_data_type(variable), get_storage_class(variable)
    if _has_storage_only_pointee(data_type, context):
        data_type, storage = data_type.pointee, data_type.storage_class or ""
    for width, arithmetic_capability in _find_storage_only_scalars(data_type, context):
        if storage == StorageClass.Uniform and strip_array(data_type).decorations.has(Decoration.BufferBlock):
            storage = StorageClass.StorageBuffer
        required = NARROW_ACCESS.get(storage, {}).get(width, arithmetic_capability)
        if not context.has_capability(required):
            requirement = f"not contain {width}-bit types without the capability {required}"
            reject_variable_type(variable, requirement, fix_hint=FixHint("capability", required))


@rule(Op.Load, Op.Store, Op.CopyMemory, Op.CopyMemorySized)
def check_narrow_aggregate_access(access: InstructionView, context: RuleContext) -> None:
    """Storage-only types can be loaded and stored only as scalars, vectors and matrices."""
    is_copy = access.op not in (Op.Load, Op.Store)
    operand = access.result_type if access.op == Op.Load else access.operands[0 if is_copy else 1]
    type = operand.subject_type.pointee if is_copy else operand.subject_type
    for width, required in (
        _find_storage_only_scalars(type, context) if is_copy or type.is_array or type.is_struct else ()
    ):
        message = (
            f"{access.op} of {type} requires the capability {required}; "
            f"without it {width}-bit types are only loaded and stored as scalars, vectors and matrices"
        )
        context.report(operand, OPERAND_TYPE, message, fix_hint=FixHint("capability", required))
