"""Integer operations on overrides, written so that no value from the host can make pipeline creation fail.

They stay override expressions, which a workgroup size must be. SPIR-V leaves a shift by 32 or more, a division by zero
and a quotient that overflows undefined, so any result will do for those.
"""

from collections.abc import Callable
from functools import partial

from ..ast.constructors import cast_signedness, make_binary, make_call, make_concrete, make_constant, make_literal
from ..ast.expressions import Expression
from ..ast.types import Scalar


def _get_known_components(operand: Expression) -> tuple[int, ...] | None:
    return (operand.value,) if isinstance(operand.value, int) else operand.value


def _mask_shift_count(count: Expression) -> Expression:
    known = _get_known_components(count)
    return count if known and max(known) < 32 else make_binary("&", count.type, count, make_constant(31, count.type))


def _shift_right(base: Expression, count: Expression) -> Expression:
    return make_binary(">>", base.type, make_concrete(base), _mask_shift_count(count))


def _shift_left(base: Expression, count: Expression) -> Expression:
    """WGSL rejects shifting out a set bit, so those bits are cleared first."""
    bits, count = cast_signedness(base, Scalar.U32), _mask_shift_count(count)
    type, known = bits.type, _get_known_components(bits)
    if isinstance(count.value, int):
        factor = make_literal(base.type.scalar.wrap_integer(1 << count.value), base.type)
        return make_binary("*", base.type, base, factor)
    if not known or max(known) > 1:
        bits = make_binary("&", type, bits, make_binary(">>", type, make_constant(2**32 - 1, type), count))
    return cast_signedness(make_binary("<<", type, bits, count), base.type.scalar)


def _divide_integers(operator: str, dividend: Expression, divisor: Expression) -> Expression:
    type, known = divisor.type, _get_known_components(divisor)
    boolean, one = type.with_scalar(Scalar.BOOL), make_constant(1, type)

    def compare_with(operand: Expression, value: int) -> Expression:
        return make_binary("==", boolean, operand, make_constant(value, type))

    if known and min(known) > 0:
        return make_binary(operator, type, dividend, divisor)
    if type.scalar is Scalar.U32:
        return make_binary(operator, type, dividend, make_call("max", type, divisor, one))
    overflows = make_binary("&", boolean, compare_with(dividend, -(2**31)), compare_with(divisor, -1))
    is_undefined = make_binary("|", boolean, compare_with(divisor, 0), overflows)
    return make_binary(operator, type, dividend, make_call("select", type, make_concrete(divisor), one, is_undefined))


GUARDED_OPERATIONS: dict[str, Callable[..., Expression]] = {
    "<<": _shift_left,
    ">>": _shift_right,
    "/": partial(_divide_integers, "/"),
    "%": partial(_divide_integers, "%"),
}
