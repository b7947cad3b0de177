"""The rule that GLSL.std.450 and OpenCL.std are defined only for IEEE 754 floats."""

from ...checks.extended_sets import GLSL, OPENCL
from ...checks.operands import expect_ieee
from ...registry import rule
from ...views import InstructionView, RuleContext


@rule(extended=GLSL)
@rule(extended=OPENCL)
def check_ieee_operands(inst: InstructionView, context: RuleContext) -> None:
    operands = (inst.result_type, *inst.arguments)
    expect_ieee(*(operand for operand in operands if operand.is_id and not operand.subject_type.is_matrix))
