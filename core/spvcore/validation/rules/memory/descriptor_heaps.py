"""Rules for SPV_EXT_descriptor_heap, in which descriptors are loaded from a heap instead of from bound variables."""

from ....grammar import Op
from ....grammar.names import BuiltIn, Decoration, StorageClass
from ....support.diagnostics import Code
from ...checks.descriptors import DESCRIPTOR_OPS
from ...checks.pointers import find_root_variable, is_untyped
from ...checks.storage_classes import STORAGE_CLASS
from ...constraints import POINTER, match_ints, match_type_opcode, register_signature
from ...registry import rule
from ...views import InstructionView, RuleContext

DESCRIPTOR_HEAP = Code(
    "descriptor-heap",
    "A descriptor is loaded from the wrong heap, or from a variable that is neither a heap nor bound. Samplers are in "
    "SamplerHeapEXT, and all other descriptors are in ResourceHeapEXT.",
)

_BUFFER_STORAGE = (StorageClass.Uniform, StorageClass.StorageBuffer)
_HEAP_BY_TYPE = {
    Op.TypeSampler: (BuiltIn.SamplerHeapEXT, "StandaloneSpirv-Result-11336"),
    Op.TypeImage: (BuiltIn.ResourceHeapEXT, "StandaloneSpirv-Result-11337"),
    Op.TypeAccelerationStructureKHR: (BuiltIn.ResourceHeapEXT, "StandaloneSpirv-Result-11339"),
}


register_signature([Op.ConstantSizeOfEXT], match_ints((32, 64), 1), match_type_opcode(*DESCRIPTOR_OPS))


@rule(Op.TypeBufferEXT)
def check_buffer_type_storage_class(buffer: InstructionView, context: RuleContext) -> None:
    storage = buffer.operands[0]
    storage.require_condition(storage.value in _BUFFER_STORAGE, "be Uniform or StorageBuffer", STORAGE_CLASS)


@rule(Op.BufferPointerEXT)
def check_buffer_pointer_operands(inst: InstructionView, context: RuleContext) -> None:
    storage, buffer = inst.result_type.expect(POINTER).storage_class, inst.operands[0]
    inst.result_type.require_condition(storage in _BUFFER_STORAGE, "point into Uniform or StorageBuffer", STORAGE_CLASS)
    buffer.require_condition(is_untyped(buffer.type), "be an untyped pointer")
    heap = find_root_variable(buffer)
    if heap and heap.decorations.get_value(Decoration.BuiltIn) != BuiltIn.ResourceHeapEXT:
        actual = f"{heap} is not decorated with BuiltIn ResourceHeapEXT"
        buffer.require_condition(False, "point into the ResourceHeapEXT", DESCRIPTOR_HEAP, actual=actual)


@rule(Op.Load)
def check_descriptor_load_source(load: InstructionView, context: RuleContext) -> None:
    """A descriptor must be loaded from the heap for its type, or from a variable with a binding."""
    if (
        load.type.op not in _HEAP_BY_TYPE
        or not context.env.is_vulkan
        or not context.has_capability("DescriptorHeapEXT")
    ):
        return
    pointer = load.operands[0]
    heap, vuid = _HEAP_BY_TYPE[load.type.op]
    variable = find_root_variable(pointer)
    if variable and not any(map(variable.decorations.has, (Decoration.DescriptorSet, Decoration.Binding))):
        pointer.require_condition(
            variable.decorations.get_value(Decoration.BuiltIn) == heap,
            f"point into the {heap}, or to a variable with a DescriptorSet and Binding",
            DESCRIPTOR_HEAP,
            actual=f"it points into {variable}",
            vuid=vuid,
        )
