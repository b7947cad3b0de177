import sys

import pytest
import pytest_lsp
from lsprotocol import types

from tests.support.fixtures import SQUARES
from tests.support.large import generate_large_module

STATUS = {"initializationOptions": {"status": True}}
PLAIN = SQUARES.replace("; spvls:", ";")


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig(server_command=[sys.executable, "-m", "spvls"]))
async def client(lsp_client: pytest_lsp.LanguageClient):
    await lsp_client.initialize_session(types.InitializeParams(pytest_lsp.client_capabilities("visual-studio-code")))
    yield
    await lsp_client.shutdown_session()


async def test_diagnostics_include_codes_and_related_information(client):
    uri, text = "file:///my%20shaders/carr%C3%A9.spvasm", SQUARES.replace("%index %index", "%index %index_in")
    client.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "spvasm", 1, text)))
    await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    [error] = client.diagnostics[uri]
    assert (error.code, error.range.start.line) == ("operand-type", 28)
    assert [place.location.range.start.line for place in error.related_information] == [23]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_edits_and_ranges_are_in_the_clients_encoding(editor, encoding):
    buffer = editor.initialize(encoding).open_document(SQUARES.replace('"values"', '"é😀" OpName %main "main"'))
    assert editor.capabilities["positionEncoding"] == encoding
    buffer.replace_text("OpName %main", "OpName %mian")
    assert [buffer.get_text(error["range"]) for error in buffer.wait_for_errors()] == ["%mian"]


def test_every_version_is_published_and_closing_clears(editor):
    buffer = editor.initialize().open_document(SQUARES)
    assert buffer.wait_for_diagnostics() == []
    buffer.replace_text("by hand", "with care")
    assert buffer.wait_for_diagnostics() == []
    buffer.close()
    assert editor.wait_for_method("textDocument/publishDiagnostics") == {"uri": buffer.uri, "diagnostics": []}


def test_change_may_be_the_whole_text(editor):
    buffer = editor.initialize().open_document("OpNonsense")
    buffer.version = 2
    document = {"uri": buffer.uri, "version": 2}
    editor.send_notification(
        "textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": SQUARES}]}
    )
    assert buffer.wait_for_diagnostics() == []


def test_unused_id_is_tagged_unnecessary(editor):
    editor.initialize(capabilities={"textDocument": {"publishDiagnostics": {"tagSupport": {"valueSet": [1]}}}})
    buffer = editor.open_document(SQUARES.replace("%slot %square", "%slot %index"))
    assert [(buffer.get_text(d["range"]), d["code"], d["tags"]) for d in buffer.wait_for_diagnostics()] == [
        ("%square", "unused-id", [1])
    ]


def test_only_the_200_nearest_the_last_edit_are_sent_with_a_count_of_the_rest(editor):
    stores = "".join(f"OpStore %gone{n} %square\n" for n in range(500))
    buffer = editor.initialize().open_document(SQUARES.replace("               OpReturn", stores + "OpReturn"))
    buffer.replace_text("%gone400", "%lost400")
    *errors, rest = buffer.wait_for_diagnostics()
    assert (len(errors), buffer.get_text(errors[0]["range"])) == (200, "%lost400")
    assert "300 more errors" in rest["message"]


def test_edits_during_a_long_load_are_kept_and_no_earlier_version_follows(editor):
    buffer = editor.initialize(capabilities={"window": {"workDoneProgress": True}}).open_document(
        generate_large_module(100_000)
    )
    buffer.replace_text("%old900 %scaled900", "%old900 %scaled")
    buffer.replace_text("%old3 %scaled3", "%old3 %limit3")
    while len(errors := buffer.wait_for_errors()) < 2:
        pass
    assert sorted(buffer.get_text(error["range"]) for error in errors) == ["%limit3", "%scaled"]
    assert [editor.wait_for_method("$/progress")["value"]["kind"] for _ in range(2)] == ["begin", "end"]


def test_editor_settings_apply_live_and_a_bad_one_is_reported(editor):
    editor.canned_responses["workspace/configuration"] = [{"targetEnv": "vulkan1.2"}]
    editor.initialize(capabilities={"workspace": {"configuration": True}}, **STATUS)
    editor.wait_for_method("workspace/configuration")
    editor.open_document(PLAIN)
    assert editor.wait_for_method("spvls/status")["target"] == "vulkan1.2"
    editor.send_notification(
        "workspace/didChangeConfiguration", {"settings": {"spvls": {"flags": ["--target-env vulkan1.0"]}}}
    )
    status = editor.wait_for_method("spvls/status")
    assert (status["target"], status["spirv"], status["errors"]) == ("vulkan1.0", "1.0", 1)
    editor.send_notification("workspace/didChangeConfiguration", {"settings": {"spvls": {"targetEnv": "metal"}}})
    assert "metal" in editor.wait_for_method("window/showMessage")["message"]


def test_project_file_applies_live_and_a_bad_one_is_an_error(editor, tmp_path):
    folder = tmp_path / "mes shaders é"
    folder.mkdir()
    project = folder / "spvls.toml"
    project.write_text('target-env = "vulkan1.3"')
    buffer = editor.initialize(**STATUS).open_document(PLAIN, (folder / "a.spvasm").as_uri())
    assert (buffer.wait_for_errors(), editor.wait_for_method("spvls/status")["target"]) == ([], "vulkan1.3")
    (tmp_path / "draft").write_text('\ntarget-env = "metal"')
    (tmp_path / "draft").replace(project)
    assert "spvls.toml:2: target-env" in buffer.wait_for_errors()[0]["message"]


def test_project_file_applies_to_the_disassembly_of_a_binary(editor, tmp_path):
    (tmp_path / "spvls.toml").write_text('target-env = "vulkan1.3"')
    editor.initialize(**STATUS).open_document(PLAIN, f"spvls-disassembly:{tmp_path.as_posix()}/a.spv.spvasm")
    assert editor.wait_for_method("spvls/status")["target"] == "vulkan1.3"
