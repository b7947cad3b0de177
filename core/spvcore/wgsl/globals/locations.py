"""Assigns varyings to WGSL locations, each of which holds one scalar or vector.

A matrix, array or struct is split, and the slots that share a location through Component decorations are combined.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...grammar.names import Decoration, ExecutionModel
from ...model import Instruction
from ...model.locations import COMPONENTS_PER_LOCATION, iter_location_slots
from ...support.diagnostics import Code
from ..ast.types import Scalar, TypeKind, WgslType, make_vector_type
from ..errors import TranslationError
from ..printer import format_wgsl_type
from ..query import QueryDatabase
from .definitions import get_array_length
from .types import get_type_id
from .varyings import Varying

UNSUPPORTED_LOCATION = Code("wgsl-location", "An input or output cannot be given a WGSL location.")

_MAX_LOCATION_COUNT = 2048
_INTERPOLATION_DECORATIONS = frozenset(
    {Decoration.Flat, Decoration.NoPerspective, Decoration.Centroid, Decoration.Sample}
)
_UNSUPPORTED_DECORATIONS = (
    Decoration.PerVertexKHR,
    Decoration.ExplicitInterpAMD,
    Decoration.PerPrimitiveEXT,
    Decoration.Patch,
    Decoration.XfbBuffer,
)


class VaryingSlot(NamedTuple):
    """A scalar or vector within a varying."""

    varying: Varying
    path: tuple[int, ...]
    name: str
    type: WgslType
    location: int
    component: int
    blend_source: int
    interpolation_decorations: frozenset[str]


class WgslLocation(NamedTuple):
    number: int
    type: WgslType
    slots: list[VaryingSlot]
    fixed_interpolation: tuple[str, ...] | None = None
    """It replaces the interpolation that `slots` give."""

    @property
    def is_whole(self) -> bool:
        """It holds exactly one slot, as that slot's own type."""
        return len(self.slots) == 1 and not self.slots[0].component and self.slots[0].type == self.type

    @property
    def name(self) -> str:
        return self.slots[0].name if self.is_whole else f"location{self.number}"

    @property
    def interpolation(self) -> tuple[str, ...]:
        """The arguments of `@interpolate`, or none for the default."""
        if self.fixed_interpolation is not None:
            return self.fixed_interpolation
        decorations = [name for slot in self.slots for name in slot.interpolation_decorations]
        if Decoration.Flat in decorations or not self.type.is_float:
            return ("flat",)
        if not decorations:
            return ()
        kind = "linear" if Decoration.NoPerspective in decorations else "perspective"
        sampling = [name.lower() for name in (Decoration.Sample, Decoration.Centroid) if name in decorations]
        return (kind, *sampling[:1])


def get_slots(database: QueryDatabase, varying: Varying) -> list[VaryingSlot]:
    """Return the slots of a `varying` that is not a built-in, in the order of its parts."""
    variable = varying.variable
    inst, slots = varying.declaration, list[VaryingSlot]()
    for slot in iter_location_slots(
        variable.type.pointee,
        database.get_decorations(variable),
        get_length=lambda type: get_array_length(database, get_type_id(type)) if type.is_array else type.count or 0,
    ):
        for decoration in filter(None, map(slot.decorations.get, _UNSUPPORTED_DECORATIONS)):
            message = f"The decoration {decoration.name} is not supported in WGSL; rewrite the shader without it"
            raise TranslationError(UNSUPPORTED_LOCATION, message, decoration.instruction)
        if slot.location is None or slot.location >= _MAX_LOCATION_COUNT:
            message = f"{variable.name} needs locations below {_MAX_LOCATION_COUNT}; add or lower its Location"
            raise TranslationError(UNSUPPORTED_LOCATION, message, inst)
        name, type = varying.name, varying.type
        for index in slot.path:
            name += f"_{type.members[index].name if type.kind is TypeKind.STRUCT else index}"
            type = type.get_part_type(index)
        if type.scalar is Scalar.BOOL:
            raise TranslationError(UNSUPPORTED_LOCATION, "A WGSL location cannot hold a Boolean; use an integer", inst)
        blend_source = index_decoration.value if (index_decoration := slot.decorations.get(Decoration.Index)) else 0
        interpolation = _INTERPOLATION_DECORATIONS.intersection(slot.decorations)
        slots += _split_wide_vector(
            VaryingSlot(varying, slot.path, name, type, slot.location, slot.component, blend_source, interpolation)
        )
    return slots


def _split_wide_vector(slot: VaryingSlot) -> Iterator[VaryingSlot]:
    """Each component of a vector of 64-bit integers is a vec2u, so it may continue in the next location."""
    if slot.type.kind is not TypeKind.ARRAY:
        yield slot
        return
    for index in range(slot.type.length):
        offset, component = divmod(slot.component + index * slot.type.element.length, COMPONENTS_PER_LOCATION)
        part = slot._replace(path=(*slot.path, index), name=f"{slot.name}_{index}", type=slot.type.element)
        yield part._replace(location=slot.location + offset, component=component)


def assign_locations(slots: Iterable[VaryingSlot]) -> Iterator[WgslLocation]:
    """A shared location always has four components, so that two stages agree on it whichever slots each declares."""
    groups: dict[tuple[int, int], list[VaryingSlot]] = defaultdict(list)
    for slot in slots:
        groups[slot.location, slot.blend_source].append(slot)
    for (number, _), group in sorted(groups.items()):
        location = WgslLocation(number, group[0].type, group)
        if not location.is_whole:
            _check_components(number, group)
            location = location._replace(type=make_vector_type(location.type.scalar, COMPONENTS_PER_LOCATION))
        yield location


def _check_components(location: int, slots: list[VaryingSlot]) -> None:
    users: dict[int, VaryingSlot] = {}
    for slot in slots:
        name, first, message = slot.varying.variable.name, slots[0], None
        if slot.type.scalar is not first.type.scalar:
            both = " and ".join(f"{one.varying.variable.name} ({format_wgsl_type(one.type)})" for one in (first, slot))
            message = f"{both} share Location {location} but have different component types"
        for component in range(slot.component, slot.component + slot.type.length):
            if component >= COMPONENTS_PER_LOCATION:
                message = f"{name} extends past the last component of Location {location}"
            elif (other := users.setdefault(component, slot)) is not slot:
                other_name = other.varying.variable.name
                message = (
                    message or f"Component {component} of Location {location} is used by both {other_name} and {name}"
                )
        if message:
            inst = slots[-1].varying.declaration
            raise TranslationError(UNSUPPORTED_LOCATION, f"{message}; give {name} a location of its own", inst)


def check_interpolation(location: WgslLocation) -> None:
    """Reject fragment inputs that share `location` but not its interpolation, as WGSL has one for each location."""
    if len(location.slots) == 1:
        return
    first, *others = (location._replace(slots=[slot]) for slot in location.slots)
    for other in others:
        if other.interpolation != first.interpolation:
            earlier, later = (
                f"{one.slots[0].varying.variable.name} ({', '.join(one.interpolation) or 'perspective'})"
                for one in (first, other)
            )
            message = (
                f"{earlier} and {later} share Location {location.number} but have different interpolation; "
                "give them the same interpolation decorations, or separate locations"
            )
            raise TranslationError(UNSUPPORTED_LOCATION, message, other.slots[0].varying.declaration)


def get_blend_sources(outputs: list[WgslLocation], entry: Instruction) -> list[WgslLocation]:
    """Return the two outputs of dual-source blending, which in WGSL must both exist and have one type."""
    by_index = {output.slots[0].blend_source: output for output in outputs}
    if entry.operands[0] != ExecutionModel.Fragment:
        message = "WGSL blends only the outputs of a fragment shader; remove the Index decoration"
        raise TranslationError(UNSUPPORTED_LOCATION, message, entry)
    scalars = {output.type.scalar for output in outputs}
    if any(output.number for output in outputs) or max(by_index) > 1 or len(scalars) > 1:
        message = "WGSL's dual-source blending takes just two outputs, at Location 0 and of one component type"
        raise TranslationError(UNSUPPORTED_LOCATION, f"{message}; remove or change the others", entry)
    type = by_index[1].type
    if any(output.type != type for output in outputs):
        type = make_vector_type(type.scalar, COMPONENTS_PER_LOCATION)
    return [WgslLocation(0, type, by_index[index].slots if index in by_index else []) for index in (0, 1)]
