"""Runs an action that needs several definite lvalues at once, such as a texture and a sampler from two arrays."""

from collections.abc import Callable, Sequence

from ..ast.constructors import cast_signedness, make_binary, make_call, make_i32
from ..ast.expressions import Expression
from ..ast.types import BOOL, Scalar, WgslType
from ..builder import FunctionBuilder
from ..errors import TranslationError
from .lvalues import DynamicLValue, LValue, UnsupportedLValue

type Action = Callable[[Sequence[LValue]], Expression | None]


def count_options(lvalue: LValue) -> int:
    """Count the definite lvalues that `lvalue` may be."""
    if isinstance(lvalue, UnsupportedLValue):
        raise TranslationError(*lvalue.reason)
    return sum(map(count_options, lvalue.options)) if isinstance(lvalue, DynamicLValue) else 1


def _find_dynamic(lvalues: Sequence[LValue]) -> tuple[int, DynamicLValue] | None:
    return next(((index, lvalue) for index, lvalue in enumerate(lvalues) if isinstance(lvalue, DynamicLValue)), None)


def dispatch_by_switch(
    builder: FunctionBuilder, lvalues: Sequence[LValue], type: WgslType, action: Action
) -> Expression | None:
    """Run `action` on the selected option of each of `lvalues`, and return its result, which is a `type`."""
    if not (found := _find_dynamic(lvalues)):
        return action(lvalues)
    position, dynamic = found
    before, after = lvalues[:position], lvalues[position + 1 :]
    return dynamic.dispatch_action(
        builder, type, lambda option: dispatch_by_switch(builder, [*before, option, *after], type, action)
    )


def dispatch_by_select(
    builder: FunctionBuilder, lvalues: Sequence[LValue], type: WgslType, action: Action
) -> Expression | None:
    """Like `dispatch_by_switch`, but with no branch: run `action` on every option, and keep one result."""
    if not (found := _find_dynamic(lvalues)):
        return action(lvalues)
    position, dynamic = found
    index = builder.spill_to_let(cast_signedness(dynamic.index, Scalar.I32), "index")
    result = builder.create_variable("chosen", type)
    for number, option in enumerate(dynamic.options):
        value = dispatch_by_select(builder, [*lvalues[:position], option, *lvalues[position + 1 :]], type, action)
        assert value
        is_selected = make_binary("==", BOOL, index, make_i32(number))
        builder.emit_assignment(result, make_call("select", type, result, value, is_selected) if number else value)
    return result
