"""Task and mesh shaders (SPV_EXT_mesh_shader)."""

from ...grammar import Op
from ...support.diagnostics import Code
from ..checks.operands import match_result_of, match_storage_class
from ..codes import OPERAND_VALUE
from ..constraints import UINT32, check_signature
from ..execution_models import fail_for_entry_point, require_execution_model
from ..formatting import format_type
from ..registry import rule
from ..specification import report_as_warnings
from ..views import EntryPointView, InstructionView, OperandView, RuleContext

MESH_INTERFACE = Code(
    "mesh-interface",
    "PerPrimitiveEXT decorates something other than a mesh output or fragment input, or a mesh output is not an "
    "array. A mesh shader writes one array element for each vertex or primitive.",
)

_PER_PRIMITIVE_STORAGE = {"Fragment": "Input", "MeshEXT": "Output"}


@rule(Op.EmitMeshTasksEXT)
def check_emit_mesh_tasks(inst: InstructionView, _: RuleContext) -> None:
    payload_checks = match_result_of(Op.Variable), match_storage_class("TaskPayloadWorkgroupEXT")
    check_signature(inst, None, UINT32, UINT32, UINT32, payload_checks)
    require_execution_model(inst, ["TaskEXT"])


@rule(Op.SetMeshOutputsEXT)
def check_set_mesh_outputs(inst: InstructionView, context: RuleContext) -> None:
    """Constant counts must not exceed the OutputVertices and OutputPrimitivesEXT of any calling entry point."""
    check_signature(inst, None, UINT32, UINT32)
    require_execution_model(inst, ["MeshEXT"])
    for entry in inst.entry_points:
        for count, name in zip(inst.operands, ("OutputVertices", "OutputPrimitivesEXT"), strict=True):
            if mode := entry.modes.get(name):
                max_count = mode.operands[2]
                with context.isolate_failure():
                    count.require_condition(
                        (count.constant or 0) <= max_count.value,
                        f"be at most {max_count}, the {name} of {entry}",
                        OPERAND_VALUE,
                        related=[(max_count, "the limit is set here"), (inst.function, "in this function")],
                    )


@rule(Op.Load)
def check_mesh_output_load(inst: InstructionView, context: RuleContext) -> None:
    """A MeshEXT entry point must not read the Output storage class."""
    pointer = inst.operands[0]
    if pointer.type.storage_class == "Output" and context.has_capability("MeshShadingEXT"):
        for entry in inst.entry_points:
            if entry.model == "MeshEXT":
                message = f"A mesh shader cannot read Output variables, but {entry} loads {pointer}"
                fail_for_entry_point(pointer, inst, entry, message, "StandaloneSpirv-MeshEXT-07107")


@rule(Op.EntryPoint)
def check_mesh_interface(inst: InstructionView, context: RuleContext) -> None:
    """PerPrimitiveEXT is for mesh outputs and fragment inputs, and each mesh output must be an array."""
    entry = inst.get_entry_point()
    if not context.has_capability("MeshShadingEXT") or entry.model == "MeshNV":
        return
    is_error = entry.model in _PER_PRIMITIVE_STORAGE and _is_only_execution_model(entry.model, context)
    for variable in entry.interface:
        with context.isolate_failure():
            if variable.op == Op.Variable:
                _check_interface_variable(variable, entry, is_error)


def _is_only_execution_model(model: str, context: RuleContext) -> bool:
    """Return whether every entry point function has `model`. spirv-val checks mesh interfaces only then."""
    entry_points = context.entry_points
    model_functions = {entry.function.symbol for entry in entry_points if entry.model == model}
    return all(entry.function.symbol in model_functions for entry in entry_points)


def _check_interface_variable(variable: OperandView, entry: EntryPointView, is_error: bool) -> None:
    context = variable.context
    storage = variable.type.storage_class
    expected_storage = _PER_PRIMITIVE_STORAGE.get(entry.model)
    decoration = variable.decorations.get("PerPrimitiveEXT")
    if decoration and storage != expected_storage:
        if expected_storage:
            message = f"PerPrimitiveEXT requires the storage class {expected_storage} in {entry}"
            message += f", but {variable} has the storage class {storage}"
        else:
            message = (
                f"PerPrimitiveEXT applies only to MeshEXT outputs and Fragment inputs, but {entry} lists {variable}"
            )
        vuid = "PrimitiveId-PrimitiveId-04336" if variable.decorations.get_value("BuiltIn") == "PrimitiveId" else None
        with report_as_warnings(context, "SPV_EXT_mesh_shader, Validation Rules", unless=is_error):
            related = [(variable.definition, f"{variable} is defined here")]
            context.report(decoration, MESH_INTERFACE, message, related=related, vuid=vuid)
    elif entry.model == "MeshEXT" and storage == "Output" and variable.type.pointee.op != Op.TypeArray:
        if variable.decorations.has("BuiltIn"):
            return
        message = f"Each output of {entry} must be an array with an element for each vertex or primitive"
        message += f", but {variable} points to {format_type(variable.type.pointee)}"
        with report_as_warnings(context, "Vulkan, Interface Matching", unless=is_error):
            site = variable.definition.result_type
            context.report(site, MESH_INTERFACE, message, related=[(variable, "listed here")])
