"""Checks on the Memory Operands of an instruction that reads or writes through a pointer."""

from ...grammar.names import MemoryAccess, StorageClass
from ...model import NO_TYPE, Type
from ...support.diagnostics import Code
from ...support.messages import format_list
from ..formatting import format_type
from ..views import InstructionView, OperandView
from .scopes import check_memory_scope

MEMORY_OPERAND = Code(
    "memory-operand",
    "A Memory Operand is missing, or is invalid for the access or for the pointer's storage class. "
    "The implementation relies on these operands for alignment, availability and visibility.",
)

_NON_PRIVATE_STORAGE_CLASSES = (
    StorageClass.Uniform,
    StorageClass.StorageBuffer,
    StorageClass.PhysicalStorageBuffer,
    StorageClass.Workgroup,
    StorageClass.CrossWorkgroup,
    StorageClass.Generic,
    StorageClass.Image,
)
_ADDRESS_BYTES = 8


def get_memory_masks(inst: InstructionView) -> list[OperandView]:
    return [operand for operand in inst.operands if operand.kind == "MemoryAccess"]


def check_memory_operands(
    inst: InstructionView, *pointers: OperandView, writes: bool | None, accessed: Type = NO_TYPE
) -> None:
    """Check the Memory Operands of `inst`, which accesses a value of type `accessed` through `pointers`.

    `writes` is True for a store, False for a load, and None for a copy, whose `pointers` are its Target and Source.
    """
    masks = get_memory_masks(inst)
    for pointer in pointers:
        if pointer.type.storage_class == StorageClass.PhysicalStorageBuffer:
            _check_physical_alignment(pointer, masks, accessed)
    for index, mask in enumerate(masks):
        # Of a copy's two masks, the first is for its target and the second for its source.
        is_first = index == 0
        _check_mask(mask, pointers, writes=is_first if len(masks) == 2 else writes)
    for alignment in inst.get_parameters(MemoryAccess.Aligned):
        alignment.require_condition(alignment.value.bit_count() == 1, "be a power of two", MEMORY_OPERAND)
    for bit in (MemoryAccess.MakePointerAvailable, MemoryAccess.MakePointerVisible):
        for scope in inst.get_parameters(bit):
            check_memory_scope(scope)


def _check_physical_alignment(pointer: OperandView, masks: list[OperandView], accessed: Type) -> None:
    inst = pointer.inst
    unaligned = [mask for mask in masks if MemoryAccess.Aligned not in mask.value]
    if unaligned or not masks:
        message = (
            f"{inst.name} requires the Memory Operand Aligned, because {pointer} points into PhysicalStorageBuffer"
        )
        vuid = "StandaloneSpirv-PhysicalStorageBuffer64-04708"
        inst.context.report(unaligned[0] if masks else pointer, MEMORY_OPERAND, message, vuid=vuid)
    scalar_sizes = (
        _ADDRESS_BYTES if nested.storage_class else nested.width // 8 for nested in accessed.contained_types
    )
    min_alignment = max(scalar_sizes, default=0)
    for alignment in inst.get_parameters(MemoryAccess.Aligned):
        alignment.require_condition(
            alignment.value >= min_alignment,
            f"be at least {min_alignment}, the size of the largest scalar in {format_type(accessed)}",
            MEMORY_OPERAND,
            vuid="StandaloneSpirv-PhysicalStorageBuffer64-06314",
        )


def _check_mask(mask: OperandView, pointers: tuple[OperandView, ...], writes: bool | None) -> None:
    context = mask.context
    is_non_private = MemoryAccess.NonPrivatePointer in mask.value
    for bit, is_for_writes in ((MemoryAccess.MakePointerAvailable, True), (MemoryAccess.MakePointerVisible, False)):
        if bit not in mask.value:
            continue
        if writes not in (None, is_for_writes):
            pointer = pointers[0] if writes else pointers[-1]
            required_access = "write" if is_for_writes else "read"
            actual_access = "written" if writes else "read"
            message = f"{bit} is valid only for a {required_access}, but this mask applies to {pointer}"
            context.report(mask, MEMORY_OPERAND, message, related=[(pointer, f"{pointer} is only {actual_access}")])
        elif not is_non_private:
            context.report(mask, MEMORY_OPERAND, f"{bit} requires NonPrivatePointer in the same mask")
    if not is_non_private:
        return
    for pointer in pointers:
        storage_class = pointer.type.storage_class
        if storage_class not in _NON_PRIVATE_STORAGE_CLASSES:
            allowed = format_list(_NON_PRIVATE_STORAGE_CLASSES)
            message = (
                f"NonPrivatePointer requires the storage class {allowed}, but {pointer} points into {storage_class}"
            )
            context.report(mask, MEMORY_OPERAND, message)
