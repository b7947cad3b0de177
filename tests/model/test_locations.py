"""Location and component assignment."""

from itertools import count, islice

from hypothesis import given, settings
from hypothesis import strategies as st

from spvcore import Analysis
from spvcore.model.locations import compute_component_masks, count_components, count_locations, iter_location_slots

BASE_TYPES = """
    %f32 = OpTypeFloat 32
    %f64 = OpTypeFloat 64
    %u32 = OpTypeInt 32 0
    %vec2 = OpTypeVector %f32 2
    %dvec3 = OpTypeVector %f64 3
    %mat2 = OpTypeMatrix %vec2 2
    %two = OpConstant %u32 2
    %huge = OpConstant %u32 4000000000
"""


def parse_variable(declarations, type_name):
    text = f"{BASE_TYPES}{declarations}\n%pointer = OpTypePointer Input {type_name}\n%v = OpVariable %pointer Input"
    variable = Analysis(text).module.run_pending_updates().symbols["%v"]
    return variable.type.pointee, variable.decorations


def test_slots_are_consecutive_until_a_member_has_its_own_location():
    type, decorations = parse_variable(
        """
        OpDecorate %v Location 1
        OpDecorate %v Flat
        OpMemberDecorate %Block 2 Location 9
        OpMemberDecorate %Block 2 Component 2
        %pair = OpTypeArray %vec2 %two
        %Block = OpTypeStruct %dvec3 %mat2 %pair %f32
        """,
        "%Block",
    )
    slots = list(iter_location_slots(type, decorations))
    assert [(slot.path, slot.type.name, slot.location, slot.component) for slot in slots] == [
        ((0,), "%dvec3", 1, 0),
        ((1, 0), "%vec2", 3, 0),
        ((1, 1), "%vec2", 4, 0),
        ((2, 0), "%vec2", 9, 2),
        ((2, 1), "%vec2", 10, 2),
        ((3,), "%f32", 11, 0),
    ]
    assert all("Flat" in slot.decorations for slot in slots)


def test_huge_array_is_walked_lazily_and_has_no_location_without_a_decoration():
    slots = iter_location_slots(*parse_variable("%array = OpTypeArray %f32 %huge", "%array"))
    assert [(slot.path, slot.location) for slot in islice(slots, 2)] == [((0,), None), ((1,), None)]


def declare_type(tree, declarations, serial_numbers):
    """Declare `tree`: a type name, a list of member trees, or a 1-tuple with an element tree. Return its name."""
    if isinstance(tree, str):
        return tree
    operands = " ".join(declare_type(child, declarations, serial_numbers) for child in tree)
    name = f"%t{next(serial_numbers)}"
    is_struct = isinstance(tree, list)
    declarations.append(f"{name} = OpTypeStruct {operands}" if is_struct else f"{name} = OpTypeArray {operands} %two")
    return name


TYPE_TREES = st.recursive(
    st.sampled_from(["%f32", "%f64", "%vec2", "%dvec3", "%mat2"]),
    lambda children: st.lists(children, max_size=3) | st.tuples(children),
    max_leaves=8,
)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(TYPE_TREES)
def test_component_mask_is_the_union_of_the_slots(tree):
    declarations = ["OpDecorate %v Location 0"]
    type_name = declare_type(tree, declarations, count())
    type, decorations = parse_variable("\n".join(declarations), type_name)
    bits = [
        4 * slot.location + offset
        for slot in iter_location_slots(type, decorations)
        for offset in range(count_components(slot.type))
    ]
    assert compute_component_masks(count_locations(type))[type] == sum(1 << bit for bit in bits)
