"""Rules for pointer types, forward pointer declarations and function types."""

from ....grammar import Op
from ...checks.data_types import expect_data_type
from ...checks.limits import check_limit
from ...codes import OPERAND_KIND, OPERAND_VALUE
from ...registry import rule
from ...views import InstructionView, RuleContext


@rule(Op.TypePointer)
def check_pointee_is_type(inst: InstructionView, context: RuleContext) -> None:
    pointee = inst.operands[1]
    pointee.require_condition(pointee.is_type, "be a type", OPERAND_KIND)


@rule(Op.TypeForwardPointer)
def check_forward_pointer_order(inst: InstructionView, context: RuleContext) -> None:
    """A pointer type can be forward-declared only once, and only before its definition."""
    pointer = inst.operands[0]
    first = pointer.get_annotations(Op.TypeForwardPointer)[0]
    pointer.require_condition(
        not first.is_before(inst),
        "be forward-declared only once",
        OPERAND_KIND,
        actual=f"{pointer} has an earlier OpTypeForwardPointer",
        related=[(first, "the first forward declaration is here")],
    )
    pointer.require_condition(
        inst.is_before(pointer.definition), "be defined later", OPERAND_KIND, actual=f"{pointer} is already defined"
    )


@rule(Op.TypeForwardPointer)
def check_forward_pointer_type(inst: InstructionView, context: RuleContext) -> None:
    """Pointer Type must be a pointer to a struct, with the same storage class."""
    pointer, storage = inst.operands
    type = pointer.declared_type
    pointer.require_condition(pointer.is_type and type.op == Op.TypePointer, "be an OpTypePointer", OPERAND_KIND)
    related = [(type, f"{pointer} is declared here")]
    storage.require_condition(
        storage.value == type.storage_class, f"be {type.storage_class}, like {pointer}", OPERAND_VALUE, related=related
    )
    pointer.require_condition(type.pointee.is_struct, "point to a struct", actual=f"{pointer} points to {type.pointee}")
    if context.env.is_vulkan:
        vuid = "StandaloneSpirv-OpTypeForwardPointer-04711"
        expected = "PhysicalStorageBuffer"
        storage.require_condition(storage.value == expected, f"be {expected} in Vulkan", OPERAND_VALUE, vuid=vuid)


@rule(Op.TypeFunction)
def check_function_type_operands(inst: InstructionView, context: RuleContext) -> None:
    return_type, *parameters = inst.operands
    check_limit(inst, context, len(parameters), "parameters", "function-args")
    for parameter in parameters:
        with context.isolate_failure():
            expect_data_type(parameter)
    return_type.require_condition(return_type.is_type, "be a type", OPERAND_KIND)
