"""The universal validation rules for logical pointers (SPIR-V 2.16.1)."""

from ....grammar import CORE, Op
from ....grammar.names import AddressingModel, StorageClass
from ....model import VARIABLE_OPS
from ....syntax.expected_operands import EXTENDED_OPS
from ...checks.logical_pointers import (
    LOGICAL_POINTER,
    RELAX_LOGICAL_POINTER_HINT,
    VARIABLE_POINTER_CAPABILITIES,
    VARIABLE_POINTER_OPS,
    are_logical_pointers_restricted,
    check_variable_pointer,
)
from ...checks.pointers import get_data_type, get_storage_class, has_logical_pointers, is_logical, is_untyped
from ...checks.requirements import require_capability
from ...checks.storage_classes import STORAGE_CLASS
from ...checks.variables import reject_variable_type
from ...constraints import BOOL, INT, POINTER
from ...registry import rule
from ...views import InstructionView, RuleContext

_COMPARISON_OPS = frozenset({Op.PtrEqual, Op.PtrNotEqual, Op.PtrDiff})
_PHYSICAL_POINTER_OPS = frozenset(
    {Op.InBoundsPtrAccessChain, Op.UntypedInBoundsPtrAccessChainKHR, Op.Bitcast, Op.ConvertPtrToU, Op.ConvertUToPtr}
    | {Op.CompositeConstruct, Op.CompositeConstructReplicateEXT, Op.CompositeExtract, Op.CompositeInsert}
    | {Op.ConstantComposite, Op.SpecConstantComposite, Op.SpecConstantOp, Op.CopyLogical}
    | {Op.PtrCastToGeneric, Op.GenericCastToPtr, Op.GenericCastToPtrExplicit, Op.LifetimeStart, Op.LifetimeStop}
)
"""The opcodes that accept or produce a pointer only if it is physical."""
_UNSUPPORTED_LOGICAL_POINTER_OPS = frozenset(
    {Op.FreezeKHR, Op.PoisonKHR, Op.ArithmeticFenceEXT, Op.GenericPtrMemSemantics, Op.ImageSampleFootprintNV, Op.SizeOf}
    | {Op.TraceNV, Op.ExecuteCallableNV, Op.GroupNonUniformQuadAllKHR, Op.GroupNonUniformQuadAnyKHR}
    | {Op.UntypedPrefetchKHR, Op.UntypedGroupAsyncCopyKHR, Op.GroupAsyncCopy, Op.GroupWaitEvents}
    | {
        name
        for name, spec in CORE.by_name.items()
        if spec.group in ("Device-Side_Enqueue", "Pipe")
        or (name.startswith("OpConvert") and name.endswith("NV"))
        or name.startswith("OpSubgroup")
        or (name.endswith(("INTEL", "ALTERA", "AMD")) and not name.startswith(("OpConditionalEntry", "OpConstant")))
    }
)
"""The opcodes that are not defined for logical pointers, mostly because they were designed for kernels."""


@rule(VARIABLE_POINTER_OPS, Op.Function)
def check_variable_pointer_result(inst: InstructionView, context: RuleContext) -> None:
    """A logical pointer that is computed at run time requires the variable pointers capability of its storage class."""
    storage = inst.type.storage_class
    if (
        is_logical(inst.type)
        and are_logical_pointers_restricted(context)
        and not context.has_capability(VARIABLE_POINTER_CAPABILITIES.get(storage or "", ""))
    ):
        check_variable_pointer(
            inst.result_type, storage, f"{inst.name} produces", (LOGICAL_POINTER, inst.result.symbol)
        )


@rule(Op.ReturnValue)
def check_returned_pointer(inst: InstructionView, context: RuleContext) -> None:
    """A returned logical pointer requires the variable pointers capability of its storage class."""
    value = inst.operands[0]
    if is_logical(value.type) and are_logical_pointers_restricted(context) and value.type == inst.function.type:
        cause = LOGICAL_POINTER, inst.function.result.symbol
        check_variable_pointer(value, value.type.storage_class, f"{inst.name} produces", cause)


@rule(EXTENDED_OPS)
def check_non_semantic_result_type(inst: InstructionView, context: RuleContext) -> None:
    """A non-semantic instruction must not produce a logical pointer."""
    if (
        is_logical(inst.type)
        and inst.imported_set
        and inst.imported_set.is_non_semantic
        and are_logical_pointers_restricted(context)
    ):
        inst.result_type.require_condition(
            False, "not be a logical pointer", LOGICAL_POINTER, fix_hint=RELAX_LOGICAL_POINTER_HINT
        )


@rule(_PHYSICAL_POINTER_OPS, _UNSUPPORTED_LOGICAL_POINTER_OPS)
def check_no_logical_pointer_operands(inst: InstructionView, context: RuleContext) -> None:
    for pointer in inst.ids if are_logical_pointers_restricted(context) else ():
        if is_logical(pointer.subject_type) and (pointer.is_value or pointer.kind == "IdResultType"):
            pointer.require_condition(
                False, "not be a logical pointer", LOGICAL_POINTER, fix_hint=RELAX_LOGICAL_POINTER_HINT
            )


@rule(VARIABLE_OPS)
def check_pointers_in_variable(variable: InstructionView, context: RuleContext) -> None:
    """Only Function and Private variables can contain logical pointers, which must be valid variable pointers."""
    storage_classes = {type.storage_class for type in get_data_type(variable).contained_types if type.storage_class}
    storage_classes.discard(StorageClass.PhysicalStorageBuffer)
    if not storage_classes or not are_logical_pointers_restricted(context):
        return
    for storage in sorted(storage_classes):
        check_variable_pointer(variable.result, storage, f"{variable.result} contains")
    if get_storage_class(variable) not in (StorageClass.Function, StorageClass.Private):
        reject_variable_type(variable, "be in the Function or Private storage class to contain a logical pointer")


@rule(Op.Load, Op.Store)
def check_accessed_pointer_origin(access: InstructionView, context: RuleContext) -> None:
    """Under Logical addressing, Pointer must be derived from a variable or be a valid variable pointer."""
    pointer = access.operands[0]
    if context.addressing_model != AddressingModel.Logical or not pointer.type.is_pointer:
        return
    is_computed = pointer.op in VARIABLE_POINTER_OPS and not context.has_capability("VariablePointersStorageBuffer")
    # While logical pointers are restricted, the shared cause merges this with the error at the pointer's definition.
    is_restricted = is_logical(pointer.type) and are_logical_pointers_restricted(context)
    if is_computed and is_restricted:
        action = f"{access.name} accesses {pointer}, the result of {pointer.op} and therefore"
        check_variable_pointer(pointer, pointer.type.storage_class, action, (LOGICAL_POINTER, pointer.symbol))
    if pointer.op == Op.Undef or ((is_computed or pointer.op in _PHYSICAL_POINTER_OPS) and not is_restricted):
        actual = f"{pointer} is the result of {pointer.op}"
        pointer.require_condition(
            False, "be derived from a variable under the Logical addressing model", LOGICAL_POINTER, actual=actual
        )


@rule(_COMPARISON_OPS)
def check_pointer_comparison(comparison: InstructionView, context: RuleContext) -> None:
    first, second = comparison.operands
    comparison.result_type.expect(INT if comparison.op == Op.PtrDiff else BOOL)
    first_type, second_type = first.expect(POINTER), second.expect(POINTER)
    if comparison.op != Op.PtrDiff and (is_untyped(first_type) or is_untyped(second_type)):
        second.require_condition(
            second_type.storage_class == first_type.storage_class,
            f"have the storage class of {first} ({first_type.storage_class})",
        )
    else:
        second.expect_type(first_type, f"the type of {first}")
    if context.addressing_model == AddressingModel.Logical or (
        is_logical(first_type) and are_logical_pointers_restricted(context)
    ):
        check_variable_pointer(first, first_type.storage_class, f"{comparison.name} compares")
    elif is_logical(first_type) and has_logical_pointers(context):
        require_capability(first, context, f"{comparison.name} of logical pointers", "VariablePointersStorageBuffer")
    is_physical = first_type.storage_class == StorageClass.PhysicalStorageBuffer
    first.require_condition(
        not is_physical,
        "not point into PhysicalStorageBuffer",
        STORAGE_CLASS,
        advice="convert the pointers with OpConvertPtrToU and compare the integers",
    )
