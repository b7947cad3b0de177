"""Rules for numeric conversions."""

from ....grammar import Op
from ...checks.componentwise import (
    ACCUMULATOR,
    FLOAT_COMPONENTS,
    INT_COMPONENTS,
    UINT_COMPONENTS,
    USE,
    check_same_component_count,
    check_same_dimensions,
    expect_dimensions,
    get_dimensions,
)
from ...checks.operations import register_operation
from ...constraints import INTS, SAME_TYPE, match_floats
from ...views import OperandView


def _check_conversion_dimensions(value: OperandView) -> None:
    result = value.inst.type
    may_change_use = result.is_cooperative_matrix and value.context.has_capability("CooperativeMatrixConversionsNV")
    if may_change_use and value.type.op == result.op and get_dimensions(value.type).get(USE) == ACCUMULATOR:
        expect_dimensions(value, get_dimensions(result) | {USE: ACCUMULATOR})
    else:
        check_same_dimensions(value)


def _check_format_differs(value: OperandView) -> None:
    result, source = value.inst.type.scalar, value.type.scalar
    if (result.width, result.encoding) == (source.width, source.encoding):
        description = "width or encoding" if result.is_float else "width"
        value.require_condition(False, f"differ in {description} from the Result Type, {value.inst.type}")


_FROM_FLOATS, _FROM_INTS = (
    (FLOAT_COMPONENTS, _check_conversion_dimensions),
    (INT_COMPONENTS, _check_conversion_dimensions),
)

register_operation(Op.ConvertFToU, UINT_COMPONENTS, _FROM_FLOATS)
register_operation(Op.ConvertFToS, INT_COMPONENTS, _FROM_FLOATS)
register_operation("OpConvertSToF OpConvertUToF", FLOAT_COMPONENTS, _FROM_INTS)
register_operation(Op.UConvert, UINT_COMPONENTS, (*_FROM_INTS, _check_format_differs))
register_operation(Op.SConvert, INT_COMPONENTS, (*_FROM_INTS, _check_format_differs))
register_operation(Op.FConvert, FLOAT_COMPONENTS, (*_FROM_FLOATS, _check_format_differs))
register_operation("OpSatConvertSToU OpSatConvertUToS", INTS, (INTS, check_same_component_count))
register_operation(Op.QuantizeToF16, match_floats(32), SAME_TYPE)
