"""The locations and components that each Input or Output variable consumes. `model.locations` defines the terms.

A *claim* is the component mask of one variable or block member that has a Location decoration.
"""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

from ...grammar import Op
from ...grammar.names import Decoration as Dec
from ...grammar.names import ExecutionModel as Model
from ...grammar.names import StorageClass as Storage
from ...model import DecorationInfo, DecorationSet, Type
from ...model.locations import (
    COMPONENTS_PER_LOCATION,
    MAX_LOCATION_COUNT,
    compute_component_masks,
    count_components,
    count_locations,
    make_bit_mask,
    repeat_component_mask,
)
from ..base_context import RuleAborted
from ..formatting import format_type
from ..views import DiagnosticSite, EntryPointView, IdView, RuleContext
from .decorations import DECORATION_CONFLICT, MISSING_DECORATION
from .interface_variables import INTERFACE_DECORATION
from .pointers import get_pointee_type, has_built_in_members, strip_array
from .variables import VARIABLE_TYPE

_ARRAYED_INTERFACES = {
    (Model.TessellationControl, Storage.Input),
    (Model.TessellationControl, Storage.Output),
    (Model.TessellationEvaluation, Storage.Input),
    (Model.Geometry, Storage.Input),
    (Model.MeshEXT, Storage.Output),
}
"""The (model, storage class) pairs whose variables have an outer per-vertex array, which consumes no locations."""


class LocationClaim(NamedTuple):
    """A variable, or a block member, that has a Location."""

    subject: str
    """The variable or member, as messages name it."""
    location: DecorationInfo
    variable: IdView
    member: tuple[Type, int] | None
    """The block and the member's index."""
    spirv_val_mask: int
    """The component mask as spirv-val computes it, which decides errors."""
    specification_mask: int
    """The component mask as Vulkan specifies it, which decides warnings."""

    @property
    def locations(self) -> range:
        """The locations that `specification_mask` spans."""
        return range(self.location.value, ceil(self.specification_mask.bit_length() / COMPONENTS_PER_LOCATION))

    def has_decoration(self, name: str) -> bool:
        """Return whether the variable or the member has the decoration `name`."""
        if self.variable.decorations.has(name):
            return True
        if self.member is None:
            return False
        block, index = self.member
        return block.decorations.has(name, index)


def find_first_component(mask: int) -> tuple[int, int]:
    """Return the location and component of the lowest set bit of `mask`."""
    lowest_bit = mask & -mask
    return divmod(lowest_bit.bit_length() - 1, COMPONENTS_PER_LOCATION)


def iter_claims(variable: IdView, entry: EntryPointView) -> Iterator[LocationClaim]:
    """Yield the claims of `variable` in `entry`, and report each missing or misplaced Location."""
    decorations = variable.decorations
    storage = variable.type.storage_class or ""
    type = get_pointee_type(variable)
    is_per_patch = decorations.has(Dec.Patch) and entry.model != Model.Geometry
    if ((entry.model, storage) in _ARRAYED_INTERFACES and not is_per_patch) or decorations.has(Dec.PerVertexKHR):
        type = strip_array(type)
    if not type or decorations.has(Dec.BuiltIn) or has_built_in_members(type):
        return
    if location := decorations.get(Dec.Location):
        yield LocationClaim(str(variable), location, variable, None, *_compute_masks(type, decorations, None, variable))
    elif type.decorations.has(Dec.Block):
        yield from _iter_member_claims(type, variable)
    elif storage != Storage.TileImageEXT:
        message = f"The {storage} variable {variable} requires a Location decoration"
        vuid = "StandaloneSpirv-Location-04917" if type.is_struct else "StandaloneSpirv-Location-04916"
        variable.context.report(variable, MISSING_DECORATION, message, vuid=vuid)


def _iter_member_claims(block: Type, variable: IdView) -> Iterator[LocationClaim]:
    context = variable.context
    member_operands = context.get_id(block).definition.operands
    for member, (type, operand) in enumerate(zip(block.members, member_operands, strict=True)):
        if location := block.decorations.get(Dec.Location, member):
            _check_repeated_decorations(block, member, context)
            masks = _compute_masks(type, block.decorations, member, variable)
            yield LocationClaim(f"member {member} of {variable}", location, variable, (block, member), *masks)
        else:
            message = f"Member {member} of {block} requires a Location decoration, because {variable} has none"
            vuid = "StandaloneSpirv-Location-04919"
            context.report(operand, MISSING_DECORATION, message, vuid=vuid, cause=(Dec.Location, block))


def _check_repeated_decorations(block: Type, member: int, context: RuleContext) -> None:
    """A decoration group may repeat the Location or Component of `member`, but only with the same value."""
    for other in block.decorations:
        if other.member == member and other.name in (Dec.Location, Dec.Component):
            first = block.decorations.get(other.name, member)
            if first and first.value != other.value:
                message = f"Member {member} of {block} already has {other.name} {first.value}"
                related: list[tuple[DiagnosticSite, str]] = [
                    (first, "first applied here"),
                    (block, f"{block} is defined here"),
                ]
                context.report(other, DECORATION_CONFLICT, message, related=related)


def _compute_masks(type: Type, decorations: DecorationSet, member: int | None, variable: IdView) -> tuple[int, int]:
    """Return the `spirv_val_mask` and `specification_mask` of `variable`, or of its `member`, which has `type`."""
    location_counts = count_locations(type)
    for nested_type in location_counts:
        _check_assignable_type(nested_type, variable)
    first_location: int = decorations.get_value(Dec.Location, member)
    element = type.innermost
    stride = location_counts[element]
    if first_location >= MAX_LOCATION_COUNT or not stride:
        return 0, 0

    all_components = make_bit_mask(stride * COMPONENTS_PER_LOCATION)
    spirv_val_stride = stride
    if element.is_scalar or element.is_vector:
        component_count = count_components(element)
        first_component = 0
        if component_count < stride * COMPONENTS_PER_LOCATION:
            first_component = min(decorations.get_value(Dec.Component, member) or 0, COMPONENTS_PER_LOCATION)
        # A Component that is too large has its own error, so the mask is clipped to one element.
        bit_count = min(component_count, stride * COMPONENTS_PER_LOCATION)
        element_mask = (make_bit_mask(bit_count) << first_component) & all_components
        spirv_val_element_mask = element_mask
        if type.is_array and member is None:
            # spirv-val iterates over only the first dimension of a variable.
            spirv_val_stride = location_counts[type.element]
        elif type.is_array and component_count >= COMPONENTS_PER_LOCATION:
            # spirv-val assigns only the first element of a member whose elements fill their locations.
            spirv_val_stride = location_counts[type]
    else:
        element_mask = compute_component_masks(location_counts)[element]
        # spirv-val assigns whole locations to a struct or matrix.
        spirv_val_element_mask = all_components

    shift = first_location * COMPONENTS_PER_LOCATION
    return (
        repeat_component_mask(spirv_val_element_mask, spirv_val_stride, location_counts[type]) << shift,
        repeat_component_mask(element_mask, stride, location_counts[type]) << shift,
    )


def _check_assignable_type(type: Type, variable: IdView) -> None:
    """Fail unless `type`, which is nested in `variable`, can be assigned consecutive locations."""
    if type.op == Op.TypeArray or type.scalar.width or type.is_matrix:
        return
    context = variable.context
    related: list[tuple[DiagnosticSite, str]] = [(type, f"{type} is defined here")]
    if type.is_struct:
        for decoration in type.decorations:
            if decoration.name == Dec.Location:
                message = f"A member of {type} cannot have a Location, because it inherits its location in {variable}"
                vuid = "StandaloneSpirv-Location-04918"
                context.report(decoration, INTERFACE_DECORATION, message, related=related, vuid=vuid)
                raise RuleAborted
    elif not (type.is_bool or type.is_pointer or variable.type.storage_class == Storage.TileImageEXT):
        message = f"{variable} contains {format_type(type)}, but only numeric types can be assigned a Location"
        context.report(variable, VARIABLE_TYPE, message, related=related)
        raise RuleAborted
