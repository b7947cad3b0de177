"""The operands of branches, merge instructions, returns and lifetime markers."""

from ....grammar import Op
from ....model.sections import BRANCH_OPS, MERGE_OPS
from ....support.diagnostics import Code
from ...checks.foreign_labels import get_label_operands
from ...checks.requirements import require_capability
from ...codes import OPERAND_KIND, OPERAND_TYPE, OPERAND_VALUE
from ...constraints import BOOL, INT, POINTER, register_signature
from ...formatting import format_type
from ...registry import rule
from ...specification import report_violation
from ...views import InstructionView, OperandView, RuleContext

RETURN_TYPE = Code(
    "return-type",
    "OpReturn is used in a function that returns a value, or OpReturnValue in one that returns void. Callers rely "
    "on the return type to know whether the call has a result.",
)

_UNROLL_CONTROLS = ("Unroll", "PeelCount", "PartialCount")

register_signature([Op.BranchConditional], None, BOOL)
register_signature([Op.Switch], None, INT)


@rule(BRANCH_OPS, MERGE_OPS)
def check_target_labels(inst: InstructionView, context: RuleContext) -> None:
    for target in get_label_operands(inst):
        with context.isolate_failure():
            target.require_condition(target.info.op == Op.Label, "be a label", OPERAND_KIND)


@rule(Op.BranchConditional)
def check_branch_weight_count(inst: InstructionView, _: RuleContext) -> None:
    if weights := inst.operands[3:]:
        weights[-1].require_condition(
            len(weights) == 2, "be exactly two literals", OPERAND_VALUE, actual=f"the instruction has {len(weights)}"
        )


@rule(Op.Switch)
def check_switch_literals_are_unique(inst: InstructionView, context: RuleContext) -> None:
    first_by_value: dict[tuple[int, ...], OperandView] = {}
    for literal in inst.operands[2::2]:
        first = first_by_value.setdefault(literal.encoded, literal)
        if first is not literal:
            message = f"OpSwitch already has a case for the literal {literal}"
            report_violation(context, literal, message, "SPIR-V, OpSwitch", related=[(first, "first used here")])


@rule(Op.LoopMerge)
def check_loop_controls(inst: InstructionView, _: RuleContext) -> None:
    """DontUnroll excludes the unrolling controls, and IterationMultiple must be positive."""
    control = inst.operands[2]
    for other in _UNROLL_CONTROLS:
        control.require_condition(
            not {other, "DontUnroll"} <= control.value, f"not include both {other} and DontUnroll", OPERAND_VALUE
        )
    for multiple in inst.get_parameters("IterationMultiple"):
        multiple.require_condition(multiple.value, "be at least 1", OPERAND_VALUE)


@rule(Op.Return)
def check_void_return(inst: InstructionView, _: RuleContext) -> None:
    function = inst.function
    if not (return_type := function.result.type).is_void:
        message = f"{function.result} returns {format_type(return_type)}, so it must use OpReturnValue"
        inst.fail(RETURN_TYPE, message, related=[(function.result_type, "the return type is declared here")])


@rule(Op.ReturnValue)
def check_return_value_type(inst: InstructionView, _: RuleContext) -> None:
    value = inst.operands[0]
    function = inst.function
    return_type = function.result.type
    related = [(function.result_type, "the return type is declared here")]
    if return_type.is_void:
        inst.fail(RETURN_TYPE, f"{function.result} returns void, so it must use OpReturn", related=related)
    requirement = f"be {format_type(return_type)}, the return type of {function.result}"
    value.require_condition(value.type == return_type, requirement, OPERAND_TYPE, related=related)


@rule(Op.LifetimeStart, Op.LifetimeStop)
def check_lifetime_operands(inst: InstructionView, context: RuleContext) -> None:
    """Pointer must have the storage class Function, and a nonzero Size requires the capability Addresses."""
    pointer, size = inst.operands
    pointer.require_condition(pointer.expect(POINTER).storage_class == "Function", "have the storage class Function")
    if size.value:
        require_capability(size, context, f"A Size other than 0 in {inst.op}", "Addresses")
