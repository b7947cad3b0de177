"""Rules for SPV_QCOM_cooperative_matrix_conversion, whose arrays hold one row or column of a cooperative matrix."""

from ....grammar import Op
from ....model import Type
from ...checks.componentwise import ACCUMULATOR, COLUMNS, MATRIX_B, ROWS, USE, get_dimensions
from ...checks.operations import operation_rule, register_operation
from ...constraints import INT32, UINT32, TypeConstraint, match_floats, match_ints, match_type_opcode
from ...views import InstructionView, OperandView, RuleContext

_FACTOR_BITS = 256
_FLOAT = match_floats((16, 32), 1)
_FACTOR_COMPONENT, _WIDE_COMPONENT = match_ints(8, 1) | _FLOAT, INT32 | _FLOAT
_ARRAY = TypeConstraint(
    "an array of 32-bit integers, or of 16-bit or 32-bit floats",
    lambda type: type.op == Op.TypeArray and _WIDE_COMPONENT.matches(type.element),
)


def _get_bit_count(array: Type) -> int | None:
    return array.count and array.count * array.element.width


def _check_same_bit_count(array: OperandView) -> None:
    expected, actual = _get_bit_count(array.inst.type), _get_bit_count(array.type)
    array.require_condition(
        None in (expected, actual) or expected == actual, f"have {expected} bits, like the Result Type"
    )


def _check_same_element_type(array: OperandView) -> None:
    element = array.inst.type.element
    array.require_condition(array.type.element == element, f"be an array of {element}, like the Result Type")


register_operation(Op.BitCastArrayQCOM, _ARRAY, (_ARRAY, _check_same_bit_count))
register_operation(Op.ExtractSubArrayQCOM, _ARRAY, (_ARRAY, _check_same_element_type), INT32)


@operation_rule("OpCompositeConstructCoopMatQCOM OpCompositeExtractCoopMatQCOM")
def check_matrix_array_conversion(inst: InstructionView, context: RuleContext) -> None:
    """The array must have the size of one row of the matrix, or of one column if its Use is MatrixB."""
    matrix, array = inst.result_type, inst.arguments[0]
    if inst.op == Op.CompositeExtractCoopMatQCOM:
        matrix, array = array, matrix
    matrix_type = matrix.expect(match_type_opcode(Op.TypeCooperativeMatrixKHR))
    array_type = array.expect(match_type_opcode(Op.TypeArray))
    component, element, dimensions = matrix_type.element, array_type.element, get_dimensions(matrix_type)
    is_packed = UINT32.matches(element)
    array.require_condition(
        is_packed or element == component, f"be an array of {component} or of 32-bit unsigned integers"
    )
    if USE not in dimensions:
        return
    allowed = _WIDE_COMPONENT if dimensions[USE] == ACCUMULATOR else _FACTOR_COMPONENT
    matrix.require_condition(allowed.matches(component), f"have a component type that is {allowed.description}")
    dimension = ROWS if dimensions[USE] == MATRIX_B else COLUMNS
    if dimension not in dimensions:
        return
    bits = dimensions[dimension] * component.width
    if dimensions[USE] != ACCUMULATOR:
        matrix.require_condition(bits == _FACTOR_BITS, f"have {_FACTOR_BITS // component.width} as its {dimension}")
    array.require_condition(
        _get_bit_count(array_type) in (None, bits), f"have {bits // element.width} elements to match {matrix_type}"
    )
