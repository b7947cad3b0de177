"""Ray tracing pipeline instructions (SPV_KHR_ray_tracing)."""

from ....grammar import Op
from ...checks.operands import check_by_title
from ...checks.ray_operands import RAY_OPERANDS
from ...checks.ray_stages import TRACE_RAY_MODELS
from ...constraints import BOOL, register_signature
from ...execution_models import require_execution_model
from ...registry import rule
from ...views import InstructionView, RuleContext

_EXECUTION_MODELS = {
    Op.TraceRayKHR: TRACE_RAY_MODELS,
    Op.ExecuteCallableKHR: (*TRACE_RAY_MODELS, "CallableKHR"),
    Op.ReportIntersectionKHR: ("IntersectionKHR",),
    Op.IgnoreIntersectionKHR: ("AnyHitKHR",),
    Op.TerminateRayKHR: ("AnyHitKHR",),
}

register_signature([Op.ReportIntersectionKHR], BOOL)


@rule(_EXECUTION_MODELS)
def check_ray_operands_and_execution_model(inst: InstructionView, _: RuleContext) -> None:
    check_by_title(inst, RAY_OPERANDS)
    require_execution_model(inst, _EXECUTION_MODELS[inst.op])
