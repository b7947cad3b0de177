"""Rules for constants and specialization constants."""

from ....grammar import Op
from ....support.messages import pluralize
from ...checks.composites import (
    COMPOSITE,
    CONSTITUENT_COUNT,
    check_replicated_constituent,
    expect_constituent_count,
    expect_constituents,
)
from ...checks.operands import expect_definition
from ...checks.requirements import require_capability
from ...codes import OPERAND_KIND, OPERAND_VALUE
from ...constraints import BOOL, UINT32, TypeConstraint, check_signature, match_type_opcode, register_signature
from ...registry import rule
from ...specification import report_as_warnings
from ...views import InstructionView, OperandView, RuleContext

register_signature([Op.ConstantTrue, Op.ConstantFalse, Op.SpecConstantTrue, Op.SpecConstantFalse], BOOL)
register_signature([Op.ConstantSampler], match_type_opcode(Op.TypeSampler))

_WORD_BITS = 32
_FUNCTION_POINTER = TypeConstraint("a pointer to a function type", lambda type: type.pointee.op == Op.TypeFunction)
_INTEGER_ARRAY = TypeConstraint(
    "a sized array of integers", lambda type: type.op == Op.TypeArray and type.element.is_int
)


@rule(Op.Constant, Op.SpecConstant)
def check_literal_padding(inst: InstructionView, context: RuleContext) -> None:
    """The unused high bits must be zero or sign-extended. Only a raw word or a binary module can violate this."""
    type, literal = inst.type, inst.operands[0]
    if used_bits := type.width % _WORD_BITS:
        word = literal.encoded[-1]
        is_negative = type.signed and word >> (used_bits - 1) & 1
        padding = (1 << _WORD_BITS - used_bits) - 1 if is_negative else 0
        if word >> used_bits != padding:
            padding_name = "copies of its sign bit" if type.signed else "zeros"
            literal.require_condition(
                False, f"be {type.width} bits padded with {padding_name}", OPERAND_VALUE, actual=f"it is {word:#010x}"
            )


_REPLICATE_OPS = (Op.ConstantCompositeReplicateEXT, Op.SpecConstantCompositeReplicateEXT)
_COMPOSITE_OPS = (Op.ConstantComposite, Op.SpecConstantComposite)


@rule(_COMPOSITE_OPS, _REPLICATE_OPS)
def check_constituents_are_constants(inst: InstructionView, context: RuleContext) -> None:
    for constituent in inst.operands:
        with context.isolate_failure():
            _expect_constant(constituent)
            if constituent.is_spec_constant and not inst.op.startswith("OpSpec"):
                actual = f"{constituent} is a specialization constant"
                advice = f"use {inst.op.replace('Op', 'OpSpec', 1)}"
                constituent.require_condition(
                    False, "be a non-specialization constant", OPERAND_KIND, actual=actual, advice=advice
                )


def _expect_constant(operand: OperandView) -> None:
    is_constant = operand.is_constant or operand.op in (Op.Undef, Op.PoisonKHR)
    expect_definition(operand, is_constant, "a constant or an OpUndef")


@rule(_COMPOSITE_OPS)
def check_constant_composite(inst: InstructionView, context: RuleContext) -> None:
    if inst.type.op not in (Op.TypeTensorARM, Op.TypeRuntimeArray):
        inst.result_type.expect(COMPOSITE)
        # spirv-val reads only a 32-bit length here.
        length = inst.type.operands[1] if inst.type.is_array else None
        is_counted = not (length and length.type and length.type.width != _WORD_BITS)
        # With LongCompositesINTEL, the constituents may continue in the next instruction.
        if not is_counted and not context.has_capability("LongCompositesINTEL"):
            with report_as_warnings(context, f"SPIR-V, {inst.op}"):
                expect_constituent_count(inst, len(inst.operands), inst.type.count)
        expect_constituents(inst, inst.operands, is_counted=is_counted)


rule(_REPLICATE_OPS)(check_replicated_constituent)


@rule(Op.ConstantDataKHR, Op.SpecConstantDataKHR)
def check_constant_data_size(inst: InstructionView, context: RuleContext) -> None:
    array = inst.result_type.expect(_INTEGER_ARRAY)
    inst.result_type.require_condition(
        not array.decorations.has("ArrayStride"), "have no ArrayStride", actual=f"{array} is decorated with ArrayStride"
    )
    if array.count is not None:
        expected = -(-array.count * array.element.width // _WORD_BITS)
        actual = sum(len(datum.encoded) for datum in inst.operands)
        if actual != expected:
            inst.fail(
                CONSTITUENT_COUNT, f"{inst.op} must have {pluralize(expected, 'word')} for {array}, but has {actual}"
            )


@rule(Op.ConstantFunctionPointerINTEL)
def check_function_pointer_type(inst: InstructionView, context: RuleContext) -> None:
    expected, function = inst.result_type.expect(_FUNCTION_POINTER).pointee, inst.operands[0]
    function.require_condition(function.op == Op.Function, "be a function", OPERAND_KIND)
    function.require_condition(
        function.declared_type == expected, f"have the type {expected}", actual=f"it has {function.declared_type}"
    )


_NULLABLE_OPS = frozenset(
    {Op.TypeBool, Op.TypeInt, Op.TypeFloat, Op.TypeEvent, Op.TypeDeviceEvent, Op.TypeReserveId, Op.TypeQueue}
    | {Op.TypeVector, Op.TypeVectorIdEXT, Op.TypeMatrix, Op.TypeArray, Op.TypeStruct, Op.TypeTensorARM}
    | {Op.TypeCooperativeMatrixKHR, Op.TypeCooperativeMatrixNV, Op.TypePointer, Op.TypeUntypedPointerKHR}
)


@rule(Op.ConstantNull)
def check_null_constant_type(inst: InstructionView, context: RuleContext) -> None:
    type = inst.type
    non_nullable = [
        f"a {contained.storage_class} pointer" if contained.storage_class else contained.op
        for contained in type.contained_types
        if contained.op not in _NULLABLE_OPS or contained.storage_class == "PhysicalStorageBuffer"
    ]
    if type.op == Op.TypeTensorARM and len(type.operands) < 3:
        non_nullable.append("a tensor without a shape")
    if non_nullable:
        inst.result_type.require_condition(
            False, "support a null value", actual=f"{min(non_nullable)} has no null value"
        )


_KERNEL_OPERATIONS = frozenset(
    f"Op{name}"
    for names in (
        "ConvertFToS ConvertSToF ConvertFToU ConvertUToF ConvertPtrToU ConvertUToPtr",
        "GenericCastToPtr PtrCastToGeneric Bitcast FNegate FAdd FSub FMul FDiv FRem FMod",
        "AccessChain InBoundsAccessChain PtrAccessChain InBoundsPtrAccessChain",
    )
    for name in names.split()
)


@rule(Op.SpecConstantOp)
def check_spec_constant_op_capability(inst: InstructionView, context: RuleContext) -> None:
    opcode = inst.operands[0]
    description = f"{inst.name} in OpSpecConstantOp"
    if inst.name in _KERNEL_OPERATIONS:
        require_capability(opcode, context, description, "Kernel")
    elif inst.name == Op.QuantizeToF16:
        require_capability(opcode, context, description, "Shader")
    elif (
        inst.name == Op.UConvert and not context.has_extension("SPV_AMD_gpu_shader_int16") and context.version < (1, 4)
    ):
        require_capability(opcode, context, f"Before SPIR-V 1.4, {description}", "Kernel")


_MATRIX_TYPE_BY_LENGTH_OP = {
    Op.CooperativeMatrixLengthKHR: Op.TypeCooperativeMatrixKHR,
    Op.CooperativeMatrixLengthNV: Op.TypeCooperativeMatrixNV,
}


@rule(Op.SpecConstantOp)
def check_spec_constant_matrix_length(inst: InstructionView, context: RuleContext) -> None:
    if inst.name in _MATRIX_TYPE_BY_LENGTH_OP:
        check_signature(inst, UINT32, match_type_opcode(_MATRIX_TYPE_BY_LENGTH_OP[inst.name]))
