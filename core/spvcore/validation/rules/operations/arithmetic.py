"""Rules for componentwise arithmetic."""

from ....grammar import Op
from ...checks.componentwise import (
    FLOAT_COMPONENTS,
    INT_COMPONENTS,
    UINT_COMPONENTS,
    allow_cooperative_matrix,
    check_same_component_count,
    check_same_dimensions,
)
from ...checks.operations import register_operation
from ...constraints import FLOATS, INTS, RESULT, SAME_TYPE, UINTS, TypeConstraint, match_width
from ...views import OperandView


def _check_matches_result(operand: OperandView) -> None:
    """Require the Result Type, or a type of equal dimensions if the dimensions are ids."""
    result = operand.inst.type
    if result.op == Op.TypeVectorIdEXT:
        check_same_dimensions(operand)
    elif result.op == Op.TypeCooperativeMatrixKHR:
        check_same_dimensions(operand)
        operand.expect(FLOAT_COMPONENTS if result.scalar.is_float else UINT_COMPONENTS)
    else:
        SAME_TYPE(operand)


def _check_int_dimensions(operand: OperandView) -> None:
    """Unlike a float vector, an integer OpTypeVector can be computed from an OpTypeVectorIdEXT."""
    result = operand.inst.type
    if result.op == Op.TypeVectorIdEXT or result.is_cooperative_matrix or operand.type.is_cooperative_matrix:
        check_same_dimensions(operand)
    check_same_component_count(operand)


_INT_OPERAND = (INT_COMPONENTS, _check_int_dimensions, match_width(RESULT))
_REMAINDER_OPERAND = (INTS, check_same_component_count, match_width(RESULT))

register_operation("OpFNegate OpFAdd OpFSub OpFDiv", FLOAT_COMPONENTS, _check_matches_result, _check_matches_result)
register_operation(
    "OpFMul",
    allow_cooperative_matrix(FLOATS, Op.TypeCooperativeMatrixKHR),
    _check_matches_result,
    _check_matches_result,
)
register_operation("OpFRem OpFMod", FLOATS, SAME_TYPE, SAME_TYPE)
register_operation("OpFmaKHR", FLOAT_COMPONENTS, _check_matches_result, _check_matches_result, _check_matches_result)
register_operation("OpSNegate OpIAdd OpISub OpSDiv", INT_COMPONENTS, _INT_OPERAND, _INT_OPERAND)
register_operation("OpIMul", allow_cooperative_matrix(INTS, Op.TypeCooperativeMatrixKHR), _INT_OPERAND, _INT_OPERAND)
register_operation("OpSRem OpSMod", INTS, _REMAINDER_OPERAND, _REMAINDER_OPERAND)
register_operation("OpUDiv", UINT_COMPONENTS, _check_matches_result, _check_matches_result)
register_operation("OpUMod", UINTS, SAME_TYPE, SAME_TYPE)


def _match_pair_struct(member: TypeConstraint) -> TypeConstraint:
    return TypeConstraint(
        f"a struct whose two members have the same type ({member.description})",
        lambda type: (
            type.is_struct and type.count == 2 and len(set(type.members)) == 1 and member.matches(type.members[0])
        ),
    )


def _check_result_member_type(operand: OperandView) -> None:
    operand.expect_type(operand.inst.type.members[0], "the type of each member of the Result Type")


register_operation(
    "OpIAddCarry OpISubBorrow OpUMulExtended",
    _match_pair_struct(UINTS),
    _check_result_member_type,
    _check_result_member_type,
)
register_operation("OpSMulExtended", _match_pair_struct(INTS), _check_result_member_type, _check_result_member_type)
