"""Atomic instructions."""

from ...grammar import CORE, Op
from ...model import Type
from ...support.messages import format_list
from ..checks.memory_semantics import check_scope_and_semantics
from ..checks.scopes import require_operand_capability
from ..constraints import BOOL, FLOAT, INT, INT32, TypeConstraint, match_floats, match_pointer_to
from ..formatting import format_type
from ..registry import rule
from ..views import InstructionView, OperandView, RuleContext

_NUMBER = INT | FLOAT
_RESULT_CONSTRAINTS: dict[str, TypeConstraint | None] = {
    **dict.fromkeys([Op.AtomicIIncrement, Op.AtomicIDecrement, Op.AtomicIAdd, Op.AtomicISub], INT),
    **dict.fromkeys([Op.AtomicSMin, Op.AtomicUMin, Op.AtomicSMax, Op.AtomicUMax], INT),
    **dict.fromkeys([Op.AtomicAnd, Op.AtomicOr, Op.AtomicXor], INT),
    **dict.fromkeys([Op.AtomicCompareExchange, Op.AtomicCompareExchangeWeak], INT),
    **dict.fromkeys([Op.AtomicFAddEXT, Op.AtomicFMinEXT, Op.AtomicFMaxEXT], FLOAT),
    **dict.fromkeys([Op.AtomicLoad, Op.AtomicExchange], _NUMBER),
    **dict.fromkeys([Op.AtomicStore, Op.AtomicFlagClear], None),
    Op.AtomicFlagTestAndSet: BOOL,
}
_FLOAT_CAPABILITY_SUFFIXES = {Op.AtomicFAddEXT: "Add", Op.AtomicFMinEXT: "MinMax", Op.AtomicFMaxEXT: "MinMax"}
_HALF_VECTOR = match_floats(16, (2, 4))

_VULKAN_STORAGE = ("Uniform", "Workgroup", "Image", "StorageBuffer", "PhysicalStorageBuffer", "TaskPayloadWorkgroupEXT")
_OPENCL_1_STORAGE = ("Function", "Workgroup", "CrossWorkgroup")
_UNIVERSAL_STORAGE = (*_VULKAN_STORAGE, "CrossWorkgroup", "Generic", "AtomicCounter", "Function")


@rule(_RESULT_CONSTRAINTS)
def check_atomic_types(inst: InstructionView, context: RuleContext) -> None:
    """Result Type, Value and Comparator must be the pointee type of Pointer, and the opcode must support it."""
    pointer = inst.operands[0]
    if constraint := _RESULT_CONSTRAINTS[inst.op]:
        has_vector_form = inst.op in _FLOAT_CAPABILITY_SUFFIXES or inst.op == Op.AtomicExchange
        if has_vector_form and context.has_capability("AtomicFloat16VectorNV"):
            constraint |= _HALF_VECTOR
        inst.result_type.expect(constraint)
    pointer.require_condition(pointer.type.is_pointer, "be a pointer")
    if inst.op in (Op.AtomicFlagTestAndSet, Op.AtomicFlagClear):
        pointer.expect(match_pointer_to(INT32))
        return
    accessed_type = _check_accessed_type(inst, pointer)
    if accessed_type.is_int and accessed_type.width == 64:
        require_operand_capability(pointer, "a pointer to a 64-bit integer", "Int64Atomics")
    if inst.op in _FLOAT_CAPABILITY_SUFFIXES and accessed_type.is_float and context.has_capability("Shader"):
        _check_float_width(pointer, accessed_type.width, context)
    for value in filter(None, map(inst.get_operand, ("Value", "Comparator"))):
        with context.isolate_failure():
            value.expect_type(accessed_type, f"the type that {pointer} points to")


def _check_float_width(pointer: OperandView, width: int, context: RuleContext) -> None:
    op = pointer.inst.op
    capability = f"AtomicFloat{width}{_FLOAT_CAPABILITY_SUFFIXES[op]}EXT"
    opcode_capabilities = CORE.by_name[op].requirement.capabilities
    # If none of `opcode_capabilities` is declared, the error is reported at the opcode instead.
    if capability in opcode_capabilities and context.has_capability(*opcode_capabilities):
        require_operand_capability(pointer, f"a pointer to a {width}-bit float", capability)


def _check_accessed_type(inst: InstructionView, pointer: OperandView) -> Type:
    """Check and return the type that `inst` reads or writes. An untyped `pointer` has no pointee to compare."""
    pointee = pointer.type.pointee
    if inst.op != Op.AtomicStore:
        requirement = f"point to {format_type(inst.type)}, the Result Type"
        pointer.require_condition(not pointee or pointee == inst.type, requirement)
        return inst.type
    if pointee:
        return pointer.expect(match_pointer_to(_NUMBER)).pointee
    return inst.operands[3].expect(_NUMBER)


@rule(_RESULT_CONSTRAINTS)
def check_atomic_storage_class(inst: InstructionView, context: RuleContext) -> None:
    """Pointer must be in a storage class for which the environment supports atomics."""
    pointer = inst.operands[0]
    storage = pointer.type.storage_class
    allowed, qualifier = _get_atomic_storage_classes(context)
    if storage and storage not in allowed:
        requirement = f"have the storage class {format_list(allowed)}{qualifier}"
        actual = f"{pointer} has the storage class {storage}"
        pointer.require_condition(False, requirement, actual=actual, vuid="StandaloneSpirv-None-04686")


def _get_atomic_storage_classes(context: RuleContext) -> tuple[tuple[str, ...], str]:
    """Return the storage classes that support atomics, and a phrase for the environment that restricts them."""
    if context.env.name == "opencl1.2":
        return _OPENCL_1_STORAGE, f" in {context.env}"
    if context.env.is_opencl:
        return (*_OPENCL_1_STORAGE, "Generic"), f" in {context.env}"
    if not context.has_capability("Shader"):
        return _UNIVERSAL_STORAGE, ""
    if context.env.is_vulkan:
        return _VULKAN_STORAGE, " in Vulkan"
    return tuple(storage for storage in _UNIVERSAL_STORAGE if storage != "Function"), " in a shader"


@rule(_RESULT_CONSTRAINTS)
def check_atomic_scope_and_semantics(inst: InstructionView, context: RuleContext) -> None:
    check_scope_and_semantics(inst.operands[1], inst.operands[2], inst.get_operand("Unequal"))
