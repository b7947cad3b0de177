"""Applies the rules of an operation to the OpSpecConstantOp that names it."""

from ....grammar import Op
from ...checks.operations import OPERATION_RULES
from ...registry import rule
from ...views import InstructionView, RuleContext


@rule(Op.SpecConstantOp)
def check_spec_constant_operation(inst: InstructionView, context: RuleContext) -> None:
    for check in OPERATION_RULES.get(inst.name, ()):
        with context.isolate_failure():
            check(inst, context)
