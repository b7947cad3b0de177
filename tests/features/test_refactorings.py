"""Refactorings, as an editor requests and applies them."""

import pytest

from tests.features.test_actions import apply_action, apply_fix, get_actions
from tests.support.lsp import LspClient, ResponseError

SUM = "%su|m = OpFAdd"
UNDEF_TITLE = "Replace %sum with OpUndef"


def get_refactorings(buffer, marked):
    cursor = buffer.find_cursor(marked)
    return get_actions(buffer, {"start": cursor, "end": cursor}, only=["refactor"])


def test_refactoring_is_applied_through_command(shader):
    buffer = shader()
    actions = get_refactorings(buffer, SUM)
    assert [*actions] == [
        "Replace all uses of %sum with %20",
        "Replace all uses of %sum with %part",
        UNDEF_TITLE,
        "Keep only what %sum depends on",
    ]
    apply_action(buffer, actions[UNDEF_TITLE])
    assert "%entry %undef_float %step" in buffer.text
    assert "; gather the light" in buffer.text
    assert buffer.wait_for_errors() == []


def test_refactoring_is_resolved(lights):
    code_action = {
        "codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["refactor"]}},
        "dataSupport": True,
        "resolveSupport": {"properties": ["edit"]},
    }
    with LspClient() as editor:
        capabilities = {"textDocument": {"codeAction": code_action}, "workspace": {"applyEdit": True}}
        buffer = editor.initialize(capabilities=capabilities).open_document(lights)
        assert editor.capabilities["codeActionProvider"]["resolveProvider"]
        action = get_refactorings(buffer, SUM)[UNDEF_TITLE]
        assert action.keys() == {"title", "kind", "data"}
        apply_action(buffer, editor.send_request("codeAction/resolve", action))
        assert "%entry %undef_float %step" in buffer.text
        buffer.replace_text("OpFMul", "OpFMull")
        for complete in get_actions(buffer, buffer.wait_for_errors()[0]["range"]).values():
            assert editor.send_request("codeAction/resolve", complete) == complete
        with pytest.raises(ResponseError, match="takes a uri"):
            editor.send_request("codeAction/resolve", action | {"data": [buffer.uri]})


def test_stale_refactoring_is_rejected(shader):
    buffer = shader()
    action = get_refactorings(buffer, SUM)[UNDEF_TITLE]
    buffer.replace_text("; SPIR-V\n", "")
    with pytest.raises(ResponseError, match="text has changed"):
        apply_action(buffer, action)


def test_refactorings_are_withheld_while_an_id_is_undefined(shader):
    assert get_refactorings(shader("%20 %u", "%20 %typo"), SUM) == {}


def test_duplicate_result_has_quick_fix(shader):
    buffer = shader("%final = OpFMul", "%u = OpFMul", "%colour %final", "%colour %u")
    apply_fix(buffer, "Give this %u a fresh id")
    assert "%u_1 = OpFMul %float %20 %u\n               OpStore %colour %u_1\n" in buffer.text


@pytest.mark.parametrize(
    ("changes", "title", "expected"),
    [
        (("   %fn_float = OpTypeFunction %float %float\n", ""), "Declare %fn_float", "OpTypeFunction %float %float\n"),
        (("None %fn_void", "None %99"), "Change to %fn_void", "None %fn_void"),
    ],
)
def test_undefined_function_type_has_quick_fix(shader, changes, title, expected):
    buffer = shader(*changes)
    apply_fix(buffer, title)
    assert expected in buffer.text
    assert buffer.wait_for_errors() == []


def test_rename_offers_to_change_debug_name(lights):
    workspace_edit = {"documentChanges": True, "changeAnnotationSupport": {}}
    with LspClient() as editor:
        buffer = editor.initialize(capabilities={"workspace": {"workspaceEdit": workspace_edit}}).open_document(lights)
        result = buffer.request_feature("rename", position=buffer.find_cursor("%2|0 = "), newName="light_sum")
        [optional] = (edit for edit in result["documentChanges"][0]["edits"] if "annotationId" in edit)
        assert (buffer.get_text(optional["range"]), optional["newText"]) == ('"total"', '"light_sum"')
        assert result["changeAnnotations"][optional["annotationId"]]["needsConfirmation"]
        result = buffer.request_feature("rename", position=buffer.find_cursor("%2|0 = "), newName="21")
        assert "changeAnnotations" not in result
