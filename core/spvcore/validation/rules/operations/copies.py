"""Rules for OpCopyObject, OpCopyLogical, OpUndef and OpPoisonKHR."""

from ....grammar import Op
from ...checks.logical_match import iter_type_differences
from ...checks.operations import operation_rule, register_operation
from ...constraints import SAME_TYPE, TypeConstraint
from ...formatting import format_type
from ...views import InstructionView, RuleContext

_NOT_VOID = TypeConstraint("a non-void type", lambda type: not type.is_void)

register_operation(Op.CopyObject, _NOT_VOID, SAME_TYPE)
register_operation("OpUndef OpPoisonKHR", _NOT_VOID)


@operation_rule(Op.CopyLogical)
def check_copy_logical(inst: InstructionView, context: RuleContext) -> None:
    """Operand must have a type that differs from the Result Type, but logically matches it."""
    source, result = inst.arguments[0], inst.type
    source.require_condition(source.type != result, "differ in type from the Result Type", advice="use OpCopyObject")
    for actual, expected, is_match in iter_type_differences(source.type, result, context):
        if not is_match:
            detail = None if expected == result else f"it has {format_type(actual)} in place of {format_type(expected)}"
            source.require_condition(False, f"logically match the Result Type, {format_type(result)}", actual=detail)
