"""Rules for cooperative matrix types."""

from ....grammar import Op
from ....support.diagnostics import Code
from ...checks.cooperative import SCOPE
from ...checks.scopes import require_operand_capability
from ...codes import OPERAND_KIND, OPERAND_VALUE
from ...constraints import FLOAT, INT, check_constant, check_signature
from ...registry import rule
from ...views import InstructionView, OperandView, RuleContext

MATRIX_WORKGROUP_SIZE = Code(
    "matrix-workgroup-size",
    "A cooperative matrix type has Workgroup scope, but the workgroup size is not defined before it. The workgroup "
    "size determines how many components each invocation holds.",
)


_WORKGROUP, _SUBGROUP = 2, 3
_ENCODING_CAPABILITIES = {
    "BFloat16KHR": "BFloat16CooperativeMatrixKHR",
    "Float8E4M3EXT": "Float8CooperativeMatrixEXT",
    "Float8E5M2EXT": "Float8CooperativeMatrixEXT",
}


def _check_component_type(operand: OperandView) -> None:
    operand.require_condition(operand.is_type, "be a type", OPERAND_KIND)
    type = operand.expect(INT | FLOAT)
    if capability := _ENCODING_CAPABILITIES.get(type.encoding or ""):
        require_operand_capability(operand, f"a {type.encoding} float", capability)


@rule(Op.TypeCooperativeMatrixKHR, Op.TypeCooperativeMatrixNV)
def check_matrix_type_operands(inst: InstructionView, context: RuleContext) -> None:
    check_signature(inst, None, _check_component_type, *[(check_constant, INT)] * 4)


@rule(Op.TypeCooperativeMatrixKHR, Op.TypeCooperativeMatrixNV)
def check_matrix_scope(inst: InstructionView, context: RuleContext) -> None:
    """Scope must be Subgroup, or Workgroup with a workgroup size that is defined before the type."""
    scope = inst.operands[SCOPE]
    is_allowed = scope.constant in (None, _WORKGROUP, _SUBGROUP)
    scope.require_condition(
        is_allowed, "be Workgroup (2) or Subgroup (3)", OPERAND_VALUE, vuid="StandaloneSpirv-Scope-12243"
    )
    if scope.constant != _WORKGROUP:
        return
    for entry in context.entry_points:
        mode = entry.modes.get("LocalSizeId") or entry.modes.get("LocalSize")
        if not mode:
            message = f"A matrix with Workgroup scope requires LocalSize or LocalSizeId, but {entry} has neither"
            context.report(
                scope, MATRIX_WORKGROUP_SIZE, message, related=[(entry.inst, "the entry point is declared here")]
            )
            return
        for size in mode.operands[2:]:
            if size.is_id and not size.definition.is_before(inst):
                message = f"A matrix with Workgroup scope must be declared after {size}, an operand of LocalSizeId"
                context.report(
                    scope, MATRIX_WORKGROUP_SIZE, message, related=[(size.definition, f"{size} is defined here")]
                )
                return
