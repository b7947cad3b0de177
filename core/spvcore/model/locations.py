"""Location and component assignment for Input and Output variables, as the Vulkan specification defines it.

A *location* has four 32-bit *components*. A 64-bit scalar consumes two components, and any narrower scalar one.
A *slot* is one scalar or vector inside a variable, with the location and component assigned to it.
A *component mask* has the bit `4 * location + component` set for each component that is consumed.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..grammar.names import Decoration
from ..support.graphs import compute_postorder
from .nodes import DecorationInfo, DecorationSet, Type

COMPONENTS_PER_LOCATION = 4
MAX_LOCATION_COUNT = 4096
"""Far more than any device has. Counts saturate here, which bounds the work on huge arrays."""


class LocationSlot(NamedTuple):
    path: tuple[int, ...]
    """The member, element and column indexes that lead to it from the variable's type."""
    type: Type
    location: int | None
    """None if no Location decoration applies to it or precedes it."""
    component: int
    decorations: Mapping[str, DecorationInfo]
    """By name: those of the variable and of each structure member on `path`. The innermost takes precedence."""


def count_components(type: Type) -> int:
    """Return the number of 32-bit components that the scalar or vector `type` consumes."""
    return (type.count or 1) * (2 if type.scalar.width == 64 else 1)


def get_minimum_length(type: Type) -> int:
    """Return the length of an array or matrix; 1 if it is unknown or can be specialized."""
    return max(type.count or 1, 1)


def count_locations(type: Type, get_length: Callable[[Type], int] = get_minimum_length) -> dict[Type, int]:
    """Return the number of locations that `type` and each type inside it consume, in postorder."""
    counts: dict[Type, int] = {}
    for nested in compute_postorder(type, _get_nested_types) if _get_nested_types(type) else (type,):
        if nested.is_struct:
            count = sum(counts[member] for member in nested.members)
        elif nested.is_array or nested.is_matrix:
            count = counts[nested.element] * get_length(nested)
        else:
            count = -(-count_components(nested) // COMPONENTS_PER_LOCATION)
        counts[nested] = min(count, MAX_LOCATION_COUNT)
    return counts


def iter_location_slots(
    type: Type,
    decorations: DecorationSet,
    member: int | None = None,
    get_length: Callable[[Type], int] = get_minimum_length,
) -> Iterator[LocationSlot]:
    """Yield the slots of a variable of `type` lazily, in declaration order.

    `decorations` are the variable's; or, with `member`, those of the block of which `type` is that member.
    """
    whole = _apply_decorations(LocationSlot((), type, None, 0, {}), decorations, member)
    if type.is_scalar or type.is_vector:
        yield whole
        return
    counts = count_locations(type, get_length)
    location: int | None = None

    def iter_constituents(composite: LocationSlot) -> Iterator[LocationSlot]:
        outer = composite.type
        for index in range(len(outer.members) if outer.is_struct else get_length(outer)):
            inner = composite._replace(path=(*composite.path, index), type=outer.element, location=None)
            if outer.is_struct:
                inner = _apply_decorations(inner._replace(type=outer.members[index]), outer.decorations, index)
            yield inner

    # An explicit stack, because types can nest deeper than Python's recursion limit.
    stack = [iter([whole])]
    while stack:
        slot = next(stack[-1], None)
        if slot is None:
            stack.pop()
            continue
        if slot.location is not None:
            location = slot.location
        if not counts[slot.type]:
            continue
        if _get_nested_types(slot.type):
            stack.append(iter_constituents(slot))
        else:
            yield slot._replace(location=location)
            if location is not None:
                location += counts[slot.type]


def compute_component_masks(counts: Mapping[Type, int]) -> dict[Type, int]:
    """Return the component mask of each type at location 0, component 0. `counts` is from `count_locations`.

    This is the union of a type's slots, computed per type instead of per array element.
    """
    masks: dict[Type, int] = {}
    for type, count in counts.items():
        if type.is_struct:
            mask = 0
            for member in reversed(type.members):
                mask = mask << counts[member] * COMPONENTS_PER_LOCATION | masks[member]
                mask &= make_bit_mask(count * COMPONENTS_PER_LOCATION)
        elif type.is_array or type.is_matrix:
            mask = repeat_component_mask(masks[type.element], counts[type.element], count) if count else 0
        else:
            mask = make_bit_mask(min(count_components(type), count * COMPONENTS_PER_LOCATION))
        masks[type] = mask
    return masks


def repeat_component_mask(mask: int, stride: int, location_count: int) -> int:
    """Return `mask` repeated every `stride` locations, as many times as fit in `location_count` locations."""
    stride_bits = stride * COMPONENTS_PER_LOCATION
    return mask * (make_bit_mask(location_count // stride * stride_bits) // make_bit_mask(stride_bits))


def make_bit_mask(bit_count: int) -> int:
    return (1 << bit_count) - 1


def _get_nested_types(type: Type) -> Sequence[Type]:
    if type.is_array or type.is_matrix:
        return (type.element,)
    return type.members if type.is_struct else ()


def _apply_decorations(slot: LocationSlot, decorations: DecorationSet, member: int | None) -> LocationSlot:
    own = {info.name: info for info in reversed(list(decorations)) if info.member == member}
    location = decorations.get_value(Decoration.Location, member)
    component = decorations.get_value(Decoration.Component, member) or slot.component
    return LocationSlot(slot.path, slot.type, location, component, {**slot.decorations, **own})
