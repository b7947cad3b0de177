"""An opened .spv shows its own id numbers and byte offsets, and can be saved."""

import re
import struct

import pytest

import spvcore
from tests.binary.test_round_trip import SPARSE_MODULE, build_binary
from tests.support.lsp import ResponseError

WHOLE_FILE = {"start": {"line": 0, "character": 0}, "end": {"line": 10**6, "character": 0}}
ADD_OFFSET = build_binary().index(struct.pack("<3I", 5 << 16 | 128, 50, 22))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "sum.comp.spv"


@pytest.fixture
def open_binary(editor, shader, path):
    def open_text_as_binary(text=SPARSE_MODULE, bound=60):
        path.write_bytes(build_binary(text, bound))
        return shader(text=editor.execute_command("spvls.disassemble", path.as_uri())["text"], uri=path.as_uri())

    return open_text_as_binary


def test_hover_has_the_number_offset_and_words(open_binary):
    buffer = open_binary()

    def get_hover(marked):
        return buffer.request_feature("hover", position=buffer.find_cursor(marked))["contents"]["value"]

    assert "Id number: 40" in get_hover("%ma|in = ").replace("*", "")
    assert f"{ADD_OFFSET:#x}" in get_hover("%2|2 = ")
    assert "00050080 00000032 00000016 00000009 00000009" in get_hover("%2|2 = ")


def test_diagnostic_has_the_numbers_and_offset(open_binary):
    (error,) = open_binary(SPARSE_MODULE.replace("%50 %9 %9", "%50 %9 %7")).wait_for_errors()
    assert "%total is id 7" in error["message"]
    assert f"byte offset {ADD_OFFSET:#x})" in error["message"]


@pytest.mark.parametrize(("bound", "reason"), [(50, "greater than the largest id, 50"), (2**31, "the limit is")])
def test_invalid_bound_is_an_error(open_binary, bound, reason):
    (error,) = open_binary(bound=bound).wait_for_errors()
    assert (error["code"], error["range"]["start"]["line"]) == ("bad-binary", 3)
    assert reason in error["message"]


@pytest.mark.parametrize("added", ["%new = OpUndef %uint", "%new = OpUndef %uint ; id 9", "%new = OpUndef %uint ; why"])
def test_new_id_keeps_the_number_that_hover_shows_after_saving(editor, open_binary, path, added):
    buffer = open_binary()

    def save_buffer():
        buffer.apply_edits(buffer.request_feature("willSaveWaitUntil", reason=1))
        editor.execute_command("spvls.saveBinary", path.as_uri(), buffer.text)
        return spvcore.disassemble(path.read_bytes())

    def get_number(marked):
        hover = buffer.request_feature("hover", position=buffer.find_cursor(marked))["contents"]["value"]
        return re.search(r"Id number\W+(\d+)", hover)[1]

    buffer.replace_text("OpStore", f"{added}\nOpStore")
    assert get_number("%ne|w") == "60"
    assert "%60 = OpUndef" in save_buffer()
    buffer.replace_text("%22 = ", "%earlier = OpCopyObject %uint %uint_5\n%22 = ")
    assert (get_number("%ne|w"), get_number("%ear|lier")) == ("60", "61")
    assert re.search("(?s)Bound: 62.*%61 = OpCopyObject.*%60 = OpUndef", save_buffer())
    assert buffer.request_feature("willSaveWaitUntil", reason=1) == []


def test_saving_adds_no_comment_to_text_or_inside_a_string(open_binary, shader):
    assert shader().request_feature("willSaveWaitUntil", reason=1) == []
    buffer = open_binary()
    buffer.replace_text("OpName", '%new = OpString "a\nb"\nOpName')
    assert buffer.request_feature("willSaveWaitUntil", reason=1) == []


def test_hints_and_outline_cover_a_large_binary_after_an_edit(open_binary):
    constants = "".join(f"%{100 + value} = OpConstant %50 {100 + value}\n" for value in range(5100))
    buffer = open_binary(SPARSE_MODULE.replace("%40 = OpF", constants + "%40 = OpF"), 6000)
    buffer.replace_text("; SPIR-V", "; edited")
    assert buffer.request_feature("documentSymbol")[-1]["children"][0]["name"] == "%21"
    hints = buffer.request_feature("inlayHint", range=WHOLE_FILE)
    labels = {hint["label"] for hint in hints if hint["position"]["line"] > 5100}
    assert {"id 7", f"@{ADD_OFFSET + 5100 * 16 - 24:#x}"} <= labels


@pytest.mark.parametrize(
    ("query", "expected"), [("%40", "%main"), ("22", "%22"), (hex(ADD_OFFSET), "%22"), (f"@{ADD_OFFSET + 19}", "%22")]
)
def test_locate_finds_an_id_number_or_byte_offset(editor, open_binary, query, expected):
    buffer = open_binary()
    assert buffer.get_text(editor.execute_command("spvls.locate", buffer.uri, query)) == expected


@pytest.mark.parametrize(
    ("query", "reason"), [("%41", "No id"), ("0x4", "outside"), ("0xfff", "outside"), ("x", "Exp")]
)
def test_locate_rejects_an_unknown_location(editor, open_binary, query, reason):
    with pytest.raises(ResponseError, match=reason):
        editor.execute_command("spvls.locate", open_binary().uri, query)


@pytest.mark.parametrize(("text", "reason"), [("OpCapabilty Shader", "line 1"), ("; a comment", "no instructions")])
def test_text_that_does_not_assemble_is_not_saved(editor, path, text, reason):
    path.write_bytes(build_binary())
    with pytest.raises(ResponseError, match=reason):
        editor.execute_command("spvls.saveBinary", path.as_uri(), text)
    assert path.read_bytes() == build_binary()


def test_text_copy_is_written_to_the_name_of_its_binary(editor, shader, path):
    text = spvcore.disassemble(build_binary(), spvcore.Options(round_trip=True))
    editor.execute_command("spvls.writeSpv", shader(text=text, uri=f"{path.as_uri()}.spvasm").uri)
    assert path.read_bytes() == build_binary()
