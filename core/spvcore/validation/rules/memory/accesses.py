"""Rules for OpLoad, OpStore, OpCopyMemory and OpCopyMemorySized."""

from ....grammar import Op
from ....grammar.names import Decoration, ExecutionModel, StorageClass
from ....model import Type
from ....support.diagnostics import Code, FixHint
from ...checks.memory_operands import MEMORY_OPERAND, check_memory_operands, get_memory_masks
from ...checks.narrow_types import NARROW_ACCESS
from ...checks.pointers import find_root_variable, strip_array
from ...codes import OPERAND_VALUE
from ...constraints import INT, POINTER
from ...execution_models import fail_for_entry_point
from ...formatting import format_type
from ...registry import rule
from ...views import InstructionView, OperandView, RuleContext

READ_ONLY = Code(
    "read-only",
    "An instruction writes to read-only memory or stores an opaque object. Inputs, push constants, uniform buffers "
    "and descriptors cannot be modified by a shader.",
)

_READ_ONLY_STORAGE = (
    StorageClass.UniformConstant,
    StorageClass.Input,
    StorageClass.PushConstant,
    StorageClass.ShaderRecordBufferKHR,
)
_HANDLE_OPS = (Op.TypeImage, Op.TypeSampler, Op.TypeSampledImage, Op.TypeAccelerationStructureKHR)


@rule(Op.Load)
def check_load_result_type(load: InstructionView, context: RuleContext) -> None:
    """Result Type must be the pointee type of Pointer, and must have a fixed size."""
    pointer = load.operands[0]
    pointer.expect(POINTER)
    if pointee := pointer.type.pointee:
        load.result_type.expect_type(pointee, f"the type that {pointer} points to")
    if load.type.contains_type(Op.TypeRuntimeArray) and not context.options.before_hlsl_legalization:
        load.result_type.require_condition(
            False, "have a fixed size", actual=f"{format_type(load.type)} contains a runtime array"
        )
    check_memory_operands(load, pointer, writes=False, accessed=load.type)


@rule(Op.Store)
def check_store_object_type(store: InstructionView, context: RuleContext) -> None:
    """Object must have the pointee type of Pointer."""
    pointer, value = store.operands[:2]
    pointer.expect(POINTER)
    pointee = pointer.type.pointee
    pointer.require_condition(not pointee.is_void, "not point to void")
    value.require_condition(not value.type.is_void, "not be void")
    if pointee and value.type != pointee:
        has_same_layout = pointee.is_struct and value.type.is_struct and _has_same_layout(pointee, value.type)
        value.require_condition(
            has_same_layout and context.options.relax_struct_store,
            f"be {format_type(pointee)}, the type that {pointer} points to",
            fix_hint=FixHint("flag", "--relax-struct-store") if has_same_layout else None,
        )
    check_memory_operands(store, pointer, writes=True, accessed=pointee)


def _has_same_layout(left: Type, right: Type) -> bool:
    """Return whether two structs have the same member types and offsets, recursively."""
    worklist, visited = [(left, right)], set()
    while worklist:
        pair = left, right = worklist.pop()
        if left == right or pair in visited:
            continue
        if not (left.is_struct and right.is_struct and left.count == right.count):
            return False
        for member in range(len(left.members)):
            if len({struct.decorations.get_value(Decoration.Offset, member) for struct in pair} - {None}) > 1:
                return False
        visited.add(pair)
        worklist += zip(left.members, right.members, strict=True)
    return True


@rule(Op.Store)
def check_store_is_writable(store: InstructionView, context: RuleContext) -> None:
    pointer, value = store.operands[:2]
    storage = pointer.type.storage_class
    if storage in _READ_ONLY_STORAGE:
        pointer.require_condition(
            False, "be writable", READ_ONLY, actual=f"{pointer} points into {storage}, which is read-only"
        )
    if storage == StorageClass.HitAttributeKHR:
        for entry in store.entry_points:
            if entry.model in (ExecutionModel.AnyHitKHR, ExecutionModel.ClosestHitKHR):
                message = f"{pointer} points into HitAttributeKHR, which {entry} can only read"
                fail_for_entry_point(pointer, store, entry, message, "StandaloneSpirv-HitAttributeKHR-04703")
    if not context.env.is_vulkan:
        return
    if storage == StorageClass.Uniform and (variable := find_root_variable(pointer)):
        pointer.require_condition(
            not strip_array(variable.type.pointee).decorations.has(Decoration.Block),
            "be writable",
            READ_ONLY,
            actual=f"{variable} is a uniform buffer, which is read-only in Vulkan",
            vuid="StandaloneSpirv-Uniform-06925",
        )
    if any(map(value.type.contains_type, _HANDLE_OPS)) and not context.options.before_hlsl_legalization:
        value.require_condition(
            context.has_capability("BindlessTextureNV"),
            "not be or contain an image, a sampler or an acceleration structure in Vulkan",
            READ_ONLY,
            vuid="StandaloneSpirv-OpTypeImage-06924",
            fix_hint=FixHint("flag", "--before-hlsl-legalization"),
        )


@rule(Op.CopyMemory, Op.CopyMemorySized)
def check_copy_memory_operands(copy: InstructionView, context: RuleContext) -> None:
    """Target and Source must have the same pointee type, unless the instruction has a Size."""
    target, source = copy.operands[:2]
    target_type, source_type = target.expect(POINTER).pointee, source.expect(POINTER).pointee
    if copy.op == Op.CopyMemorySized:
        _check_size(copy.operands[2], target, source)
    else:
        for pointer in (target, source):
            pointer.require_condition(not pointer.type.pointee.is_void, "not point to void")
        if target_type and source_type:
            source.require_condition(
                source_type == target_type, f"point to {format_type(target_type)}, the pointee type of {target}"
            )
        source.require_condition(target_type or source_type, "be a typed pointer if Target is untyped")
    for source_mask in get_memory_masks(copy)[1:]:
        if context.version < (1, 4):
            message = (
                f"A separate Memory Operand for the source requires SPIR-V 1.4, but the module is {context.version}"
            )
            context.report(source_mask, MEMORY_OPERAND, message, fix_hint=FixHint("version", "1.4"))
    check_memory_operands(copy, target, source, writes=None, accessed=target_type or source_type)


def _check_size(size: OperandView, *pointers: OperandView) -> None:
    """A constant Size must be positive, and a multiple of the smallest access that each of `pointers` supports."""
    context = size.context
    size.expect(INT)
    if size.constant is None:
        return
    size.require_condition(size.constant > 0, "be positive", OPERAND_VALUE)
    if size.type.width != 32 or not context.has_capability("Shader") or context.has_capability("Int8"):
        return
    for pointer in pointers:
        storage = pointer.type.storage_class or ""
        capabilities = NARROW_ACCESS.get(storage, {}) if storage != StorageClass.PhysicalStorageBuffer else {}
        capability_8, capability_16 = capabilities.get(8, "Int8"), capabilities.get(16, "Int16")
        has_8_bit = context.has_capability(capability_8)
        has_16_bit = context.has_capability(capability_16, "Int16") or (has_8_bit and storage != StorageClass.Workgroup)
        granularity = 4
        if has_16_bit:
            granularity = 1 if has_8_bit else 2
        capability = capability_8 if size.constant % 2 and not has_8_bit else capability_16
        size.require_condition(
            size.constant % granularity == 0,
            f"be a multiple of {granularity} for {storage} memory without the capability {capability}",
            OPERAND_VALUE,
            vuid="RuntimeSpirv-Size-11165",
            fix_hint=FixHint("capability", capability),
        )
