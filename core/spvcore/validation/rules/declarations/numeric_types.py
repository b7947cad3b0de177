"""Rules for integer, floating-point, vector and matrix types."""

from ....grammar import Op
from ...checks.requirements import require_capability
from ...codes import OPERAND_VALUE
from ...registry import rule
from ...specification import report_as_warnings
from ...views import InstructionView, RuleContext

_STORAGE_8 = (
    "StorageBuffer8BitAccess",
    "StoragePushConstant8",
    "WorkgroupMemoryExplicitLayout8BitAccessKHR",
)
_STORAGE_16 = (
    "StorageBuffer16BitAccess",
    "StoragePushConstant16",
    "StorageInputOutput16",
    "WorkgroupMemoryExplicitLayout16BitAccessKHR",
)
_INT_CAPABILITIES = {4: "Int4TypeINTEL", 8: "Int8", 16: "Int16", 64: "Int64"}
_STORAGE_CAPABILITIES = {8: _STORAGE_8, 16: _STORAGE_16, 64: ("Int64ImageEXT",)}
_ENCODED_WIDTHS = {"BFloat16KHR": 16, "Float8E4M3EXT": 8, "Float8E5M2EXT": 8}
_HALF_FLOAT_EXTENSIONS = ("SPV_AMD_gpu_shader_half_float", "SPV_AMD_gpu_shader_half_float_fetch")


@rule(Op.TypeInt)
def check_int_width(inst: InstructionView, context: RuleContext) -> None:
    width = inst.operands[0]
    bits = width.value
    if bits == 32 or (bits not in (0, 8, 16, 64) and context.has_capability("ArbitraryPrecisionIntegersALTERA")):
        return
    width.require_condition(bits in _INT_CAPABILITIES, "be 8, 16, 32 or 64", OPERAND_VALUE)
    if not context.has_capability(_INT_CAPABILITIES[bits], *_STORAGE_CAPABILITIES.get(bits, ())):
        require_capability(width, context, f"An integer type of {bits} bits", _INT_CAPABILITIES[bits])


@rule(Op.TypeInt)
def check_int_signedness(inst: InstructionView, context: RuleContext) -> None:
    width, signedness = inst.operands
    # spirv-val checks the signedness of only 32-bit integers.
    is_error = width.value == 32
    if signedness.value == 1:
        with report_as_warnings(context, "SPIR-V 2.16.3", unless=is_error):
            signedness.require_condition(
                not context.has_capability("Kernel"), "be 0 in a module with the Kernel capability", OPERAND_VALUE
            )
    elif signedness.value:
        with report_as_warnings(context, "SPIR-V, OpTypeInt", unless=is_error):
            signedness.require_condition(False, "be 0 or 1", OPERAND_VALUE)


@rule(Op.TypeFloat)
def check_float_width(inst: InstructionView, context: RuleContext) -> None:
    width, *encodings = inst.operands
    bits = width.value
    if encodings:
        expected = _ENCODED_WIDTHS[encodings[0].value]
        width.require_condition(bits == expected, f"be {expected} for {encodings[0]}", OPERAND_VALUE)
        return
    width.require_condition(bits in (16, 32, 64), "be 16, 32 or 64 unless an encoding follows", OPERAND_VALUE)
    if bits == 64:
        require_capability(width, context, "A floating-point type of 64 bits", "Float64")
    elif bits == 16 and not (
        context.has_capability("Float16Buffer", *_STORAGE_16) or context.has_extension(*_HALF_FLOAT_EXTENSIONS)
    ):
        require_capability(width, context, "A floating-point type of 16 bits", "Float16")


@rule(Op.TypeVector)
def check_vector_component_type(inst: InstructionView, context: RuleContext) -> None:
    component = inst.operands[0]
    if not (component.declared_type.is_pointer and context.has_capability("MaskedGatherScatterINTEL")):
        component.require_condition(component.is_type and component.declared_type.is_scalar, "be a scalar type")


@rule(Op.TypeVector)
def check_vector_component_count(inst: InstructionView, context: RuleContext) -> None:
    count = inst.operands[1]
    if count.value in (8, 16):
        require_capability(count, context, f"A vector of {count} components", "Vector16", "LongVectorEXT")
    elif count.value not in (2, 3, 4):
        count.require_condition(count.value and context.has_capability("LongVectorEXT"), "be 2, 3 or 4", OPERAND_VALUE)


@rule(Op.TypeMatrix)
def check_matrix_columns(inst: InstructionView, context: RuleContext) -> None:
    column, count = inst.operands
    with context.isolate_failure():
        type = column.declared_type
        column.require_condition(
            column.is_type and type.op == Op.TypeVector and type.element.is_float, "be a float vector type"
        )
    count.require_condition(count.value in (2, 3, 4), "be 2, 3 or 4", OPERAND_VALUE)
