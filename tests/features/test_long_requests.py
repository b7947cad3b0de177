"""A request whose cost grows with the module covers all of it, lets later requests pass, and can be cancelled."""

import pytest
from lsprotocol.types import LSPErrorCodes

from tests.support.large import generate_large_module
from tests.support.lsp import ResponseError

WHOLE_FILE = {"start": {"line": 0, "character": 0}, "end": {"line": 10**6, "character": 0}}
LARGE_MODULE = generate_large_module(6000)


@pytest.fixture
def buffer(shader):
    buffer = shader(text=LARGE_MODULE)
    buffer.replace_text("OpMemoryModel", "; edited\nOpMemoryModel")
    buffer.wait_for_diagnostics()
    return buffer


@pytest.fixture
def running_comparison(editor, shader, buffer):
    """The id of a request that takes hundreds of times as long as a round trip to the server."""
    other = shader(text=LARGE_MODULE.replace("OpFAdd", "OpFSub"))
    other.wait_for_diagnostics()
    params = {"command": "spvls.compare", "arguments": [other.uri, buffer.uri, "wgsl"]}
    request_id = editor.start_request("workspace/executeCommand", params)
    # The response to a later command shows that the comparison has started, and has paused.
    editor.execute_command("spvls.targets")
    return request_id


def test_hints_and_outline_cover_the_whole_file_after_an_edit(buffer):
    last_label_line = buffer.get_position(buffer.text.rindex("OpLabel"))["line"]
    last_block = buffer.request_feature("documentSymbol")[-1]["children"][-1]
    assert last_block["range"]["start"]["line"] == last_label_line
    assert buffer.request_feature("inlayHint", range=WHOLE_FILE)[-1]["position"]["line"] > last_label_line


def test_comparison_can_be_cancelled(editor, running_comparison):
    editor.send_notification("$/cancelRequest", {"id": running_comparison})
    with pytest.raises(ResponseError) as raised:
        editor.wait_for_result(running_comparison)
    assert raised.value.code == LSPErrorCodes.RequestCancelled


def test_edit_fails_the_comparison(editor, buffer, running_comparison):
    buffer.replace_text("; edited", "; edited again")
    with pytest.raises(ResponseError) as raised:
        editor.wait_for_result(running_comparison)
    assert raised.value.code == LSPErrorCodes.ContentModified
