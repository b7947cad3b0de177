"""Edits are withheld while they could lose text or change what an operand references."""

import random

import pytest

import spvcore
from spvcore.ide.common.hazards import Hazard, HazardIndex
from spvcore.model import Module
from tests.support.edits import generate_edit
from tests.support.lsp import FULL_RANGE, ResponseError

BOOL = "       %bool = OpTypeBool\n"
BINDING = "               OpDecorate %light Binding 3\n"
UNUSED = (BOOL, BOOL + "%uint = OpTypeInt 32 0\n")
MISPLACED = (BINDING, "", BOOL, BOOL + BINDING)
RAW_ID = ("%root %scale", "%root !25")
UNCLOSED_STRING = ('}"', "}")
TITLES = {
    "removeUnused": "Remove unused declarations",
    "nameIds": "Give numeric ids friendly names",
    "sortSections": "Sort all sections",
}


def get_action_titles(buffer, kind):
    context = {"diagnostics": [], "only": [kind]}
    return [action["title"] for action in buffer.request_feature("codeAction", range=FULL_RANGE, context=context)]


@pytest.mark.parametrize(
    ("command", "changes", "reason"),
    [
        ("removeUnused", ("%ptr_power %light", "%ptr_power %ligth"), "line 56 has an undefined id"),
        ("removeUnused", ("%ptr_power %light", "%ptr_power light"), "line 56 has a malformed instruction"),
        ("removeUnused", RAW_ID, "line 50 has a raw word"),
        ("removeUnused", ("OpStore %colour %final", "OpUnknown(62, 3) %colour 25"), "raw word"),
        ("removeUnused", ("OpStore %colour %final", "!0x0003003e %colour 25"), "raw word"),
        ("removeUnused", UNCLOSED_STRING, "unclosed string"),
        ("nameIds", RAW_ID, "raw word"),
        ("nameIds", ("%20 %u", "%20%u"), "%20 in a malformed token"),
        ("nameIds", UNCLOSED_STRING, "unclosed string"),
        ("nameIds", ("; SPIR-V", "; spvls: --preserve-numeric-ids"), "--preserve-numeric-ids"),
        ("sortSections", RAW_ID, "raw word"),
        ("sortSections", UNCLOSED_STRING, "unclosed string"),
    ],
)
def test_rewrite_is_withheld_as_action_and_as_command(editor, shader, command, changes, reason):
    assert TITLES[command] in get_action_titles(shader(*UNUSED, *MISPLACED), "source")
    buffer = shader(*UNUSED, *MISPLACED, *changes)
    assert TITLES[command] not in get_action_titles(buffer, "source") + get_action_titles(buffer, "quickfix")
    editor.execute_command(f"spvls.{command}", buffer.uri)
    assert "workspace/applyEdit" not in [message["method"] for message in editor.unhandled_messages]
    assert reason in editor.wait_for_method("window/showMessage")["message"]


def test_raw_literal_withholds_nothing(shader):
    buffer = shader(*UNUSED, *MISPLACED, "%float 0.5", "%float !0x7fc00000")
    assert set(TITLES.values()) <= set(get_action_titles(buffer, "source"))


def test_sorting_is_offered_if_every_id_keeps_its_number(shader):
    text = "; spvls: --preserve-numeric-ids\n%1 = OpTypeFloat 32\n%2 = OpTypeVector !1 4\nOpCapability Linkage\n"
    assert TITLES["sortSections"] in get_action_titles(shader(text=text), "source")


@pytest.mark.parametrize(
    ("mistake", "title", "blocker"),
    [
        (MISPLACED, "Move to the annotations", RAW_ID),
        (("%i %int_1", "%i %int_4"), "Declare %int_4", RAW_ID),
        (('"main" %colour %uv', '"main" %colour'), "Add %uv to the entry point's interface", RAW_ID),
        (("OpFAdd", "OpFadd"), "Change to OpFAdd", UNCLOSED_STRING),
    ],
)
def test_quick_fix_is_withheld(shader, mistake, title, blocker):
    assert title in get_action_titles(shader(*mistake), "quickfix")
    assert title not in get_action_titles(shader(*mistake, *blocker), "quickfix")


@pytest.mark.parametrize(
    ("changes", "position", "new_name", "reason"),
    [
        (RAW_ID, "%2|0 = ", "total", "raw word"),
        (RAW_ID, "%su|m = ", "25", "raw word"),
        (UNCLOSED_STRING, "%su|m = ", "total", "unclosed string"),
        (("%20 %u", "%20 %sum.x"), "%su|m = ", "total", "line 73 has %sum in a malformed token"),
    ],
)
def test_rename_is_rejected(shader, changes, position, new_name, reason):
    buffer = shader(*changes)
    with pytest.raises(ResponseError, match=reason):
        buffer.request_feature("rename", position=buffer.find_cursor(position), newName=new_name)


def test_renaming_a_named_id_keeps_the_target_of_a_raw_id(shader):
    buffer = shader(*RAW_ID)
    expected = spvcore.assemble(buffer.text)
    [target] = buffer.request_feature("definition", position=buffer.find_cursor("!2|5"))
    position = target["range"]["start"]
    references = buffer.request_feature("references", position=position, context={"includeDeclaration": False})
    assert "!25" in [buffer.get_text(reference["range"]) for reference in references]
    assert "Id number: 25" in buffer.request_feature("hover", position=position)["contents"]["value"]
    buffer.apply_edits(buffer.request_feature("rename", position=position, newName="renamed")["changes"][buffer.uri])
    assert "%renamed = " in buffer.text
    assert "%root !25\n" in buffer.text
    assert spvcore.assemble(buffer.text) == expected


def test_flag_that_lacks_its_value_is_not_offered(shader):
    buffer = shader("; SPIR-V", "; spvls: --target-env webgpu", "Binding 3", "Binding 1000")
    assert "--bind" in buffer.wait_for_errors()[0]["message"]
    assert get_action_titles(buffer, "quickfix") == []


def test_flag_with_placeholder_value_is_not_offered(shader):
    text = """; spvls: --target-env webgpu
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %length SpecId 70000
%void = OpTypeVoid
%signature = OpTypeFunction %void
%uint = OpTypeInt 32 0
%length = OpSpecConstant %uint 4
%main = OpFunction %void None %signature
%entry = OpLabel
%sum = OpIAdd %uint %length %length
OpReturn
OpFunctionEnd
"""
    hints = [hint.value for diagnostic in spvcore.validate(text) for hint in diagnostic.fix_hints]
    assert "--spec 70000=VALUE" in hints
    assert get_action_titles(shader(text=text), "quickfix") == []


def test_no_id_is_reported_unused_while_a_raw_id_may_use_it(shader):
    buffer = shader(*UNUSED, *RAW_ID)
    assert "unused-id" not in [diagnostic["code"] for diagnostic in buffer.wait_for_diagnostics()]
    buffer.replace_text(*reversed(RAW_ID))
    assert [diagnostic["code"] for diagnostic in buffer.wait_for_diagnostics()] == ["unused-id"]


@pytest.mark.parametrize("seed", range(5))
def test_incremental_index_equals_a_fresh_one(lights, seed):
    rng, original = random.Random(seed), lights.replace(*RAW_ID)
    text, module = original, Module(original).run_pending_updates()
    index = HazardIndex(module, str)
    for _ in range(30):
        start, end, new_text = generate_edit(text, original, rng)
        prefixes = (text[:offset].replace("\r\n", "\n").replace("\r", "\n").split("\n") for offset in (start, end))
        module.apply_edit(*(spvcore.Position(len(lines) - 1, len(lines[-1])) for lines in prefixes), new_text)
        text = module.run_pending_updates().source.buffer.text
        fresh = HazardIndex(Module(text).run_pending_updates(), str)
        for kind in Hazard:
            assert index.describe_first([kind]) == fresh.describe_first([kind])
            assert len(index.get_instructions(kind)) == len(fresh.get_instructions(kind))
