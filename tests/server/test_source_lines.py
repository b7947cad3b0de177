"""The editor shows the high-level source line of an error."""

from tests.support.fixtures import SQUARES


def test_error_follows_edits_to_its_line_information(editor):
    text = SQUARES.replace("OpMemberName", '%file = OpString "squares.hlsl"\nOpMemberName')
    buffer = editor.initialize().open_document(text.replace("%square = OpIMul", "OpLine %file 12 3\n%square = OpFMul"))
    assert "compiled from squares.hlsl:12" in str(buffer.wait_for_errors())
    buffer.replace_text("%file 12", "%file 40")
    assert "compiled from squares.hlsl:40" in str(buffer.wait_for_errors())
