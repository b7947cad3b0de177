"""Location and Component assignment in Vulkan. `checks.location_claims` defines a claim."""

from collections import defaultdict
from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

from ....grammar import Op
from ....grammar.names import Decoration as Dec
from ....grammar.names import ExecutionModel as Model
from ....grammar.names import StorageClass as Storage
from ....support.diagnostics import Code
from ....support.messages import format_list
from ...checks.decorations import INTERPOLATION, MISSING_DECORATION
from ...checks.interface_variables import (
    INPUT_OUTPUT_STORAGE,
    VERTEX_STAGES,
    make_definition_notes,
)
from ...checks.location_claims import LocationClaim, find_first_component, iter_claims
from ...checks.pointers import get_pointee_type, get_storage_class
from ...formatting import format_type
from ...registry import rule
from ...specification import report_as_warnings, report_violation
from ...views import DiagnosticSite, EntryPointView, IdView, InstructionView, RuleContext

LOCATION_CONFLICT = Code(
    "location-conflict",
    "Two inputs, or two outputs, of an entry point use the same component of a location. Stages are matched by "
    "Location and Component, so each component can hold only one value.",
)

_GRAPHICS_MODELS = (*VERTEX_STAGES, Model.Fragment)
_INTERPOLATION_DECORATIONS = (*INTERPOLATION, Dec.PerVertexKHR)
_NESTED_ARRAY_MODELS = {
    Storage.Input: ((Model.TessellationControl, Model.Geometry), "VUID-StandaloneSpirv-Execution-10584"),
    Storage.Output: ((Model.MeshNV,), "VUID-StandaloneSpirv-Execution-10585"),
}
"""The execution models in which a variable with a Component may be an array of arrays."""
_CONFLICT_VUIDS = {
    Storage.Input: "StandaloneSpirv-OpEntryPoint-08721",
    Storage.Output: "StandaloneSpirv-OpEntryPoint-08722",
    Storage.TileImageEXT: "StandaloneSpirv-TileImageEXT-08723",
}


class _LocationSpace(NamedTuple):
    """Variables in different spaces may use the same locations."""

    storage_class: str | None
    is_per_patch: bool
    is_second_blend_source: bool
    stream: int


@rule(Op.EntryPoint)
def check_location_overlaps(inst: InstructionView, context: RuleContext) -> None:
    """No component of a location may be assigned twice, and fragment inputs in one location interpolate alike."""
    entry = inst.get_entry_point()
    if not context.env.is_vulkan or entry.model not in (*_GRAPHICS_MODELS, Model.MeshEXT):
        return
    # spirv-val does not assign locations in a mesh shader, so violations there are warnings.
    is_error = entry.model != Model.MeshEXT
    claims_by_space: defaultdict[_LocationSpace, list[LocationClaim]] = defaultdict(list)
    for operand in entry.get_interface_variables(*INPUT_OUTPUT_STORAGE, Storage.TileImageEXT):
        with report_as_warnings(context, "Vulkan, Location and Component Assignment", unless=is_error):
            variable = context.get_id(operand.symbol)
            claims_by_space[_get_location_space(variable, entry)] += iter_claims(variable, entry)
    for space, claims in claims_by_space.items():
        if is_error:
            claims = _check_overlaps(claims, entry, attrgetter("spirv_val_mask"), is_error=True)
        claims = _check_overlaps(claims, entry, attrgetter("specification_mask"), is_error=False)
        if entry.model == Model.Fragment and space.storage_class == Storage.Input:
            _check_interpolation(claims)


def _get_location_space(variable: IdView, entry: EntryPointView) -> _LocationSpace:
    decorations = variable.decorations
    storage = variable.type.storage_class
    stream = 0
    if (entry.model, storage) == (Model.Geometry, Storage.Output) and variable.context.has_capability(
        "GeometryStreams"
    ):
        stream = decorations.get_value(Dec.Stream) or 0
    is_second_blend_source = decorations.has(Dec.Location) and decorations.get_value(Dec.Index) == 1
    return _LocationSpace(storage, decorations.has(Dec.Patch), is_second_blend_source, stream)


def _check_overlaps(
    claims: list[LocationClaim], entry: EntryPointView, get_mask: Callable[[LocationClaim], int], *, is_error: bool
) -> list[LocationClaim]:
    """Report each of `claims` that overlaps an earlier one, and return the others."""
    disjoint = []
    used_mask = 0
    for claim in claims:
        mask = get_mask(claim)
        if mask & used_mask:
            earlier = next(other for other in claims if get_mask(other) & mask)
            _report_overlap(claim, earlier, mask & get_mask(earlier), entry, is_error)
        else:
            used_mask |= mask
            disjoint.append(claim)
    return disjoint


def _report_overlap(
    claim: LocationClaim, earlier: LocationClaim, shared_mask: int, entry: EntryPointView, is_error: bool
) -> None:
    context = claim.variable.context
    storage = claim.variable.type.storage_class or ""
    location, component = find_first_component(shared_mask)
    message = f"Component {component} of {storage} Location {location} is used by both {earlier.subject}"
    message += f" and {claim.subject} in {entry}"
    related: list[tuple[DiagnosticSite, str]] = [
        (earlier.location, f"{earlier.subject} has its Location here"),
        (entry.name_operand, "both are in this interface"),
        *make_definition_notes(claim.variable),
    ]
    with report_as_warnings(context, f"VUID-{_CONFLICT_VUIDS[storage]}", unless=is_error):
        context.report(claim.location, LOCATION_CONFLICT, message, related=related, vuid=_CONFLICT_VUIDS[storage])


def _check_interpolation(inputs: list[LocationClaim]) -> None:
    """Fragment inputs that share a location must have equal interpolation decorations. spirv-val omits this."""
    first_by_location: dict[int, LocationClaim] = {}
    for claim in inputs:
        for location in claim.locations:
            earlier = first_by_location.setdefault(location, claim)
            if earlier.variable is claim.variable:
                continue
            differing = [
                name
                for name in _INTERPOLATION_DECORATIONS
                if claim.has_decoration(name) != earlier.has_decoration(name)
            ]
            if differing:
                message = f"Input Location {location} is shared by {earlier.subject} and {claim.subject}"
                message += f", but they differ in {format_list(differing, 'and')}"
                related = [(earlier.location, f"{earlier.subject} has its Location here")]
                vuid = "VUID-StandaloneSpirv-Input-10604"
                report_violation(claim.variable.context, claim.location, message, vuid, related=related)
                break


@rule(Op.EntryPoint)
def check_component_array_depth(inst: InstructionView, context: RuleContext) -> None:
    """Component may decorate an array of arrays only in `_NESTED_ARRAY_MODELS`. spirv-val accepts any depth."""
    entry = inst.get_entry_point()
    if context.env.is_vulkan:
        for variable in entry.get_interface_variables(*INPUT_OUTPUT_STORAGE):
            with context.isolate_failure():
                _check_array_depth(variable, entry)


def _check_array_depth(variable: IdView, entry: EntryPointView) -> None:
    type = get_pointee_type(variable)
    if not (type.is_array and type.element.is_array and (component := variable.decorations.get(Dec.Component))):
        return
    storage = variable.type.storage_class or ""
    models, vuid = _NESTED_ARRAY_MODELS[storage]
    message = f"Component must not decorate {variable}, of type {format_type(type)}"
    if type.element.element.is_array:
        message += ", which has more than two array dimensions"
        vuid = "VUID-StandaloneSpirv-Component-10583"
    elif entry.model in models:
        return
    else:
        message += f": an {storage} array of arrays can have it only in {format_list(models)}, not {entry.model}"
    report_violation(variable.context, component, message, vuid, related=make_definition_notes(variable))


@rule(Op.Variable)
def check_tile_image_location(inst: InstructionView, context: RuleContext) -> None:
    variable = inst.result
    if (
        context.env.is_vulkan
        and get_storage_class(inst) == Storage.TileImageEXT
        and not variable.decorations.has(Dec.Location)
    ):
        message = f"The TileImageEXT variable {variable} requires a Location decoration"
        context.report(variable, MISSING_DECORATION, message, vuid=_CONFLICT_VUIDS[Storage.TileImageEXT])
