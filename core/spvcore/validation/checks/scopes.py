"""Operand checks for Scope <id> operands: execution scopes and memory scopes."""

from ...grammar import CORE, Op
from ...support.diagnostics import FixHint
from ...support.messages import format_list
from ..base_context import RuleAborted
from ..codes import OPERAND_KIND, OPERAND_VALUE
from ..constraints import INT32
from ..execution_models import fail_for_entry_point, require_execution_model
from ..views import OperandView

COMPUTE_STAGES = frozenset({"GLCompute", "TaskNV", "MeshNV", "TaskEXT", "MeshEXT"})
RAY_STAGES = frozenset({"RayGenerationKHR", "IntersectionKHR", "AnyHitKHR", "ClosestHitKHR", "MissKHR", "CallableKHR"})
_WORKGROUP_STAGES = COMPUTE_STAGES | {"TessellationControl"}
_VULKAN_MEMORY_SCOPES = ("Device", "Workgroup", "Subgroup", "Invocation", "QueueFamily", "ShaderCallKHR")


def check_enumerant_id(operand: OperandView) -> int | None:
    """Check a Scope <id> or Memory Semantics <id>, and return its value, or None if that is not constant."""
    context = operand.context
    operand.expect(INT32)
    value = operand.constant
    if (
        value is None
        and context.has_capability("Shader")
        and not (operand.is_constant and context.has_capability("CooperativeMatrixNV"))
    ):
        requirement = "be an OpConstant in a module with the capability Shader"
        operand.require_condition(False, requirement, OPERAND_KIND, actual=operand.describe_definition())
    return None if value is None else value & 0xFFFFFFFF


def check_scope(operand: OperandView) -> str | None:
    """Check a Scope <id>, and return its name, such as "Subgroup", or None if its value is not constant."""
    value = check_enumerant_id(operand)
    scopes = CORE.get_kind("Scope").by_value
    if value is None:
        return None
    operand.require_condition(value in scopes, f"be a scope, from 0 to {max(scopes)}", OPERAND_VALUE)
    return scopes[value].name


def check_execution_scope(operand: OperandView) -> None:
    name = check_scope(operand)
    inst = operand.inst
    env = operand.context.env
    if name is None:
        return
    if inst.op.startswith("OpGroupNonUniform"):
        allows_workgroup = inst.op == Op.GroupNonUniformRotateKHR and not env.is_vulkan
        allowed = ("Workgroup", "Subgroup") if allows_workgroup else ("Subgroup",)
        _require_scope(operand, name, allowed, vuid="StandaloneSpirv-None-04642")
    if not env.is_vulkan:
        return
    _require_scope(operand, name, ("Workgroup", "Subgroup"), " in Vulkan", "StandaloneSpirv-None-04636")
    if name == "Workgroup":
        vuid = "OpControlBarrier-04682" if inst.op == Op.ControlBarrier else "None-04637"
        require_execution_model(inst, _WORKGROUP_STAGES, "The Workgroup execution scope", f"StandaloneSpirv-{vuid}")


def check_memory_scope(operand: OperandView) -> None:
    name = check_scope(operand)
    context = operand.context
    if name == "QueueFamily":
        require_operand_capability(operand, name, "VulkanMemoryModel")
    elif name == "Device" and context.has_capability("VulkanMemoryModel"):
        require_operand_capability(operand, "Device in the Vulkan memory model", "VulkanMemoryModelDeviceScope")
    if name and context.env.is_vulkan:
        _check_vulkan_memory_scope(operand, name)


def _check_vulkan_memory_scope(operand: OperandView, name: str) -> None:
    inst, context = operand.inst, operand.context
    _require_scope(operand, name, _VULKAN_MEMORY_SCOPES, " in Vulkan", "StandaloneSpirv-None-04638")
    if name == "Subgroup" and context.env.api_version == (1, 0):
        vuid = "StandaloneSpirv-SubgroupVoteKHR-07951"
        require_operand_capability(operand, "Subgroup in Vulkan 1.0", "SubgroupBallotKHR", "SubgroupVoteKHR", vuid=vuid)
    elif name == "ShaderCallKHR":
        require_execution_model(inst, RAY_STAGES, "The ShaderCallKHR memory scope", "StandaloneSpirv-None-04640")
    elif name == "Workgroup":
        require_execution_model(inst, _WORKGROUP_STAGES, "The Workgroup memory scope", "StandaloneSpirv-None-07321")
        if context.memory_model == "GLSL450" and "TessellationControl" in inst.execution_models:
            entry = next(entry for entry in inst.entry_points if entry.model == "TessellationControl")
            message = f"The Workgroup memory scope requires the Vulkan memory model in {entry}"
            fail_for_entry_point(operand, inst, entry, message, "StandaloneSpirv-ExecutionModel-07320")


def require_operand_capability(
    operand: OperandView, description: str, *capabilities: str, vuid: str | None = None
) -> None:
    """Fail at `operand`, whose value `description` names, unless the module has one of `capabilities`."""
    if not operand.context.has_capability(*capabilities):
        message = (
            f"{operand.title}, {operand}, is {description}, which requires the capability {format_list(capabilities)}"
        )
        fix_hint = FixHint("capability", capabilities[0])
        operand.context.report(operand, OPERAND_VALUE, message, vuid=vuid, fix_hint=fix_hint, cause=capabilities)
        raise RuleAborted


def _require_scope(
    operand: OperandView, name: str, allowed: tuple[str, ...], qualifier: str = "", vuid: str | None = None
) -> None:
    if name not in allowed:
        scopes = CORE.get_kind("Scope").by_name
        expected = format_list(f"{scope} ({scopes[scope].value})" for scope in allowed)
        actual = f"{operand} is {name} ({operand.constant})"
        operand.require_condition(False, f"be {expected}{qualifier}", OPERAND_VALUE, actual=actual, vuid=vuid)
