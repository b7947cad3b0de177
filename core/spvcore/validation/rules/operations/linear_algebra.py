"""Rules for products of floating-point vectors and matrices, and for OpTranspose."""

from ....grammar import Op
from ...checks.componentwise import match_element_count
from ...checks.operations import operation_rule, register_operation
from ...constraints import (
    FLOAT,
    MATRIX,
    RESULT,
    SAME_TYPE,
    TypeConstraint,
    match_component,
    match_component_type,
    match_floats,
)
from ...views import InstructionView, OperandView, RuleContext

_VECTOR = match_floats(count="vector")
_ANY_MATRIX = TypeConstraint("a matrix", lambda type: type.is_matrix or type.is_cooperative_matrix)
_SAME_COMPONENT_TYPE = match_component_type(RESULT)


def _check_is_result_column(operand: OperandView) -> None:
    operand.expect_type(operand.inst.type.element, "the column type of the Result Type")


def _check_column_type(operand: OperandView) -> None:
    result = operand.inst.type
    column = result.element if result.is_matrix else result
    operand.require_condition(operand.type.element == column, f"have columns of type {column} to produce {result}")


def _check_result_column_count(operand: OperandView) -> None:
    result = operand.inst.type
    reason = f"one for each {'column' if result.is_matrix else 'component'} of {result}"
    match_element_count(result.count, reason)(operand)
    operand.require_condition(
        operand.type.count == result.count, f"have the same size as {result} (both fixed or both specializable)"
    )


_RESULT_VECTOR = (_VECTOR, _SAME_COMPONENT_TYPE)
_RESULT_MATRIX = (MATRIX, _SAME_COMPONENT_TYPE)

register_operation(Op.VectorTimesScalar, _VECTOR, SAME_TYPE, match_component())
register_operation(Op.MatrixTimesScalar, _ANY_MATRIX, SAME_TYPE, match_component())
register_operation(Op.OuterProduct, MATRIX, _check_is_result_column, (*_RESULT_VECTOR, _check_result_column_count))
register_operation(Op.Dot, FLOAT, _RESULT_VECTOR, _RESULT_VECTOR)
register_operation(Op.VectorTimesMatrix, _VECTOR, _RESULT_VECTOR, (*_RESULT_MATRIX, _check_result_column_count))
register_operation(Op.MatrixTimesVector, _VECTOR, (MATRIX, _check_column_type), _RESULT_VECTOR)
register_operation(
    Op.MatrixTimesMatrix, MATRIX, (MATRIX, _check_column_type), (*_RESULT_MATRIX, _check_result_column_count)
)


@operation_rule("OpDot OpVectorTimesMatrix OpMatrixTimesVector OpMatrixTimesMatrix")
def check_inner_dimensions(inst: InstructionView, context: RuleContext) -> None:
    """The column count of the left operand must equal the row count of the right operand."""
    left, right = inst.arguments
    if not all(operand.type.is_vector or operand.type.is_matrix for operand in (left, right)):
        return
    expected, actual = left.type.count, (right.type.element if right.type.is_matrix else right.type).count
    if expected != actual:
        right_unit = "rows" if right.type.is_matrix else "components"
        left_unit = "column" if left.type.is_matrix else "component"
        right.require_condition(False, f"have {expected or 'as many'} {right_unit}, one for each {left_unit} of {left}")


@operation_rule(Op.Transpose)
def check_transpose(inst: InstructionView, context: RuleContext) -> None:
    result, matrix = inst.result_type.expect(MATRIX), inst.arguments[0]
    type = matrix.expect(MATRIX)
    _SAME_COMPONENT_TYPE(matrix)
    matrix.require_condition(
        (type.count, type.element.count) == (result.element.count, result.count),
        f"have {result.element.count} columns of {result.count} rows to produce {result}",
    )
