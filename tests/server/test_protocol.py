"""Every request gets exactly one response. These also hold each of pygls's private names that the server relies on."""

import subprocess
import sys

import pytest

from tests.support.fixtures import SQUARES
from tests.support.large import generate_large_module
from tests.support.lsp import LspClient, ResponseError

UNOPENED_POSITION = {"textDocument": {"uri": "untitled:none"}, "position": {"line": 0, "character": 0}}

FAILING_SERVER = """
import spvcore
from spvcore.validation.registry import rule
from spvls.lsp.registry import register_command
from spvls.lsp.server import Server

@rule("OpNop")
def raises(inst, cx):
    print("noise on stdout")
    raise KeyError("in a rule")

@register_command("unsendable")
async def unsendable(session):
    return {1j}

@register_command("raises")
async def raises(session):
    raise KeyError("in a command")

collect = spvcore.Analysis.collect_diagnostics
spvcore.Analysis.collect_diagnostics = lambda self: 1 / 0 if "boom" in self.module.source.buffer.text else collect(self)
Server().serve()
"""


def get_error_code(editor, method, params=None):
    with pytest.raises(ResponseError) as raised:
        editor.send_request(method, params)
    return raised.value.code


def test_requests_outside_life_cycle_are_rejected(editor):
    assert get_error_code(editor, "textDocument/hover", UNOPENED_POSITION) == -32002
    assert get_error_code(editor, "initialize", {}) == -32602
    editor.initialize()
    assert get_error_code(editor, "initialize", {"capabilities": {}}) == -32600
    assert editor.send_request("shutdown", None) is None
    assert get_error_code(editor, "textDocument/hover", UNOPENED_POSITION) == -32600
    editor.send_message(method="exit")
    assert editor.process.wait() == 0


def test_server_survives_invalid_requests_with_error_codes(editor):
    editor.initialize()
    for body, code in [(b"{oops", -32700), (b"[" * 100_000, -32700), (b"[1]", -32600), (b'{"id": null}', -32600)]:
        editor.send_bytes(body)
        assert editor.wait_for_message(lambda message: message.get("id", 0) is None)["error"]["code"] == code
    editor.send_message(id="bare", method="no/such")
    assert editor.wait_for_message(lambda message: message.get("id") == "bare")["error"]["code"] == -32601
    assert get_error_code(editor, "textDocument/didOpen", {}) == -32601
    assert get_error_code(editor, "textDocument/hover", {"position": "here"}) == -32602
    assert (
        get_error_code(editor, "textDocument/hover", UNOPENED_POSITION | {"position": {"line": -1, "character": 0}})
        == -32602
    )
    for command, arguments in [("no.such", []), ("spvls.showWgsl", []), ("spvls.showWgsl", [None])]:
        assert (
            get_error_code(editor, "workspace/executeCommand", {"command": command, "arguments": arguments}) == -32602
        )
    editor.send_notification("textDocument/didChange", {"nonsense": True})
    editor.send_notification("$/unknown", None)
    assert editor.send_request("textDocument/hover", UNOPENED_POSITION) is None
    assert editor.unhandled_messages == []


def test_cancelled_request_is_answered_once(editor):
    buffer = editor.initialize().open_document(generate_large_module(30_000))
    request = editor.start_request("workspace/executeCommand", {"command": "spvls.showWgsl", "arguments": [buffer.uri]})
    editor.send_notification("$/cancelRequest", {"id": request})
    with pytest.raises(ResponseError) as raised:
        editor.wait_for_result(request)
    assert raised.value.code == -32800
    assert buffer.wait_for_errors() == []
    assert editor.unhandled_messages == []


def test_request_that_waits_for_a_document_is_answered_when_it_closes(editor):
    buffer = editor.initialize().open_document(generate_large_module(60_000))
    request = editor.start_request("workspace/executeCommand", {"command": "spvls.showWgsl", "arguments": [buffer.uri]})
    buffer.close()
    with pytest.raises(ResponseError):
        editor.wait_for_result(request)


def test_server_ends_when_its_input_does(editor):
    editor.initialize().process.stdin.close()
    assert editor.process.wait(60) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="only the closing of stdin is watched there")
def test_server_ends_when_its_editor_does(editor):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as parent:
        editor.initialize(processId=parent.pid).open_document(SQUARES).wait_for_diagnostics()
        parent.kill()
    assert editor.process.wait(60) == 1


def test_internal_error_keeps_text_and_is_reported_once():
    with LspClient([sys.executable, "-c", FAILING_SERVER]) as editor:
        buffer = editor.initialize().open_document(SQUARES.replace("OpReturn", "OpNop\nOpReturn"))
        assert [error["code"] for error in buffer.wait_for_errors()] == ["internal-error"]
        for old, new in [("OpNop", "; boom"), ("boom", "boom again")]:
            buffer.replace_text(old, new)
            assert [error["code"] for error in buffer.wait_for_errors()] == ["internal-error"]
        assert [message["method"] for message in editor.unhandled_messages] == ["window/showMessage"]
        buffer.replace_text("; boom again", "")
        assert buffer.wait_for_errors() == []
        for command in ("unsendable", "raises"):
            assert get_error_code(editor, "workspace/executeCommand", {"command": command}) == -32603
