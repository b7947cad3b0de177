"""Group instructions, which every invocation of the group must execute in uniform control flow."""

from ...grammar import Op
from ..checks.group_operands import SCALAR_OR_VECTOR
from ..constraints import (
    BOOL,
    FLOATS,
    INT32,
    INTS,
    SAME_TYPE,
    match_ints,
    match_pointer_to,
    match_type_opcode,
    register_signature,
)
from ..registry import rule
from ..views import InstructionView, OperandView, RuleContext

_EVENT = match_type_opcode(Op.TypeEvent)
_SOURCE_STORAGE_BY_DESTINATION = {"Workgroup": "CrossWorkgroup", "CrossWorkgroup": "Workgroup"}


def _check_size_operand(operand: OperandView) -> None:
    """The operand must be an integer as wide as a pointer of the addressing model."""
    operand.expect(match_ints(64 if operand.context.addressing_model == "Physical64" else 32, 1))


register_signature([Op.GroupAll, Op.GroupAny], BOOL, (), BOOL)
register_signature([Op.GroupBroadcast], SCALAR_OR_VECTOR, (), SAME_TYPE)
register_signature([Op.GroupFAdd, Op.GroupFMin, Op.GroupFMax], FLOATS, (), (), SAME_TYPE)
register_signature([Op.GroupIAdd, Op.GroupUMin, Op.GroupSMin, Op.GroupUMax, Op.GroupSMax], INTS, (), (), SAME_TYPE)
register_signature([Op.GroupWaitEvents], None, (), INT32, match_pointer_to(_EVENT))
register_signature([Op.GroupAsyncCopy], _EVENT, (), (), (), _check_size_operand, _check_size_operand, _EVENT)


@rule(Op.GroupAsyncCopy)
def check_async_copy_pointers(inst: InstructionView, context: RuleContext) -> None:
    """Destination and Source must have the same pointee type, one in Workgroup and the other in CrossWorkgroup."""
    destination, source = inst.operands[1:3]
    destination_type = destination.expect(match_pointer_to(INTS | FLOATS))
    source_storage = _SOURCE_STORAGE_BY_DESTINATION.get(destination_type.storage_class or "")
    destination.require_condition(source_storage, "have the storage class Workgroup or CrossWorkgroup")
    pointee = destination_type.pointee
    source.require_condition(source.type.pointee == pointee, f"point to {pointee}, the pointee type of {destination}")
    requirement = f"have the storage class {source_storage} for a Destination in {destination_type.storage_class}"
    source.require_condition(source.type.storage_class == source_storage, requirement)
