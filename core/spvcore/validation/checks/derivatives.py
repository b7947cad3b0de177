"""The execution models and modes that explicit and implicit derivatives require."""

from ...grammar import Op
from ...support.messages import format_list
from ..execution_models import fail_for_entry_point, require_execution_model
from ..specification import report_as_warnings
from ..views import InstructionView, RuleContext

DERIVATIVE_OPS = [op + precision for op in (Op.DPdx, Op.DPdy, Op.Fwidth) for precision in ("", "Fine", "Coarse")]
_DERIVATIVE_GROUP_MODELS = ("GLCompute", "MeshEXT", "TaskEXT")
_DERIVATIVE_GROUP_MODES = ("DerivativeGroupQuadsKHR", "DerivativeGroupLinearKHR")
_EXTENSION = "SPV_KHR_compute_shader_derivatives"


def check_derivative_execution_model(inst: InstructionView, context: RuleContext) -> None:
    """Derivatives require Fragment, or a compute, task or mesh entry point with a derivative group mode."""
    require_execution_model(inst, ("Fragment", *_DERIVATIVE_GROUP_MODELS))
    if inst.execution_models.isdisjoint(_DERIVATIVE_GROUP_MODELS):
        return
    for entry in inst.entry_points:
        if entry.model in _DERIVATIVE_GROUP_MODELS and entry.modes.keys().isdisjoint(_DERIVATIVE_GROUP_MODES):
            modes = format_list(_DERIVATIVE_GROUP_MODES)
            message = f"{inst.name} computes derivatives, so {entry} requires the execution mode {modes}"
            # For explicit derivatives, spirv-val requires the mode only if the extension is declared.
            is_error = inst.op not in DERIVATIVE_OPS or context.has_extension(_EXTENSION)
            with report_as_warnings(context, f"{_EXTENSION}, Derivative Instructions", unless=is_error):
                fail_for_entry_point(inst, inst, entry, message)
            return
