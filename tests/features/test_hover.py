import random
import re
import struct
import sys

import pytest

import spvcore
from spvcore.binary.assembler import compute_id_numbers
from spvcore.grammar import CORE, get_extended_set
from spvcore.ide.common.reference import get_summary
from spvcore.ide.hover.id_numbers import IdNumberIndex
from tests.support.edits import generate_edit_sequence
from tests.support.large import generate_large_module


def get_hover(buffer, marked):
    result = buffer.request_feature("hover", position=buffer.find_cursor(marked))
    return result and result["contents"]["value"]


def test_id_hover_shows_wgsl_before_properties(shader):
    shown = get_hover(shader(), "Store %colour %fi|nal")
    assert re.match(r"```wgsl\n.*total.* \* .*\n```\n\n- Type: `f32` \(`%float`\)", shown)
    assert "%final = OpFMul %float %20 %u" in shown


def test_function_and_a_struct_show_their_whole_declarations(shader):
    buffer = shader()
    assert re.match(r"```wgsl\nfn dim\(.*sqrt\(", get_hover(buffer, "%float %d|im %power"), re.S)
    assert re.search(r"```wgsl\nstruct Light \{.*tint", get_hover(buffer, "%Li|ght = "), re.S)


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("%root %sc|ale", "- Value: `0.5`"),
        ("%ptr_power %li|ght", "- Decorations: `DescriptorSet 0`, `Binding 3`"),
        ("FMul %float %2|0", "- WGSL name: `total`"),
        ("%Li|ght = ", "| 0 `power` | `f32` | 0 | 4 | 12 |\n| 1 `tint` | `vec4<f32>` | 16 | 16 |  |"),
        ("%li|ght = ", "| Member | Type | Offset | Size | Padding |"),
        ("%lo|op = ", "- Predecessors: `%entry`, `%step`"),
        ("%lo|op = ", "heads the loop construct, which merges at `%done`"),
        ("%st|ep = ", "begins the continue construct of `%loop`"),
        ("%do|ne = ", "- Merge block of: `%loop`"),
        ("%dimm|ed = ", "From `lights.frag`, line 2:\n```glsl\nreturn sqrt(x) * 0.5;\n```"),
        ("OpF|Add", "%result = OpFAdd <Result Type> <Operand 1> <Operand 2>\n```\n\nFloat `a + b`."),
        ("OpF|Add", "(https://registry.khronos.org/SPIR-V/specs/unified1/SPIRV.html#OpFAdd)"),
        ("%glsl Sq|rt", "The square root."),
        ("Origin|UpperLeft", "- ExecutionMode: 7\n- Capability: `Shader`"),
        ("Capability Sha|der", "- Implies: `Matrix`"),
        ("Pointer Out|put", "SPIRV.html#Storage_Class"),
        ("%float 0.|5", "- Bits: `0x3f000000`\n- Sign, exponent, fraction: `0 01111110 00000000000000000000000`"),
        ("Offset 1|6", "`Byte Offset` of `Offset`\n\n- Value: `16`\n- Bits: `0x00000010`"),
    ],
)
def test_hover_content_by_token_kind(shader, marked, expected):
    assert expected in get_hover(shader(), marked)


def test_opcode_says_which_version_it_needs(shader):
    assert "- Needs: SPIR-V 1.4" in get_hover(shader(text="%b = OpCopyLogical %t %a"), "OpCopy|")


def test_source_line_does_not_reach_past_its_block(shader):
    assert "lights.frag" not in get_hover(shader(), "%pow|er = ")


def test_number_and_words_are_those_of_the_binary(shader):
    buffer = shader()
    get_hover(buffer, "%fin|al = ")
    buffer.replace_text("%u = OpLoad", "%extra = OpUndef %float\n%u = OpLoad")
    shown = get_hover(buffer, "%fin|al = ")
    words = [int(word, 16) for word in re.search(r"Words: `(.*)`", shown)[1].split()]
    assert struct.pack("<5I", *words) in spvcore.assemble(buffer.text)
    assert f"- Id number: {words[2]}\n" in shown


@pytest.mark.parametrize("seed", range(4))
def test_id_numbers_follow_any_edits(lights, seed):
    analysis = spvcore.Analysis(lights)
    module, numbers, compared = analysis.module, IdNumberIndex(analysis.module), 0
    for start, end, new, _ in generate_edit_sequence(lights, random.Random(seed), 150):
        analysis.edit(start, end, new)
        followed = {
            id: number
            for inst in module.run_pending_updates().instructions
            for id, number in numbers.get_numbers(inst).items()
        }
        if not any(inst.template.diagnostics for inst in module.instructions):
            assert followed == compute_id_numbers(module)
            compared += 1
    assert compared > 10


def test_hover_works_beside_broken_lines_and_in_a_fragment(shader):
    text = '%u = OpTypeInt 32 0\n%two = OpConstant %u 2\nOpOops "\n%v = OpTypeVector %u 2\n'
    buffer = shader(text=text + "%pair = OpConstantComposite %v %two %two")
    assert "- Type: `vec2<u32>` (`%v`)\n- Value: `(2, 2)`" in get_hover(buffer, "%pa|ir")


def test_nothing_is_shown_in_a_comment(shader):
    assert get_hover(shader(), "; gath|er") is None


def test_shaders_strings_stay_text(shader):
    buffer = shader('"tint"', '"a|b`\n[x](y)"', "return sqrt", "``` sqrt")
    assert "| 1 `` a\\|b`\\n[x](y) `` |" in get_hover(buffer, "%Li|ght = ")
    assert "````glsl\n``` sqrt(x) * 0.5;\n````" in get_hover(buffer, "%dimm|ed = ")


def test_pipe_after_backslash_is_escaped_in_table(shader):
    assert r"| 1 `a\\x7cb` |" in get_hover(shader('"tint"', r'"a\\|b"'), "%Li|ght = ")


def test_every_core_and_glsl_instruction_has_a_summary():
    glsl = get_extended_set("GLSL.std.450")
    assert [spec for spec in CORE.by_opcode.values() if spec.requirement.version and not get_summary(spec)] == []
    assert [spec for spec in glsl.by_opcode.values() if not get_summary(spec, glsl)] == []


def test_numbering_an_id_after_an_edit_does_not_walk_the_module():
    def count_trace_events(lines):
        analysis = spvcore.Analysis(generate_large_module(lines)).run_pending_updates()
        module, numbers = analysis.module, IdNumberIndex(analysis.module)
        last = module.instructions[-1]
        numbers.get_numbers(module.instructions[-3])
        at = spvcore.Position(module.source.get_line_number(last) - 1, 0)
        analysis.edit(at, at, "%new = OpUndef %float\n")
        events = []
        previous = sys.gettrace()
        sys.settrace(trace := lambda *event: events.append(None) or trace)
        try:
            numbers.get_numbers(module.run_pending_updates().symbols["%new"].definition)
        finally:
            sys.settrace(previous)
        return len(events)

    assert count_trace_events(5000) < 1.2 * count_trace_events(500)


@pytest.mark.parametrize(
    ("operands", "expected"), [("0 0 0", "2D"), ("2 1 0", "2D arrayed"), ("1 1 1", "2D depth arrayed multisampled")]
)
def test_image_type_shows_depth_arrayed_and_multisampled(shader, operands, expected):
    buffer = shader(
        text=f"%float = OpTypeFloat 32\n%image = OpTypeImage %float 2D {operands} 1 Unknown\n%a = OpUndef %image"
    )
    assert f"image<{expected}, f32>" in get_hover(buffer, "%|a = ")


def test_layout_table_is_first_for_struct(shader):
    assert get_hover(shader(), "%Li|ght = ").startswith("| Member |")
