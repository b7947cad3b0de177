"""Clients that are newer than the server, return errors, or declare few capabilities."""

import pytest

from tests.support.fixtures import SQUARES
from tests.support.large import generate_large_module
from tests.support.lsp import FULL_RANGE, ResponseError

WRONG_OPERAND = SQUARES.replace("%index %index", "%index %index_in")


def test_unknown_enumeration_values_are_tolerated(editor):
    text_document = {
        "documentSymbol": {"symbolKind": {"valueSet": [1, 27]}, "tagSupport": {"valueSet": [2]}},
        "publishDiagnostics": {"tagSupport": {"valueSet": [1, 3]}},
        "hover": {"contentFormat": ["asciidoc", "markdown"]},
        "completion": {"insertTextMode": 3, "completionItemKind": {"valueSet": [99]}},
        "rename": {"prepareSupportDefaultBehavior": 2},
    }
    workspace = {"workspaceEdit": {"resourceOperations": ["copy"], "failureHandling": "retry"}}
    editor.initialize(capabilities={"textDocument": text_document, "workspace": workspace}, trace="compact")
    buffer = editor.open_document(SQUARES)
    diagnostic = {"range": FULL_RANGE, "message": "from another server", "severity": 5, "tags": [3]}
    assert buffer.request_feature(
        "codeAction", range=FULL_RANGE, context={"diagnostics": [diagnostic], "triggerKind": 3}
    )
    position = buffer.find_cursor("Op|IMul")
    assert buffer.request_feature("hover", position=position)["contents"]["kind"] == "markdown"
    assert buffer.request_feature("completion", position=position, context={"triggerKind": 4})["items"]
    [item] = buffer.request_feature("prepareCallHierarchy", position=position)
    assert editor.send_request("callHierarchy/incomingCalls", {"item": item | {"kind": 27, "tags": [2]}}) == []
    with pytest.raises(ResponseError, match="malformed"):
        buffer.request_feature("completion", position=position, context={"triggerKind": "typed"})


def test_error_response_to_apply_edit_fails_the_command(editor):
    editor.error_responses["workspace/applyEdit"] = "the buffer is locked"
    buffer = editor.initialize(capabilities={"workspace": {"applyEdit": True}}).open_document(SQUARES)
    with pytest.raises(ResponseError, match="Check for webgpu: the buffer is locked"):
        editor.execute_command("spvls.setTarget", buffer.uri, "webgpu")


@pytest.mark.parametrize(("result", "error"), [({"success": False}, None), (None, "no windows")])
def test_failure_to_show_a_document_fails_the_command_with_the_path(editor, result, error):
    editor.canned_responses["window/showDocument"], editor.error_responses["window/showDocument"] = result, error
    buffer = editor.initialize(capabilities={"window": {"showDocument": {"support": True}}}).open_document(SQUARES)
    with pytest.raises(ResponseError, match=r"untitled\.wgsl, but the editor did not open it"):
        editor.execute_command("spvls.openWgsl", buffer.uri)
    editor.send_notification("exit", None)
    editor.process.wait()


def test_error_response_to_configuration_is_reported(editor):
    editor.error_responses["workspace/configuration"] = "no such section"
    editor.initialize(capabilities={"workspace": {"configuration": True}})
    assert "no such section" in editor.wait_for_method("window/showMessage")["message"]


def test_workspace_setting_cannot_put_a_link_in_a_message(editor):
    editor.initialize(initializationOptions={"settings": {"targetEnv": "[x](command:quit)"}})
    assert "[x] (command:quit)" in editor.wait_for_method("window/showMessage")["message"]


def test_rejected_progress_token_is_not_used(editor):
    editor.error_responses["window/workDoneProgress/create"] = "no progress"
    buffer = editor.initialize(capabilities={"window": {"workDoneProgress": True}}).open_document(
        generate_large_module(100_000)
    )
    editor.wait_for_method("window/workDoneProgress/create")
    buffer.request_feature("hover", position=buffer.get_position(0))
    assert "$/progress" not in [message.get("method") for message in editor.unhandled_messages]


def test_undeclared_features_are_not_sent(editor):
    buffer = editor.initialize().open_document(WRONG_OPERAND.replace("%void = ", "%spare = OpTypeBool\n%void = "))
    assert editor.capabilities["codeActionProvider"] is True
    error, hint = buffer.wait_for_diagnostics()
    assert (error["code"], hint["code"]) == ("operand-type", "unused-id")
    assert error.keys() == hint.keys() == {"range", "severity", "code", "source", "message"}
    assert error["message"].splitlines()[1].startswith("Line 25: ")
    position = buffer.find_cursor("Op|IMul")
    contents = buffer.request_feature("hover", position=position)["contents"]
    assert (contents["kind"], "`" in contents["value"]) == ("plaintext", False)
    items = buffer.request_feature("completion", position=position)["items"]
    assert {item["documentation"]["kind"] for item in items if "documentation" in item} == {"plaintext"}


@pytest.mark.parametrize("is_supported", [False, True])
def test_is_preferred_is_sent_only_if_declared(editor, is_supported):
    literals = {"codeActionKind": {"valueSet": ["quickfix"]}}
    code_action = {"codeActionLiteralSupport": literals, "isPreferredSupport": is_supported}
    editor.initialize(capabilities={"textDocument": {"codeAction": code_action}})
    buffer = editor.open_document(SQUARES.replace("OpIMul", "OpImul"))
    [fix] = buffer.request_feature("codeAction", range=FULL_RANGE, context={"diagnostics": [], "only": ["quickfix"]})
    assert ("isPreferred" in fix) == is_supported
