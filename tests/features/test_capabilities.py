"""Responses use only the capabilities that the client declares."""

import pytest

from tests.support.lsp import FULL_RANGE, LspClient, ResponseError

PLAINTEXT_FORMATS = ["plaintext"]
MINIMAL_CAPABILITIES = {
    "textDocument": {
        "hover": {"contentFormat": PLAINTEXT_FORMATS},
        "completion": {
            "completionItem": {"documentationFormat": PLAINTEXT_FORMATS},
            "completionList": {"itemDefaults": ["editRange"]},
        },
        "signatureHelp": {"signatureInformation": {"documentationFormat": PLAINTEXT_FORMATS}},
        "foldingRange": {"rangeLimit": 2},
    },
    "workspace": {"applyEdit": True},
}


@pytest.fixture(scope="module")
def editor():
    with LspClient() as started:
        yield started.initialize(capabilities=MINIMAL_CAPABILITIES)


def get_actions(buffer):
    return {
        action["title"]: action
        for action in buffer.request_feature("codeAction", range=FULL_RANGE, context={"diagnostics": []})
    }


def test_hover_is_returned_as_plain_text(shader):
    buffer = shader()
    contents = buffer.request_feature("hover", position=buffer.find_cursor("OpF|Add"))["contents"]
    assert contents["kind"] == "plaintext"
    assert "<Operand 2>\n\nFloat a + b." in contents["value"]
    assert contents["value"].endswith("\nhttps://registry.khronos.org/SPIR-V/specs/unified1/SPIRV.html#OpFAdd")


def test_signature_help_falls_back_to_string_labels(shader):
    buffer = shader()
    [signature] = buffer.request_feature("signatureHelp", position=buffer.find_cursor("OpFAdd |"))["signatures"]
    assert [parameter["label"] for parameter in signature["parameters"]][1:] == ["<Operand 1>", "<Operand 2>"]
    assert signature["documentation"] == {"kind": "plaintext", "value": "Float a + b."}


def test_completions_share_their_range(shader):
    buffer = shader()
    result = buffer.request_feature("completion", position=buffer.find_cursor("OpF|Add"))
    item = next(item for item in result["items"] if item["label"] == "OpFSub")
    assert buffer.get_text(result["itemDefaults"]["editRange"]) == "OpFAdd"
    assert (item["textEditText"], item["documentation"]["kind"]) == ("OpFSub", "plaintext")


def test_item_kinds_fall_back_to_initial_protocol_version(shader):
    buffer = shader()
    completions = buffer.request_feature("completion", position=buffer.find_cursor("Pointer |Uniform"))["items"]
    assert max(each["kind"] for each in [*completions, *buffer.request_feature("documentSymbol")]) <= 18


def test_folding_respects_range_limit(shader):
    assert len(shader().request_feature("foldingRange")) == 2


def test_fix_is_returned_as_a_command_that_works_once(editor, shader, lights):
    buffer = shader("OpFAdd", "OpFadd")
    fix = get_actions(buffer)["Change to OpFAdd"]
    editor.execute_command(fix["command"], *fix["arguments"])
    buffer.apply_edits(editor.wait_for_method("workspace/applyEdit")["edit"]["changes"][buffer.uri])
    assert buffer.text == lights
    with pytest.raises(ResponseError, match="has changed"):
        editor.execute_command(fix["command"], *fix["arguments"])


def test_rejected_workspace_edit_is_reported(lights):
    with LspClient() as editor:
        editor.canned_responses["workspace/applyEdit"] = {"applied": False, "failureReason": "read-only"}
        with pytest.raises(ResponseError, match="read-only"):
            editor.execute_command(
                "spvls.nameIds", editor.initialize(capabilities=MINIMAL_CAPABILITIES).open_document(lights).uri
            )


def test_editor_that_applies_no_edits_is_offered_none(lights):
    with LspClient() as editor:
        buffer = editor.initialize().open_document(lights.replace("OpFAdd", "OpFadd"))
        assert list(get_actions(buffer)) == ["Show WGSL", "Show control flow"]
        with pytest.raises(ResponseError, match="does not support workspace/applyEdit"):
            editor.execute_command("spvls.nameIds", buffer.uri)
