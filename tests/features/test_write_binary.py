"""Write .spv replaces no file without consent."""

import pytest

import spvcore
from tests.support.lsp import ResponseError

PROMPT = "window/showMessageRequest"


@pytest.fixture(autouse=True)
def reset_editor(editor):
    editor.canned_responses.clear()
    editor.error_responses.clear()
    editor.unhandled_messages.clear()


@pytest.fixture
def binary(tmp_path):
    return tmp_path / "crash.spv"


@pytest.fixture
def buffer(shader, tmp_path):
    return shader(uri=(tmp_path / "crash.spvasm").as_uri())


@pytest.mark.parametrize(("choice", "error"), [({"title": "Cancel"}, None), (None, None), (None, "no dialogs")])
def test_existing_file_is_kept_without_confirmation(editor, buffer, binary, choice, error):
    binary.write_bytes(b"reproducer")
    editor.canned_responses[PROMPT], editor.error_responses[PROMPT] = choice, error
    with pytest.raises(ResponseError, match=error or "not confirmed"):
        editor.execute_command("spvls.writeSpv", buffer.uri)
    assert str(binary) in editor.wait_for_method(PROMPT)["message"]
    assert binary.read_bytes() == b"reproducer"


def test_existing_file_is_replaced_after_confirmation(editor, buffer, binary):
    binary.write_bytes(b"reproducer")
    editor.canned_responses[PROMPT] = {"title": "Replace"}
    editor.execute_command("spvls.writeSpv", buffer.uri)
    assert binary.read_bytes() == spvcore.assemble(buffer.text)


def test_own_output_is_replaced_without_a_prompt_until_it_is_modified(editor, buffer, binary):
    editor.execute_command("spvls.writeSpv", buffer.uri)
    buffer.replace_text("%float 0.5", "%float 0.25")
    editor.execute_command("spvls.writeSpv", buffer.uri)
    assert binary.read_bytes() == spvcore.assemble(buffer.text)
    binary.write_bytes(binary.read_bytes()[::-1])
    with pytest.raises(ResponseError, match="not confirmed"):
        editor.execute_command("spvls.writeSpv", buffer.uri)


def test_output_of_another_document_needs_confirmation(editor, shader, buffer, binary):
    editor.execute_command("spvls.writeSpv", buffer.uri)
    with pytest.raises(ResponseError, match="not confirmed"):
        editor.execute_command("spvls.writeSpv", shader("%float 0.5", "%float 0.25").uri, str(binary))


def test_error_count_of_an_invalid_module_is_reported(editor, buffer, binary):
    buffer.replace_text("%20 %part", "%20 %i")
    buffer.replace_text("%root %scale", "%root %int_0")
    assert editor.execute_command("spvls.writeSpv", buffer.uri) == {"path": str(binary), "errors": 2}
    expected = {"type": 2, "message": f"Wrote {binary}; the module is invalid (2 errors)"}
    assert editor.wait_for_method("window/showMessage") == expected


def test_hard_link_to_the_source_is_rejected(editor, buffer, binary, tmp_path):
    (tmp_path / "crash.spvasm").write_text(buffer.text)
    binary.hardlink_to(tmp_path / "crash.spvasm")
    with pytest.raises(ResponseError, match="overwrite the source"):
        editor.execute_command("spvls.writeSpv", buffer.uri)


def test_invalid_project_file_is_not_replaced_by_default_options(editor, shader, binary, tmp_path):
    (tmp_path / "spvls.toml").write_text("preserve-numeric-ids = yes")
    with pytest.raises(ResponseError, match=r"spvls\.toml"):
        editor.execute_command("spvls.writeSpv", shader(uri=(tmp_path / "crash.spvasm").as_uri()).uri)
    assert not binary.exists()


def test_truncated_binary_is_disassembled_with_an_error_message(editor, lights, binary):
    binary.write_bytes(spvcore.assemble(lights)[:-12])
    assert "OpLoopMerge" in editor.execute_command("spvls.disassemble", binary.as_uri())["text"]
    assert editor.wait_for_method("window/showMessage")["type"] == 1
