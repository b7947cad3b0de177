import random
import re
from itertools import pairwise

import pytest

import spvcore
from tests.support.edits import generate_edit_sequence
from tests.support.lsp import FULL_RANGE

MODEL = "               OpMemoryModel Logical GLSL450\n"
BINDING = "               OpDecorate %light Binding 3\n"
SCALE = "      %scale = OpConstant %float 0.5\n"
BOOL = "       %bool = OpTypeBool\n"


def get_actions(buffer, span, **context):
    return {
        a["title"]: a for a in buffer.request_feature("codeAction", range=span, context={"diagnostics": []} | context)
    }


def apply_action(buffer, action):
    if "command" in action:
        buffer.editor.execute_command(action["command"]["command"], *action["command"]["arguments"])
        action = buffer.editor.wait_for_method("workspace/applyEdit")
    buffer.apply_edits(action["edit"]["changes"][buffer.uri])


def apply_fix(buffer, title):
    apply_action(buffer, get_actions(buffer, buffer.wait_for_errors()[0]["range"], only=["quickfix"])[title])


def apply_rewrite(buffer, title):
    top = buffer.get_position(0)
    apply_action(buffer, get_actions(buffer, {"start": top, "end": top}, only=["source"])[title])


@pytest.mark.parametrize(
    ("changes", "title"),
    [
        ((MODEL, "", BOOL, BOOL + MODEL), "Move to the memory model"),
        ((BINDING, "", "      %where =", BINDING + "      %where ="), "Sort all sections"),
        ((BOOL, "", "      %where =", BOOL + "      %where ="), "Move to the types, constants and global variables"),
        (('"main" %colour %uv', '"main"'), "Add %colour and %uv to the entry point's interface"),
        (("%20 %part", "%20 %prat"), "Change to %part"),
        (("OpFAdd", "OpFadd"), "Change to OpFAdd"),
        (("Pointer Uniform", "Pointer Unifrom"), "Change to Uniform"),
        (("%float 0.5", "%float 0.5f"), "Change to 0.5"),
        (("%int 1\n", "%int 1.0\n"), "Change to 1"),
    ],
)
def test_quick_fix_restores_original_text(shader, lights, changes, title):
    buffer = shader(*changes)
    apply_fix(buffer, title)
    assert buffer.wait_for_errors() == []
    assert sorted(buffer.text.splitlines()) == sorted(lights.splitlines())


@pytest.mark.parametrize(
    ("changes", "title", "expected"),
    [
        ((BOOL, BOOL + "%f64 = OpTypeFloat 64\n"), "Add OpCapability Float64", "Shader\n               OpCapability"),
        ((MODEL, '%n = OpExtInstImport "NonSemantic.X"\n' + MODEL), 'Add OpExtension "SPV_KHR_non_semantic_info"', ""),
        (('"main" %colour', '"main" %light %colour'), "Set the module's version to 1.4", "; Version: 1.4"),
        (("%float 0.5", "%float -inf"), "Change to -0x1p+128", ""),
        (("%int 1\n", "%int 4294967295\n"), "Change to 0xffffffff", ""),
        (("%i %int_1", "%i %uint_4"), "Declare %uint_4", "%uint = OpTypeInt 32 0\n     %uint_4 = OpConstant %uint 4\n"),
        (("%root %scale", "%root %f32_n1_5"), "Declare %f32_n1_5", "%f32_n1_5 = OpConstant %float -1.5\n"),
        (("%root = OpExtInst %float", "%root = OpExtInst %f32"), "Change to %float", ""),
        ((BOOL, "%p = OpTypePointer Private %_arr_v2uint_uint_3\n" + BOOL), "Declare %_arr_v2uint_uint_3", "%uint 2"),
    ],
)
def test_quick_fix_adds_missing_declaration(shader, changes, title, expected):
    buffer = shader(*changes)
    apply_fix(buffer, title)
    assert buffer.wait_for_errors() == []
    assert expected in buffer.text


def test_fix_can_add_the_flag_that_allows_something(shader):
    buffer = shader("; SPIR-V", "; spvls: --target-env vulkan1.1", "Offset 16", "Offset 4")
    apply_fix(buffer, "Use --scalar-block-layout for this file")
    assert buffer.wait_for_errors() == []
    assert buffer.text.startswith("; spvls: --target-env vulkan1.1 --scalar-block-layout\n")


def test_quick_fix_preserves_line_terminators(shader, lights):
    buffer = shader(text=(lights + "OpCapability Int64 ; wide").replace("\n", "\r\n"))
    apply_fix(buffer, "Move to the capabilities")
    assert "Shader\r\nOpCapability Int64 ; wide\r\n" in buffer.text
    assert buffer.wait_for_errors() == []


def test_sorting_moves_comments_and_keeps_header(shader):
    buffer = shader(text="; Version: 1.0\n%b = OpTypeBool\n; why\nOpCapability Linkage OpMemoryModel Logical Simple")
    apply_rewrite(buffer, "Sort all sections")
    assert (
        buffer.text == "; Version: 1.0\n; why\nOpCapability Linkage\n OpMemoryModel Logical Simple\n%b = OpTypeBool\n"
    )


def test_numeric_ids_get_friendly_names_and_the_binary_stays(shader, lights):
    numbers = {"%float": "%1", "%v4float": "%2", "%scale": "%3", "%main": "%4", "%ptr_in": "%5", "%u": "%total"}
    buffer = shader(text=re.sub(r"%\w+", lambda id: numbers.get(id[0], id[0]), lights))
    apply_rewrite(buffer, "Give numeric ids friendly names")
    assert {"%v4float", "%float_0_5", "%main", "%_ptr_Input_float", "%total_0"} <= set(buffer.text.split())
    assert spvcore.assemble(buffer.text) == spvcore.assemble(lights)


def test_unused_declarations_are_removed_transitively(shader, lights):
    unused = "%uint = OpTypeInt 32 0\n%four = OpConstant %uint 4\n%row = OpTypeArray %float %four\n"
    buffer = shader(SCALE, SCALE + unused, BINDING, BINDING + "OpDecorate %row ArrayStride 4\n")
    apply_rewrite(buffer, "Remove unused declarations")
    assert buffer.text == lights


def test_removing_a_declaration_leaves_its_comments(shader, lights):
    buffer = shader(SCALE, SCALE + "%long = OpTypeInt ; why\n  64 0 ; spvls: --target-env vulkan1.2\n")
    apply_rewrite(buffer, "Remove unused declarations")
    assert buffer.text == lights.replace(SCALE, SCALE + "; why\n; spvls: --target-env vulkan1.2\n")


@pytest.mark.parametrize("seed", range(3))
def test_no_action_loses_a_comment_or_overlaps_itself(editor, shader, lights, seed):
    commented = re.sub(r"(?m)^( *(%\w+ = )?Op(?!Source).*)$", lambda line: f"{line[0]} ; #{line.start()}#", lights)
    performed = 0
    for *_, text in generate_edit_sequence(commented, random.Random(seed), 25):
        offered = get_actions(shader(text=text), FULL_RANGE, only=["quickfix"]).values()
        changes = [action["edit"]["changes"] for action in offered if "edit" in action]
        for name in ("sortSections", "nameIds", "removeUnused"):
            editor.unhandled_messages.clear()
            editor.execute_command(f"spvls.{name}", shader(text=text).uri)
            changes += [
                m["params"]["edit"]["changes"]
                for m in editor.unhandled_messages
                if m["method"] == "workspace/applyEdit"
            ]
        for [edits] in map(dict.values, changes):
            buffer = shader(text=text)
            spans = sorted([buffer.get_offset(edit["range"][end]) for end in ("start", "end")] for edit in edits)
            assert all(before[1] <= after[0] for before, after in pairwise(spans))
            buffer.apply_edits(edits)
            assert extract_comments(buffer.text) == extract_comments(text)
            performed += 1
    assert performed > 10


def extract_comments(text):
    return sorted(re.findall(r"; #\d+#", text))


def test_host_visible_declarations_are_not_unused(shader):
    buffer = shader(SCALE, SCALE + "%knob = OpSpecConstant %int 4\n", BINDING, BINDING + "OpDecorate %knob SpecId 0\n")
    top = buffer.get_position(0)
    assert "Remove unused declarations" not in get_actions(buffer, {"start": top, "end": top})
