"""The computed offsets, sizes and padding of structure members, and their agreement with the validator."""

from hypothesis import given, settings
from hypothesis import strategies as st

import spvcore
from spvcore.model.buffer_layout import LayoutCalculator, LayoutRules, round_up

SIZES_AND_ALIGNMENTS = {"%f32": (4, 4), "%vec2": (8, 8), "%vec3": (12, 16), "%vec4": (16, 16)}
"""The size and std430 alignment of each type."""


def make_shader(members, offsets):
    decorations = "\n".join(f"OpMemberDecorate %Data {index} Offset {offset}" for index, offset in enumerate(offsets))
    return f"""; spvls: --target-env vulkan1.0
        OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Vertex %main "main"
        OpDecorate %Data Block
        {decorations}
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %f32 = OpTypeFloat 32
        %vec2 = OpTypeVector %f32 2
        %vec3 = OpTypeVector %f32 3
        %vec4 = OpTypeVector %f32 4
        %Data = OpTypeStruct {" ".join(members)}
        %pointer = OpTypePointer PushConstant %Data
        %data = OpVariable %pointer PushConstant
        %main = OpFunction %void None %fn
        %entry = OpLabel
        OpReturn
        OpFunctionEnd
    """


def get_layout_rows(text, rules):
    (struct,) = spvcore.Analysis(text).run_pending_updates().module.find_by_opcode("OpTypeStruct")
    layouts = LayoutCalculator(rules).get_member_layouts(struct.result.info.declared_type)
    return [(layout.member, layout.offset, layout.size, layout.alignment, layout.padding) for layout in layouts]


def test_member_layouts_are_sorted_by_offset_and_include_padding():
    text = make_shader(["%vec2", "%f32", "%vec3"], [32, 0, 16])
    assert get_layout_rows(text, LayoutRules()) == [(1, 0, 4, 4, 12), (2, 16, 12, 16, 4), (0, 32, 8, 8, 0)]


def test_overlap_is_negative_padding():
    assert get_layout_rows(make_shader(["%vec3", "%f32"], [0, 8]), LayoutRules(is_scalar=True)) == [
        (0, 0, 12, 4, -4),
        (1, 8, 4, 4, 0),
    ]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(sorted(SIZES_AND_ALIGNMENTS)), min_size=2, max_size=6), st.data())
def test_std430_offsets_are_valid_and_minimal(members, data):
    offsets, end = [], 0
    for size, alignment in map(SIZES_AND_ALIGNMENTS.get, members):
        offsets.append(round_up(end, alignment))
        end = offsets[-1] + size
    assert spvcore.validate(make_shader(members, offsets)) == []
    offsets[data.draw(st.integers(1, len(members) - 1))] -= 4
    assert [diagnostic.code for diagnostic in spvcore.validate(make_shader(members, offsets))] == ["block-layout"]
