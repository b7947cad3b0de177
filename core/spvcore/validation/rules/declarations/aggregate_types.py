"""Rules for array and struct types."""

from ....grammar import Op
from ....model import Type
from ....support.diagnostics import Code
from ...checks.data_types import expect_data_type
from ...checks.limits import check_limit
from ...checks.operands import expect_definition
from ...codes import OPERAND_VALUE
from ...registry import rule
from ...views import InstructionView, OperandView, RuleContext

STRUCT_MEMBER = Code(
    "struct-member",
    "A struct has an invalid member. Built-in and ordinary members cannot be mixed, and in Vulkan a runtime array "
    "must be the last member of a block and no member can be opaque.",
)
BLOCK_NESTING = Code(
    "block-nesting",
    "A Block or BufferBlock is nested in another, or is the element of an array with an ArrayStride. Each block is a "
    "separate interface or descriptor, not part of a larger memory object.",
)

_RUNTIME_ARRAY_VUID = "StandaloneSpirv-OpTypeRuntimeArray-04680"
_DESCRIPTOR_OPS = frozenset({Op.TypeImage, Op.TypeSampler, Op.TypeSampledImage})
_OPAQUE_OPS = _DESCRIPTOR_OPS | {
    Op.TypeOpaque,
    Op.TypeEvent,
    Op.TypeDeviceEvent,
    Op.TypeReserveId,
    Op.TypeQueue,
    Op.TypePipe,
    Op.TypePipeStorage,
    Op.TypeNamedBarrier,
}


@rule(Op.TypeArray, Op.TypeRuntimeArray)
def check_array_element_type(inst: InstructionView, context: RuleContext) -> None:
    element = inst.operands[0]
    if expect_data_type(element).op == Op.TypeRuntimeArray and context.env.is_vulkan:
        element.require_condition(
            False, "have a fixed size in Vulkan", actual=f"{element} is a runtime array", vuid=_RUNTIME_ARRAY_VUID
        )


@rule(Op.TypeArray, Op.TypeRuntimeArray)
def check_block_array_stride(inst: InstructionView, context: RuleContext) -> None:
    """An array of blocks must not have a stride."""
    array = inst.result.declared_type
    stride = array.decorations.get("ArrayStride") or array.decorations.get("ArrayStrideIdEXT")
    if stride and array.element.is_block and context.has_capability("Shader"):
        message = f"{array} is an array of the block {array.element}, so it cannot have an {stride.name}"
        context.report(stride, BLOCK_NESTING, message, related=[(array, f"{array} is declared here")])


@rule(Op.TypeArray)
def check_array_length(inst: InstructionView, context: RuleContext) -> None:
    length = inst.operands[1]
    expect_definition(length, length.is_constant, "a constant")
    length.require_condition(length.type.is_int, "be an integer scalar")
    length.require_condition(length.constant is None or length.constant > 0, "be at least 1", OPERAND_VALUE)


@rule(Op.TypeStruct)
def check_struct_limits(inst: InstructionView, context: RuleContext) -> None:
    check_limit(inst, context, len(inst.operands), "members", "struct-members")
    # Report only the innermost struct that exceeds the limit, not each struct that contains it.
    if (depth := inst.result.declared_type.struct_depth) == context.options.max_struct_depth + 1:
        check_limit(inst, context, depth, "levels of nested structs", "struct-depth")


@rule(Op.TypeStruct)
def check_struct_member_types(inst: InstructionView, context: RuleContext) -> None:
    for member in inst.operands:
        with context.isolate_failure():
            type = expect_data_type(member)
            member.require_condition(
                not _get_built_in_member_indexes(type),
                "not be a struct of built-ins",
                STRUCT_MEMBER,
                actual=f"{member} has BuiltIn members",
            )
            if type.contains_block and inst.result.declared_type.is_block:
                actual = f"{member} {'is' if type.is_block else 'contains'} a Block or BufferBlock"
                member.require_condition(False, "not nest a block within a block", BLOCK_NESTING, actual=actual)
            if context.env.is_vulkan:
                _check_vulkan_member(member, is_last=member is inst.operands[-1])


def _get_built_in_member_indexes(struct: Type) -> set[int]:
    return {
        decoration.member
        for decoration in struct.decorations
        if decoration.name == "BuiltIn" and decoration.member is not None
    }


@rule(Op.TypeStruct)
def check_built_in_members(inst: InstructionView, context: RuleContext) -> None:
    """If any member of a struct is a built-in, all members must be."""
    struct = inst.result.declared_type
    built_ins = _get_built_in_member_indexes(struct)
    if built_ins and not struct.decorations.is_incomplete:
        for index, member in enumerate(inst.operands):
            actual = f"member {index} of {struct} has no BuiltIn decoration"
            member.require_condition(
                index in built_ins, "be a built-in if any other member is a built-in", STRUCT_MEMBER, actual=actual
            )


def _check_vulkan_member(member: OperandView, is_last: bool) -> None:
    context, type = member.context, member.declared_type
    if type.op == Op.TypeRuntimeArray:
        actual = f"{member} is followed by another member"
        member.require_condition(
            is_last, "come last if it is a runtime array", STRUCT_MEMBER, actual=actual, vuid=_RUNTIME_ARRAY_VUID
        )
        struct = member.inst.result
        if not (struct.declared_type.is_block or struct.decorations.is_incomplete):
            message = f"{struct} ends in a runtime array, so in Vulkan it must be decorated with Block or BufferBlock"
            context.report(struct, STRUCT_MEMBER, message, vuid=_RUNTIME_ARRAY_VUID)
    while type.is_array or type.pointee:
        type = type.element
    if type.op in _OPAQUE_OPS and not context.options.before_hlsl_legalization:
        has_heap = context.has_capability("DescriptorHeapEXT")
        member.require_condition(
            type.op in _DESCRIPTOR_OPS
            and (context.has_capability("BindlessTextureNV") or (has_heap and type.op != Op.TypeSampledImage)),
            "not be opaque in Vulkan without --before-hlsl-legalization",
            STRUCT_MEMBER,
            actual=f"{type} is an {type.op}",
            vuid="StandaloneSpirv-DescriptorHeapEXT-11482" if has_heap else "StandaloneSpirv-None-04667",
        )
