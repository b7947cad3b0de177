"""Rules for OpBitcast and pointer conversions."""

from ....grammar import Op
from ....model import Type
from ....support.messages import format_list
from ...checks.componentwise import allow_cooperative_matrix, check_same_dimensions
from ...checks.operations import operation_rule, register_operation
from ...codes import OPERAND_VALUE
from ...constraints import (
    FLOATS,
    INT,
    INTS,
    POINTER,
    UINT,
    UINTS,
    VECTOR,
    TypeConstraint,
    match_ints,
    match_type_opcode,
)
from ...views import InstructionView, OperandView, RuleContext

_POINTERS = TypeConstraint("a pointer", lambda type: type.scalar.is_pointer)
_NUMERIC = TypeConstraint("an integer or floating-point scalar or vector", (INTS | FLOATS).matches)
_BITCAST_TYPE = allow_cooperative_matrix(_NUMERIC) | POINTER
_SPECIFIC_STORAGE = ("Workgroup", "CrossWorkgroup", "Function", "CodeSectionINTEL")


@operation_rule(Op.Bitcast)
def check_bitcast(inst: InstructionView, context: RuleContext) -> None:
    """Operand and Result Type must have the same total bit width, or one must be a pointer and the other an address."""
    value = inst.arguments[0]
    result, source = inst.result_type.expect(_BITCAST_TYPE), value.expect(_BITCAST_TYPE)
    if result.is_cooperative_matrix or source.is_cooperative_matrix:
        check_same_dimensions(value)
        return
    if Op.TypeVectorIdEXT in (result.op, source.op) and not context.has_capability("LongVectorEXT"):
        check_same_dimensions(value)
    if result.is_pointer or source.is_pointer:
        _check_address_type(value if result.is_pointer else inst.result_type)
    else:
        expected, actual = _get_bit_count(result), _get_bit_count(source)
        value.require_condition(
            expected == actual,
            f"have {expected} bits, like the Result Type, {result}",
            actual=f"{value} has {actual} bits",
        )


def _get_bit_count(type: Type) -> int | str:
    return "a specializable number of" if type.count is None else type.count * type.scalar.width


def _check_address_type(operand: OperandView) -> None:
    context = operand.context
    if operand.subject_type.is_vector and not context.has_extension("SPV_KHR_physical_storage_buffer"):
        operand.require_condition(
            context.version >= (1, 5), "be a pointer or an integer scalar in a pointer cast before SPIR-V 1.5"
        )
    operand.expect(_ADDRESS)


_ADDRESS = TypeConstraint(
    "a pointer, an integer scalar or a 32-bit integer vector in a pointer cast",
    (POINTER | INT | match_ints(32)).matches,
)


@operation_rule("OpConvertPtrToU OpConvertUToPtr")
def check_pointer_integer_conversion(inst: InstructionView, context: RuleContext) -> None:
    value = inst.arguments[0]
    is_from_pointer = inst.name == Op.ConvertPtrToU
    pointer, integer = (value, inst.result_type) if is_from_pointer else (inst.result_type, value)
    allows_vectors = context.has_capability("MaskedGatherScatterINTEL")
    if is_from_pointer:
        integer.expect(UINTS if allows_vectors else UINT)
    else:
        integer.expect(INTS if allows_vectors else INT)
    storage = pointer.expect(_POINTERS).scalar.storage_class
    if inst.type.is_vector:
        value.expect(VECTOR)
    if inst.type.is_vector or not is_from_pointer:
        check_same_dimensions(value)
    pointer.require_condition(
        context.addressing_model != "Logical", "be a physical pointer", actual="the addressing model is Logical"
    )
    if context.addressing_model == "PhysicalStorageBuffer64":
        pointer.require_condition(storage == "PhysicalStorageBuffer", "be a PhysicalStorageBuffer pointer")
        if context.env.is_vulkan:
            integer.expect(match_ints(64), vuid="StandaloneSpirv-PhysicalStorageBuffer64-04710")


def _match_pointer_into(*classes: str) -> TypeConstraint:
    return TypeConstraint(f"a {format_list(classes)} pointer", lambda type: type.storage_class in classes)


def _check_same_pointee(pointer: OperandView) -> None:
    result = pointer.inst.type
    pointer.require_condition(
        pointer.type.pointee == result.pointee, f"point to the same type as the Result Type, {result}"
    )


def _check_result_storage_class(storage: OperandView) -> None:
    expected = storage.inst.type.storage_class
    storage.require_condition(storage.value == expected, f"be {expected}, like the Result Type", OPERAND_VALUE)


_GENERIC, _SPECIFIC = _match_pointer_into("Generic"), _match_pointer_into(*_SPECIFIC_STORAGE)

register_operation(Op.PtrCastToGeneric, _GENERIC, (_SPECIFIC, _check_same_pointee))
register_operation(
    "OpGenericCastToPtr OpGenericCastToPtrExplicit",
    _SPECIFIC,
    (_GENERIC, _check_same_pointee),
    _check_result_storage_class,
)
register_operation(
    Op.ConvertUToAccelerationStructureKHR,
    match_type_opcode(Op.TypeAccelerationStructureKHR),
    match_ints(64, 1, signed=False) | match_ints(32, 2, signed=False),
)
