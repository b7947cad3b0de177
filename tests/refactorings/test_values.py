"""Deleting dead code, replacing values, and changing ids."""

import pytest

from spvcore import Position, ide
from tests.support.refactorings import list_edits, open_document

SUM = """
    %x = OpLoad %int %in
    %sum = OpIAdd %int %x %one
    %twice = OpIMul %int %sum %sum
    OpStore %out %twice
    OpReturn
"""


def format_function(name, body=""):
    return f"%{name} = OpFunction %void None %fn\n%{name}_entry = OpLabel\n{body}OpReturn\nOpFunctionEnd\n"


def test_dead_instructions_exclude_side_effects(make_shader):
    annotations = "OpDecorate %group RelaxedPrecision\n%group = OpDecorationGroup\nOpGroupDecorate %group %sum %y\n"
    shader = make_shader(
        """
        %unused = OpVariable %ptr_local Function
        %x = OpLoad %int %in
        %sum = OpIAdd %int %x %one
        %y = OpLoad %int %in Volatile
        OpReturn
        """,
        annotations,
    )
    shader.apply_action("Delete dead instructions").assert_body("%y = OpLoad %int %in Volatile\nOpReturn")
    assert "OpGroupDecorate %group %y\n" in shader.text
    assert "Delete dead instructions" not in shader.get_titles()


def test_uncalled_functions_are_deleted_transitively(make_shader):
    body, used = "%call = OpFunctionCall %void %used\nOpReturn", format_function("used")
    unused = format_function("leaf") + format_function("caller", "%inner = OpFunctionCall %void %leaf\n")
    shader = make_shader(body, 'OpName %leaf "leaf"\n', unused + used).apply_action("Delete uncalled functions")
    assert shader.text == make_shader(body, "", used).text


def test_uses_are_replaced_with_operand(make_shader):
    shader = make_shader(SUM).apply_action("Replace all uses of %sum with %x", "%sum")
    assert shader.text == make_shader(SUM.replace("    %sum = OpIAdd %int %x %one\n", "").replace("%sum", "%x")).text


@pytest.mark.parametrize(
    ("replacement", "reason"),
    [("%twice", "does not dominate"), ("%true", "not a value of type %int"), ("%typo", "not defined")],
)
def test_invalid_replacement_is_rejected(make_shader, replacement, reason):
    shader = make_shader(SUM)
    with pytest.raises(ide.OperationRejected, match=reason):
        list_edits(open_document(shader.text), "replaceUses", shader.find_position("%sum"), replacement)


def test_undef_is_declared_once(make_shader):
    shader = make_shader(SUM.replace("%sum %sum", "%sum %x"))
    shader.apply_action("Replace %sum with OpUndef", "OpIAdd").apply_action("Replace %x with OpUndef", "OpLoad")
    shader.assert_body("%twice = OpIMul %int %undef_int %undef_int\nOpStore %out %twice\nOpReturn")
    assert shader.text.count("OpUndef") == 1


def test_pointer_is_not_replaced_with_undef(make_shader):
    shader = make_shader("%local = OpVariable %ptr_local Function\nOpStore %local %one\nOpReturn")
    assert not any("OpUndef" in title for title in shader.get_titles("%local"))


@pytest.mark.parametrize(("old", "new"), [("%x", "%x_1"), ("%7", "%8")])
def test_fresh_id_takes_only_dominated_uses(make_shader, old, new):
    body = """
        {0} = OpLoad %int %in
        OpSelectionMerge %join None
        OpBranchConditional %true %then %join
        %then = OpLabel
        {1} = OpIAdd %int {0} %one
        OpStore %other {1}
        OpBranch %join
        %join = OpLabel
        %y = OpPhi %int {0} %entry {1} %then
        OpStore %out {0}
        OpReturn
    """
    shader = make_shader(body.format(old, old))
    assert "Delete dead instructions" not in shader.get_titles()
    shader.apply_action(f"Give this {old} a fresh id", "OpIAdd").assert_body(body.format(old, new))


def test_renumbering_follows_definition_order(make_shader):
    body = SUM.replace("%x", "{0}").replace("%twice", "{1}")
    shader = make_shader(body.format("%40", "%1")).apply_action("Renumber ids")
    shader.assert_body(body.format("%1", "%2"))
    assert not {"Renumber ids", "Give numeric ids friendly names"} & set(shader.get_titles())


def test_renumbering_is_offered_after_edit_leaves_gap():
    [action] = (action for action in ide.SOURCE_ACTIONS if action.name == "renumberIds")
    document = open_document("%1 = OpTypeVoid\n%2 = OpTypeBool\n%3 = OpTypeSampler\n")
    assert not action.is_available(document)
    document.apply_edit(ide.Range(Position(1, 0), Position(2, 0)), "")
    document.module.run_pending_updates()
    assert action.is_available(document)


def test_debug_information_is_stripped(make_shader):
    annotations = '%file = OpString "a.frag"\nOpSource GLSL 450 %file\nOpName %x "x"\n'
    shader = make_shader(f"    OpLine %file 1 1{SUM}", annotations).apply_action("Strip debug information")
    assert shader.text == make_shader(SUM).text


def test_debug_name_follows_id(make_shader):
    shader = make_shader(SUM, 'OpName %sum "old"\n').apply_action('Change the OpName to "sum"', "%sum")
    assert 'OpName %sum "sum"\n' in shader.text
    assert not any("OpName" in title for title in shader.get_titles("%sum"))
