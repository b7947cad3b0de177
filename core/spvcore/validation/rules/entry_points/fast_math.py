"""The execution mode FPFastMathDefault (SPV_KHR_float_controls2), and the modes and decorations that it replaces."""

from collections.abc import Iterator

from ....grammar import CORE, Op
from ...checks.execution_modes import get_mode_entry_points, report_mode_conflict
from ...codes import OPERAND_KIND, OPERAND_VALUE
from ...constraints import FLOAT, INT32
from ...execution_models import fail_for_entry_point
from ...registry import rule
from ...views import InstructionView, RuleContext

_MODE = "FPFastMathDefault"
_REPLACED_MODES = ("ContractionOff", "SignedZeroInfNanPreserve")


@rule(Op.ExecutionModeId)
def check_fast_math_default(inst: InstructionView, context: RuleContext) -> None:
    """Target Type must be a floating-point scalar, and Fast-Math Mode a constant with a valid FPFastMathMode mask."""
    if inst.operands[1].value != _MODE:
        return
    type, flags = inst.operands[2:]
    type.require_condition(type.is_type, "be a type", OPERAND_KIND)
    type.expect(FLOAT)
    flags.expect(INT32)
    value = flags.constant
    flags.require_condition(value is not None, "be a non-specialization constant", OPERAND_VALUE)
    bits = {flag.name: bit for bit, flag in CORE.get_kind("FPFastMathMode").by_value.items() if bit & (value or 0)}
    flags.require_condition(sum(bits.values()) == value, "contain only FPFastMathMode bits", OPERAND_VALUE)
    flags.require_condition("Fast" not in bits, "not include Fast", OPERAND_VALUE)
    can_transform = {"AllowContract", "AllowReassoc"} <= bits.keys()
    requirement = "include AllowContract and AllowReassoc together with AllowTransform"
    flags.require_condition(can_transform or "AllowTransform" not in bits, requirement, OPERAND_VALUE)
    for entry in get_mode_entry_points(inst):
        for replaced in filter(None, map(entry.modes.get, _REPLACED_MODES)):
            report_mode_conflict(inst, replaced, entry)


@rule(Op.Decorate)
def check_replaced_decorations(inst: InstructionView, context: RuleContext) -> None:
    """An entry point with FPFastMathDefault must not reach an instruction decorated NoContraction or Fast."""
    target, decoration, *flags = inst.operands
    is_fast = decoration.value == "FPFastMathMode" and "Fast" in flags[0].value
    if (is_fast or decoration.value == "NoContraction") and context.has_capability("FloatControls2"):
        for operation in _iter_function_level_users(target.definition):
            for entry in operation.entry_points:
                if _MODE in entry.modes:
                    name = "FPFastMathMode Fast" if is_fast else decoration
                    message = f"{target} cannot be decorated {name}, because {entry} has {_MODE}"
                    fail_for_entry_point(operation, operation, entry, message)


def _iter_function_level_users(operation: InstructionView) -> Iterator[InstructionView]:
    """Yield `operation` if it is in a function; otherwise, its transitive users that are in a function."""
    worklist = [operation]
    visited = {operation.raw}
    for inst in worklist:
        if inst.is_in_function:
            yield inst
        elif inst.has_result:
            users = [use.inst for use in inst.result.uses if use.inst.raw not in visited]
            visited.update(user.raw for user in users)
            worklist += users
