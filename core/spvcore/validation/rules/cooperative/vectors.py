"""Rules for SPV_NV_cooperative_vector."""

from ....grammar import Op
from ...checks.cooperative import SHARED_MEMORY
from ...checks.operands import check_by_title
from ...codes import OPERAND_KIND, OPERAND_VALUE
from ...constraints import (
    BOOL,
    FLOAT,
    FLOATS,
    INT,
    INT32,
    INTS,
    OperandChecks,
    TypeConstraint,
    check_constant,
    match_component_type,
    match_floats,
    match_ints,
    match_type_opcode,
)
from ...formatting import format_type
from ...registry import rule
from ...views import InstructionView, OperandView, RuleContext

_VECTOR = match_type_opcode(Op.TypeVectorIdEXT)
_ARRAY_POINTER = TypeConstraint(
    "a pointer to an array of integer or floating-point scalars or vectors",
    lambda type: (
        type.op == Op.TypeUntypedPointerKHR or (type.pointee.is_array and (INTS | FLOATS).matches(type.pointee.element))
    ),
)
_ACCUMULATOR_TYPE = match_ints(32) | match_floats((16, 32))
_PACKED_INTERPRETATIONS = (1000491000, 1000491001)
"""SignedInt8PackedNV and UnsignedInt8PackedNV, which hold four values in each component."""

_OPERANDS: dict[str, OperandChecks] = {
    **dict.fromkeys(["Pointer", "Matrix", "Bias"], (SHARED_MEMORY, _ARRAY_POINTER)),
    **dict.fromkeys(["Offset", "MatrixOffset", "BiasOffset"], match_ints((32, 64), 1)),
    **dict.fromkeys(["InputInterpretation", "MatrixInterpretation", "BiasInterpretation"], (INT32, check_constant)),
    **dict.fromkeys(["M", "K", "MemoryLayout"], (INT32, check_constant)),
    **dict.fromkeys(["Object", "A", "B", "V"], _VECTOR),
    "Transpose": (BOOL, check_constant),
}
_OUTER_PRODUCT_OPERANDS = _OPERANDS | dict.fromkeys(["MemoryLayout", "MatrixInterpretation", "MatrixStride"], INT32)


@rule(Op.TypeVectorIdEXT)
def check_vector_id_type(inst: InstructionView, context: RuleContext) -> None:
    component, count = inst.operands
    with context.isolate_failure():
        component.require_condition(component.is_type, "be a type", OPERAND_KIND)
        component.expect(INT | FLOAT | BOOL if context.has_capability("LongVectorEXT") else INT | FLOAT)
    check_constant(count)
    count.expect(INT32)
    count.require_condition(count.constant != 0, "be at least 1", OPERAND_VALUE)


@rule(Op.CooperativeVectorLoadNV, Op.CooperativeVectorStoreNV, Op.CooperativeVectorReduceSumAccumulateNV)
@rule(Op.CooperativeVectorMatrixMulNV, Op.CooperativeVectorMatrixMulAddNV, Op.CooperativeVectorOuterProductAccumulateNV)
def check_vector_operand_types(inst: InstructionView, context: RuleContext) -> None:
    check_by_title(inst, _OUTER_PRODUCT_OPERANDS if "OuterProduct" in inst.op else _OPERANDS)
    if inst.has_result_type:
        inst.result_type.expect(_VECTOR)


@rule(Op.CooperativeVectorOuterProductAccumulateNV)
def check_outer_product_component_type(inst: InstructionView, context: RuleContext) -> None:
    a, b = inst.operands[2:4]
    if _VECTOR.matches(a.type):
        match_component_type(2)(b)


@rule(Op.CooperativeVectorMatrixMulNV, Op.CooperativeVectorMatrixMulAddNV)
def check_matrix_vector_product(inst: InstructionView, context: RuleContext) -> None:
    """The result must have M components, and an unpacked Input must have K components."""
    vector, interpretation = inst.operands[:2]
    inst.result_type.expect(_ACCUMULATOR_TYPE)
    _expect_length(inst.result_type, inst.get_operand("M"))
    has_length = _VECTOR.matches(vector.type) or vector.type.is_array
    if has_length and interpretation.constant not in (None, *_PACKED_INTERPRETATIONS):
        _expect_length(vector, inst.get_operand("K"))


def _expect_length(vector: OperandView, size: OperandView | None) -> None:
    type = vector.subject_type
    if size and None not in (size.constant, type.count):
        requirement = f"have {size.spec.title} ({size.constant}) components"
        vector.require_condition(
            type.count == size.constant, requirement, actual=f"{format_type(type)} has {type.count}"
        )
