"""Rules for access chains and OpArrayLength."""

from ....grammar import Op
from ....grammar.names import Decoration, RawAccessChainOperands, StorageClass
from ....model import Type
from ....model.buffer_layout import get_stride_decoration
from ....model.pointers import ACCESS_CHAIN_OPS, PTR_ACCESS_CHAIN_OPS, UNTYPED_ACCESS_CHAIN_OPS, get_constituent_type
from ....support.diagnostics import Code
from ....support.messages import format_list, pluralize
from ...checks.decorations import MISSING_DECORATION
from ...checks.logical_pointers import are_logical_pointers_restricted, check_variable_pointer
from ...checks.operands import expect_definition
from ...checks.pointers import (
    get_base_pointer,
    get_indexed_type,
    get_indexes,
    get_pointee_type,
    is_block_array,
    is_logical,
    is_untyped,
    iter_base_pointers,
)
from ...checks.storage_classes import BUFFER_STORAGE, STORAGE_CLASS
from ...codes import OPERAND_KIND, OPERAND_VALUE
from ...constraints import INT, INT32, POINTER, match_ints, match_type_opcode
from ...formatting import format_type
from ...registry import rule
from ...specification import report_as_warnings
from ...views import InstructionView, OperandView, RuleContext

CHAIN_INDEX = Code(
    "chain-index",
    "An index of an access chain does not select a constituent of the type that it indexes. A struct index must be an "
    "in-range OpConstant, because it determines the type of the result.",
)

_TYPED_POINTER, _UNTYPED_POINTER = match_type_opcode(Op.TypePointer), match_type_opcode(Op.TypeUntypedPointerKHR)
_VULKAN_PTR_ACCESS_CHAIN_STORAGE = (
    StorageClass.StorageBuffer,
    StorageClass.PhysicalStorageBuffer,
    StorageClass.Workgroup,
)
_RAW_ACCESS_CHAIN_STORAGE = (StorageClass.StorageBuffer, StorageClass.PhysicalStorageBuffer, StorageClass.Uniform)


@rule(ACCESS_CHAIN_OPS)
def check_access_chain_result_type(chain: InstructionView, context: RuleContext) -> None:
    """Result Type must point to the type that the indexes select, in the storage class of Base."""
    base, indexes = get_base_pointer(chain), get_indexes(chain)
    if chain.op in UNTYPED_ACCESS_CHAIN_OPS:
        result, type_operand = chain.result_type.expect(_UNTYPED_POINTER), chain.operands[0]
        type_operand.require_condition(
            type_operand.is_type and not type_operand.declared_type.is_pointer,
            "be a type other than a pointer",
            OPERAND_KIND,
        )
        base.expect(POINTER)
    else:
        result = chain.result_type.expect(_TYPED_POINTER)
        base.expect(_TYPED_POINTER)
    if result.storage_class != base.type.storage_class:
        actual = f"{format_type(result)} points into {result.storage_class}"
        expected = base.type.storage_class
        if expected is None:
            actual = f"{base} is a type, not a pointer"
        requirement = f"have the storage class of {base}" + (f" ({expected})" if expected else "")
        chain.result_type.require_condition(False, requirement, actual=actual)
    if len(indexes) > (limit := context.options.max_access_chain_indexes):
        message = f"{chain.name} has {len(indexes)} indexes, but --max-access-chain-indexes is {limit}"
        context.report(indexes[limit], CHAIN_INDEX, message)
        return
    selected_type = get_indexed_type(chain)
    for index in indexes:
        selected_type = _check_index(selected_type, index, base.type)
    if result.pointee and result.pointee != selected_type:
        actual = f"{result} points to {format_type(result.pointee)}"
        chain.result_type.require_condition(
            False, f"point to the type that the indexes select, {format_type(selected_type)}", actual=actual
        )


def _check_index(type: Type, index: OperandView, pointer: Type) -> Type:
    """Check `index` into the composite `type`, and return the type that it selects. `pointer` is the type of Base."""
    index.expect(INT)
    value = index.constant
    constituent = get_constituent_type(type, value)
    if type.is_struct:
        if value is None:
            index.require_condition(
                False,
                f"be an OpConstant to select a member of {type}",
                CHAIN_INDEX,
                actual=f"{index} is the result of {index.op}",
            )
        if not constituent:
            requirement = f"select a member of {type} ({pluralize(len(type.members), 'member')})"
            related = [(type, f"{type} is defined here")]
            index.require_condition(False, requirement, CHAIN_INDEX, actual=f"{index} is {value}", related=related)
    elif not constituent:
        actual = f"the indexed type is {format_type(type)}"
        index.require_condition(False, "select from a composite", CHAIN_INDEX, actual=actual)
    elif value is not None and value < 0 and is_logical(pointer) and are_logical_pointers_restricted(index.context):
        actual = f"{index} is {value}"
        index.require_condition(False, "not be negative for a logical pointer", CHAIN_INDEX, actual=actual)
    return constituent


@rule(UNTYPED_ACCESS_CHAIN_OPS)
def check_block_array_base_type(chain: InstructionView, context: RuleContext) -> None:
    """Base Type must not reinterpret an array of blocks, nor reinterpret another type as one."""
    type_operand, base = chain.operands[:2]
    if not type_operand.is_type:
        return
    source = next((pointer for pointer in iter_base_pointers(base) if pointer.op != Op.CopyObject), base)
    actual = get_pointee_type(source)
    if source.op in UNTYPED_ACCESS_CHAIN_OPS and not get_indexes(source.definition):
        actual = get_indexed_type(source.definition)
    if (
        actual
        and actual != type_operand.declared_type
        and (is_block_array(actual) or is_block_array(type_operand.declared_type))
    ):
        type_operand.require_condition(
            False,
            f"be {format_type(actual)}, the pointee type of {base}",
            actual=f"{format_type(type_operand.declared_type)} reinterprets an array of blocks",
        )


@rule(PTR_ACCESS_CHAIN_OPS - {Op.InBoundsPtrAccessChain})
def check_ptr_access_chain_element(chain: InstructionView, context: RuleContext) -> None:
    """Element must be an integer, and Base must have the ArrayStride and storage class that indexing it requires."""
    base = get_base_pointer(chain)
    element = chain.operands[2 if chain.op in UNTYPED_ACCESS_CHAIN_OPS else 1]
    element.expect(INT)
    storage = base.expect(POINTER).storage_class
    if get_indexed_type(chain).is_block:
        element.require_condition(not element.constant, "be 0 for a pointer to a Block or BufferBlock", OPERAND_VALUE)
    has_explicit_layout = storage in BUFFER_STORAGE or (
        storage == StorageClass.Workgroup and context.has_capability("WorkgroupMemoryExplicitLayoutKHR")
    )
    if has_explicit_layout and context.has_capability("Shader") and not get_stride_decoration(base.type):
        actual = f"its type {format_type(base.type)} has no ArrayStride"
        base.require_condition(
            False, "have a type that is decorated with ArrayStride", MISSING_DECORATION, actual=actual
        )
    if not context.env.is_vulkan:
        return
    requirement = f"point into {format_list(_VULKAN_PTR_ACCESS_CHAIN_STORAGE)} in Vulkan"
    actual = f"{base} points into {storage}"
    is_allowed = storage in _VULKAN_PTR_ACCESS_CHAIN_STORAGE
    vuid = "VUID-StandaloneSpirv-Base-07650"
    if chain.op == Op.PtrAccessChain:
        base.require_condition(is_allowed, requirement, STORAGE_CLASS, actual=actual, vuid=vuid)
    elif chain.op == Op.UntypedPtrAccessChainKHR and not are_logical_pointers_restricted(context):
        # The VUID names this instruction too, but spirv-val rejects it only through the limits on logical pointers.
        with report_as_warnings(context, vuid):
            base.require_condition(is_allowed, requirement, STORAGE_CLASS, actual=actual)
    # While logical pointers are restricted, `check_variable_pointer_result` reports this at the Result Type.
    if chain.op == Op.PtrAccessChain and is_logical(base.type) and not are_logical_pointers_restricted(context):
        check_variable_pointer(base, storage, f"{chain.name} produces")


@rule(Op.InBoundsPtrAccessChain)
def check_in_bounds_element(chain: InstructionView, context: RuleContext) -> None:
    """OpInBoundsPtrAccessChain has the rules of OpPtrAccessChain, as warnings because spirv-val omits them."""
    with report_as_warnings(context, "SPIR-V, OpPtrAccessChain"):
        check_ptr_access_chain_element(chain, context)


@rule(Op.RawAccessChainNV)
def check_raw_access_chain(chain: InstructionView, context: RuleContext) -> None:
    result = chain.result_type.expect(_TYPED_POINTER)
    _, stride, index, offset, *masks = chain.operands
    chain.result_type.require_condition(
        result.storage_class in _RAW_ACCESS_CHAIN_STORAGE,
        f"point into {format_list(_RAW_ACCESS_CHAIN_STORAGE)}",
        STORAGE_CLASS,
    )
    is_aggregate = result.pointee.op in (Op.TypeArray, Op.TypeMatrix, Op.TypeStruct)
    chain.result_type.require_condition(not is_aggregate, "not point to an array, a matrix or a struct")
    expect_definition(stride, stride.op == Op.Constant, "an OpConstant")
    stride.expect(INT)
    index.expect(INT32)
    offset.expect(INT32)
    for mask in masks:
        robustness = mask.value - {"None"}
        mask.require_condition(
            len(robustness) < 2, "not include both RobustnessPerComponentNV and RobustnessPerElementNV", OPERAND_VALUE
        )
        if result.storage_class == StorageClass.PhysicalStorageBuffer:
            mask.require_condition(not robustness, "be None for a PhysicalStorageBuffer pointer", OPERAND_VALUE)
        if RawAccessChainOperands.RobustnessPerElementNV in robustness:
            stride.require_condition(stride.constant, "not be 0 with RobustnessPerElementNV", OPERAND_VALUE)


@rule(Op.ArrayLength, Op.UntypedArrayLengthKHR)
def check_array_length_operands(length: InstructionView, context: RuleContext) -> None:
    """Array member must be the last member of Structure, and must be a runtime array."""
    length.result_type.expect(match_ints((32, 64), 1, signed=False))
    type_operand = length.operands[0]
    pointer, member = length.operands[-2:]
    if length.op == Op.ArrayLength:
        struct = pointer.type.pointee
        pointer.require_condition(struct.is_struct, "be a pointer to a struct")
    else:
        pointer.require_condition(pointer.is_value and is_untyped(pointer.type), "be an untyped pointer")
        type_operand.require_condition(
            type_operand.is_type and type_operand.declared_type.is_struct, "be a struct type"
        )
        struct = type_operand.declared_type
    has_runtime_array = struct.members and struct.members[-1].op == Op.TypeRuntimeArray
    type_operand.require_condition(
        has_runtime_array,
        "end in a runtime array",
        actual=f"{format_type(struct)} has no runtime array as its last member",
    )
    last_index = len(struct.members) - 1
    member.require_condition(member.value == last_index, f"be {last_index}, the last member of {struct}", OPERAND_VALUE)
    if (
        context.env.is_vulkan
        and pointer.type.storage_class == StorageClass.Uniform
        and struct.decorations.has(Decoration.Block)
    ):
        actual = f"{pointer} points to a Uniform Block"
        vuid = "StandaloneSpirv-OpArrayLength-11805"
        pointer.require_condition(
            False, "not point to a uniform buffer in Vulkan", STORAGE_CLASS, actual=actual, vuid=vuid
        )
