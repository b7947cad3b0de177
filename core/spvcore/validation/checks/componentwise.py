"""Operand checks for component-wise operations on scalars, vectors and cooperative matrices."""

from ...grammar import Op
from ...model import COOPERATIVE_MATRIX_OPS, IdInfo, Type
from ...support.messages import pluralize
from ..constraints import FLOATS, INTS, RESULT, UINTS, OperandCheck, TypeConstraint, match_count
from ..formatting import format_type
from ..views import OperandView

SCOPE = "scope"
ROWS = "number of rows"
COLUMNS = "number of columns"
USE = "use"
_DIMENSIONS = (SCOPE, ROWS, COLUMNS, USE)
"""The parameters of a cooperative matrix type after its Component Type, as messages name them."""

# Values of Cooperative Matrix Use.
MATRIX_B = 1
ACCUMULATOR = 2
_SIZED_BY_IDS = COOPERATIVE_MATRIX_OPS | {Op.TypeVectorIdEXT}

_check_compatible_count = match_count(RESULT)


def allow_cooperative_matrix(constraint: TypeConstraint, *ops: str) -> TypeConstraint:
    """Extend `constraint` to cooperative matrices of a matching component type; only to `ops`, if given.

    The description is unchanged, as few modules use cooperative matrices.
    """
    matrix_ops = ops or COOPERATIVE_MATRIX_OPS
    return TypeConstraint(
        constraint.description, lambda type: constraint.matches(type.element if type.op in matrix_ops else type)
    )


FLOAT_COMPONENTS = allow_cooperative_matrix(FLOATS)
INT_COMPONENTS = allow_cooperative_matrix(INTS)
UINT_COMPONENTS = allow_cooperative_matrix(UINTS)


def get_dimensions(matrix: Type) -> dict[str, int]:
    """Return the parameters of the cooperative matrix type `matrix`, except specialization constants."""
    return {
        name: info.value
        for name, info in zip(_DIMENSIONS, matrix.operands[1:], strict=False)
        if isinstance(info, IdInfo) and info.op in (Op.Constant, Op.ConstantNull) and info.value is not None
    }


def expect_dimensions(operand: OperandView, expected: dict[str, int]) -> None:
    result = operand.inst.type
    for name, actual in get_dimensions(operand.type).items():
        if expected.get(name, actual) != actual:
            operand.require_condition(False, f"have the same {name} as the Result Type, {format_type(result)}")


def check_same_dimensions(operand: OperandView) -> None:
    """Require the Result Type's kind of type, and its value for each dimension that is constant in both types."""
    result, type = operand.inst.type, operand.type
    if result.op in _SIZED_BY_IDS or type.op in _SIZED_BY_IDS:
        operand.require_condition(
            type.op == result.op, f"be the same kind of type as the Result Type, {format_type(result)}"
        )
    if result.is_cooperative_matrix:
        expect_dimensions(operand, get_dimensions(result))
    else:
        _check_compatible_count(operand)


def check_same_component_count(operand: OperandView) -> None:
    """Require the Result Type's component count. A specialization constant matches only another one."""
    result = operand.inst.type
    if operand.type.count != result.count:
        operand.require_condition(
            False, f"have the same number of components as the Result Type, {format_type(result)}"
        )


def match_element_count(expected: int | None, reason: str) -> OperandCheck:
    """Require `expected` vector components or matrix columns. A specialization constant (None) matches any count."""

    def check_operand(operand: OperandView) -> None:
        type = operand.subject_type
        if expected is not None and type.count not in (None, expected):
            noun = "column" if type.is_matrix else "component"
            operand.require_condition(False, f"have {pluralize(expected, noun)}, {reason}")

    return check_operand
