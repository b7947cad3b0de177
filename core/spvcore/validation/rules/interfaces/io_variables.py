"""The types of Input and Output variables, and the decorations that each execution model allows on them."""

from ....grammar import Op
from ....grammar.names import Decoration, ExecutionModel
from ....grammar.names import StorageClass as Storage
from ....model import VARIABLE_OPS
from ...checks.decorations import INTERPOLATION, MISSING_DECORATION
from ...checks.interface_variables import (
    INPUT_OUTPUT_STORAGE,
    INTERFACE_DECORATION,
    VERTEX_STAGES,
    make_definition_notes,
)
from ...checks.pointers import get_data_type, get_pointee_type, get_storage_class, has_built_in_members
from ...checks.variables import reject_variable_type
from ...constraints import INTS, match_floats
from ...formatting import format_type
from ...registry import rule
from ...views import EntryPointView, IdView, InstructionView, RuleContext

_UNINTERPOLATED_VUIDS = {
    (ExecutionModel.Vertex, Storage.Input): "StandaloneSpirv-Flat-06202",
    (ExecutionModel.Fragment, Storage.Output): "StandaloneSpirv-Flat-06201",
}
_FRAGMENT_ONLY_VUIDS = {Decoration.Index: None, Decoration.PerVertexKHR: "StandaloneSpirv-PerVertexKHR-06777"}
_OFFSET_VUIDS = {Storage.Input: "StandaloneSpirv-Offset-12509", Storage.Output: "StandaloneSpirv-Offset-04716"}
_FLAT_ONLY_TYPES = INTS | match_floats(64, 1)


@rule(VARIABLE_OPS)
def check_input_output_type(variable: InstructionView, context: RuleContext) -> None:
    """In Vulkan, an Input or Output must not contain a physical pointer or a non-IEEE floating-point type."""
    if not context.env.is_vulkan or get_storage_class(variable) not in INPUT_OUTPUT_STORAGE:
        return
    for nested_type in sorted(get_data_type(variable).contained_types, key=str):
        if nested_type.storage_class == Storage.PhysicalStorageBuffer:
            requirement = "not contain a PhysicalStorageBuffer pointer in Vulkan"
            advice = "pass its address as an integer"
            reject_variable_type(variable, requirement, advice=advice, vuid="StandaloneSpirv-Input-09557")
        if nested_type.encoding:
            vuid = f"StandaloneSpirv-OpTypeFloat-{10370 if nested_type.width == 16 else 10823}"
            reject_variable_type(variable, f"not contain {nested_type.encoding} floats in Vulkan", vuid=vuid)


@rule(Op.EntryPoint)
def check_input_output_decorations(inst: InstructionView, context: RuleContext) -> None:
    """Each Input and Output must have the decorations that the execution model requires, and none that it forbids."""
    entry = inst.get_entry_point()
    for operand in entry.get_interface_variables(*INPUT_OUTPUT_STORAGE):
        with context.isolate_failure():
            variable = context.get_id(operand.symbol)
            _check_member_decorations(variable)
            if context.env.is_vulkan:
                _check_vulkan_decorations(variable, entry)


def _check_member_decorations(variable: IdView) -> None:
    context = variable.context
    storage = variable.type.storage_class or ""
    pointee = get_pointee_type(variable)
    if not pointee.decorations:
        return
    if has_built_in_members(pointee) and not pointee.decorations.has(Decoration.Block):
        message = f"{pointee} must be decorated Block, because it has built-in members and is in an interface"
        context.report(
            pointee,
            MISSING_DECORATION,
            message,
            vuid="StandaloneSpirv-Location-04919",
            cause=(Decoration.Block, pointee),
        )
    offsets = (decoration for decoration in pointee.decorations if decoration.name == Decoration.Offset)
    offset = next((decoration for decoration in offsets if decoration.member is not None), None)
    # With MeshShadingNV, a task shader passes an explicitly laid out block to the mesh shader.
    if (
        offset
        and not context.has_capability("MeshShadingNV")
        and (storage == Storage.Input or not context.has_capability("TransformFeedback"))
    ):
        message = f"The members of {pointee}, the type of the {storage} variable {variable}, cannot have an Offset"
        if storage == Storage.Output:
            message += " without the capability TransformFeedback"
        context.report(
            offset, INTERFACE_DECORATION, message, related=make_definition_notes(variable), vuid=_OFFSET_VUIDS[storage]
        )


def _check_vulkan_decorations(variable: IdView, entry: EntryPointView) -> None:
    context = variable.context
    decorations = variable.decorations
    storage = variable.type.storage_class or ""
    pointee = get_pointee_type(variable)

    def reject_decoration(name: str, reason: str, vuid: str | None) -> None:
        if decoration := decorations.get(name):
            message = f"{variable} cannot be decorated {name}, because {reason}"
            context.report(
                decoration, INTERFACE_DECORATION, message, related=make_definition_notes(variable), vuid=vuid
            )

    role = f"it is an {storage} of a {entry.model} entry point"
    if decorations.has(Decoration.BuiltIn) or has_built_in_members(pointee):
        for name in (Decoration.Location, Decoration.Component):
            reject_decoration(name, "it is a built-in", "StandaloneSpirv-Location-04915")
    if vuid := _UNINTERPOLATED_VUIDS.get((entry.model, storage)):
        for name in INTERPOLATION:
            reject_decoration(name, f"{role}, which is not interpolated", vuid)
    if entry.model in VERTEX_STAGES:
        for name, vuid in _FRAGMENT_ONLY_VUIDS.items():
            reject_decoration(name, f"{role}, not of a Fragment entry point", vuid)
    elif entry.model == ExecutionModel.Fragment and storage == Storage.Input:
        reject_decoration(Decoration.Index, f"{role}, not an Output", None)
    if entry.model == ExecutionModel.Fragment and not pointee.is_array:
        reject_decoration(Decoration.PerVertexKHR, "it is not an array", "StandaloneSpirv-Input-06778")
        if storage == Storage.Input and _FLAT_ONLY_TYPES.matches(pointee) and not decorations.has(Decoration.Flat):
            message = f"The Fragment input {variable} must be decorated Flat"
            message += f", because {format_type(pointee)} cannot be interpolated"
            context.report(variable, MISSING_DECORATION, message, vuid="StandaloneSpirv-Flat-04744")
