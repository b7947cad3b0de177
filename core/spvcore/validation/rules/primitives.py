"""Primitive instructions, which emit vertices and primitives from a geometry shader."""

from ...grammar import Op
from ..constraints import INT, check_constant, register_signature
from ..execution_models import require_execution_model
from ..registry import rule
from ..views import InstructionView, RuleContext

register_signature([Op.EmitStreamVertex, Op.EndStreamPrimitive], None, (INT, check_constant))


@rule(Op.EmitVertex, Op.EndPrimitive, Op.EmitStreamVertex, Op.EndStreamPrimitive)
def check_geometry_execution_model(inst: InstructionView, context: RuleContext) -> None:
    require_execution_model(inst, ["Geometry"])
