"""Numeric conversions."""

import math
from functools import partial

from ...grammar import Op
from ..ast.constructors import cast_signedness, make_constant
from ..ast.expressions import Expression
from ..ast.types import Scalar, WgslType
from ..query import QueryDatabase
from .arithmetic import ANY_SIGN, SIGNED, UNSIGNED
from .evaluation import is_representable, map_components, round_value
from .folding import convert_number
from .polyfills import call_polyfill
from .registry import OPERATORS, register_operator

_MIN_NORMAL_F16 = 2.0**-14
# The signedness of an integer operand, and of an integer result.
_CONVERSIONS = {
    Op.ConvertFToS: (ANY_SIGN, SIGNED),
    Op.ConvertFToU: (ANY_SIGN, UNSIGNED),
    Op.ConvertSToF: (SIGNED, ANY_SIGN),
    Op.ConvertUToF: (UNSIGNED, ANY_SIGN),
    **dict.fromkeys((Op.FConvert, Op.SConvert, Op.UConvert), (ANY_SIGN, ANY_SIGN)),
}


def _build_conversion(
    source: Scalar, target: Scalar, database: QueryDatabase, type: WgslType, operand: Expression
) -> Expression:
    target_type = type if target is ANY_SIGN else type.with_scalar(target)
    return cast_signedness(convert_number(database, cast_signedness(operand, source), target_type), type.scalar)


OPERATORS.update({op: partial(_build_conversion, *signs) for op, signs in _CONVERSIONS.items()})


@register_operator(Op.QuantizeToF16)
def _build_quantization(database: QueryDatabase, type: WgslType, operand: Expression) -> Expression:
    """Round to the nearest f16, with subnormals flushed to zero and an infinity on overflow."""
    if operand.value is not None:
        value = map_components(_quantize_scalar, operand.value)
        if is_representable(value):
            return make_constant(value, operand.type)
    return call_polyfill(database, "quantize_half", operand.type, operand)


def _quantize_scalar(value: float) -> float:
    if abs(value) < _MIN_NORMAL_F16:
        return math.copysign(0.0, value)
    try:
        return float(round_value(value, Scalar.F16))
    except OverflowError:
        return math.inf
