"""The registry of operation rules.

An *operation* is an opcode that can appear as an instruction or inside OpSpecConstantOp. Its rules read
`InstructionView.arguments`, so that one rule serves both forms.
"""

from collections import defaultdict
from collections.abc import Callable

from ...grammar import Op
from ..constraints import (
    OperandCheck,
    OperandChecks,
    TypeConstraint,
    apply_checks,
    check_signature,
)
from ..registry import Rule, rule
from ..views import InstructionView, OperandView, RuleContext

OPERATION_RULES: defaultdict[str, list[Rule]] = defaultdict(list)
ORDER_RELATIONS = ("GreaterThan", "GreaterThanEqual", "LessThan", "LessThanEqual")
FLOAT_COMPARISONS = " ".join(
    [f"OpF{nans}{test}" for nans in ("Ord", "Unord") for test in ("Equal", "NotEqual", *ORDER_RELATIONS)]
    + [Op.LessOrGreater, Op.Ordered, Op.Unordered]
)
FLOAT_TESTS = "OpIsNan OpIsInf OpIsFinite OpIsNormal OpSignBitSet"


def operation_rule(ops: str) -> Callable[[Rule], Rule]:
    """Register a rule for the space-separated opcodes `ops`, as instructions and inside OpSpecConstantOp."""

    def register(function: Rule) -> Rule:
        for op in ops.split():
            OPERATION_RULES[op].append(function)
        return rule(ops.split())(function)

    return register


def register_operation(ops: str, result: OperandChecks | None, *arguments: OperandChecks) -> None:
    """Like `register_signature`, but the checks also apply inside OpSpecConstantOp."""

    @operation_rule(ops)
    def check_operation_signature(inst: InstructionView, context: RuleContext) -> None:
        check_signature(inst, result, *arguments)


def check_if_first_matches(constraint: TypeConstraint, checks: OperandChecks) -> OperandCheck:
    """Return a check that applies `checks` only if argument 0 matches `constraint`, to avoid a cascading error."""

    def check_operand(operand: OperandView) -> None:
        if constraint.matches(operand.inst.arguments[0].type):
            apply_checks(checks, operand)

    return check_operand
