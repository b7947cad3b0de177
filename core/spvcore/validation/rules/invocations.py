"""Instructions that terminate, demote or interlock an invocation, or read its clock."""

from ...grammar import Op
from ...model import ARRAY_OPS, VECTOR_OPS
from ...support.messages import format_list
from ..checks.execution_modes import INTERLOCK_MODES
from ..checks.logical_match import iter_type_differences
from ..checks.scopes import check_scope
from ..codes import OPERAND_KIND, OPERAND_VALUE
from ..constraints import BOOL, match_ints, register_signature
from ..execution_models import fail_for_entry_point, require_execution_model
from ..formatting import format_type
from ..registry import rule
from ..views import InstructionView, RuleContext

_INTERLOCK_OPS = (Op.BeginInvocationInterlockEXT, Op.EndInvocationInterlockEXT)
_CONCRETE_TYPE_OPS = VECTOR_OPS | ARRAY_OPS | {Op.TypeInt, Op.TypeFloat, Op.TypeMatrix, Op.TypeStruct}

_CLOCK_SCOPES_BY_API = {"vulkan": ("Subgroup", "Device"), "opencl": ("Subgroup", "Workgroup", "Device")}

register_signature([Op.IsHelperInvocationEXT], BOOL)
register_signature([Op.ReadClockKHR], match_ints(64, 1, signed=False) | match_ints(32, 2, signed=False))


@rule(Op.Kill, Op.TerminateInvocation, Op.DemoteToHelperInvocation, Op.IsHelperInvocationEXT, _INTERLOCK_OPS)
def check_fragment_execution_model(inst: InstructionView, _: RuleContext) -> None:
    require_execution_model(inst, ["Fragment"])


@rule(_INTERLOCK_OPS)
def check_interlock_execution_mode(inst: InstructionView, _: RuleContext) -> None:
    for entry in inst.entry_points:
        if entry.model == "Fragment" and entry.modes.keys().isdisjoint(INTERLOCK_MODES):
            message = f"An invocation interlock requires a mode such as {INTERLOCK_MODES[0]}, but {entry} has none"
            fail_for_entry_point(inst, inst, entry, message)


@rule(Op.ReadClockKHR)
def check_clock_scope(inst: InstructionView, context: RuleContext) -> None:
    """Scope must be one for which the environment has a clock."""
    operand = inst.operands[0]
    scope = check_scope(operand)
    allowed = _CLOCK_SCOPES_BY_API.get(context.env.api)
    if scope and allowed:
        operand.require_condition(
            scope in allowed,
            f"be {format_list(allowed)}",
            OPERAND_VALUE,
            actual=f"{operand} is {scope}",
            vuid="StandaloneSpirv-OpReadClockKHR-04652",
        )


@rule(Op.AbortKHR)
def check_abort_message(inst: InstructionView, context: RuleContext) -> None:
    """Message Type must be a concrete type, and the type of Message must logically match it."""
    message_type, message = inst.operands
    message_type.require_condition(message_type.is_type, "be a type", OPERAND_KIND)
    for nested_type in sorted(message_type.declared_type.contained_types, key=str):
        is_concrete = nested_type.op in _CONCRETE_TYPE_OPS or nested_type.storage_class == "PhysicalStorageBuffer"
        message_type.require_condition(
            is_concrete,
            "contain only numeric types and physical pointers",
            actual=f"{message_type} contains an {nested_type.op}",
        )
    matches = all(
        is_logical_match
        for _, _, is_logical_match in iter_type_differences(message.type, message_type.declared_type, context)
    )
    message.require_condition(matches, f"logically match {format_type(message_type.declared_type)}, the Message Type")
