"""Derivative instructions: OpDPdx, OpDPdy, OpFwidth and their Fine and Coarse variants."""

from ..checks.derivatives import DERIVATIVE_OPS, check_derivative_execution_model
from ..constraints import SAME_TYPE, check_signature, match_floats
from ..registry import rule
from ..views import InstructionView, RuleContext


@rule(DERIVATIVE_OPS)
def check_derivative_types(inst: InstructionView, context: RuleContext) -> None:
    """Result Type must be a floating-point scalar or vector of a supported width, and P must have that type."""
    widths = (16, 32) if context.has_extension("SPV_AMD_gpu_shader_half_float") else (32,)
    check_signature(inst, match_floats(widths), SAME_TYPE)


rule(DERIVATIVE_OPS)(check_derivative_execution_model)
