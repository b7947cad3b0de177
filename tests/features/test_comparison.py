import re

import pytest

import spvcore
from tests.support.lsp import ResponseError


@pytest.mark.parametrize("language", ["spvasm", "wgsl"])
def test_module_equals_its_own_binary(editor, shader, lights, tmp_path, language):
    path = tmp_path / "lights.spv"
    path.write_bytes(spvcore.assemble(lights))
    texts = editor.execute_command("spvls.compare", shader().uri, path.as_uri(), language)
    assert "dim" in texts["old"]
    assert texts["old"] == texts["new"]


def test_unsaved_edits_take_precedence_over_the_file(editor, shader, lights, tmp_path):
    path = tmp_path / "lights.spvasm"
    path.write_text(lights, "utf-8")
    edited = shader("OpIAdd", "OpISub", uri=path.as_uri())
    texts = editor.execute_command("spvls.compare", shader().uri, edited.uri)
    assert texts["new"] == texts["old"].replace("OpIAdd", "OpISub", 1) != texts["old"]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("typo.spvasm", b"OpCapability Shader\nOpNoSuchOpcode\n", "typo.spvasm cannot be compared: line 2"),
        ("short.spv", b"\x03\x02\x23\x07", "short.spv"),
        ("missing.spv", None, "missing.spv is not a file"),
    ],
)
def test_error_names_the_file(editor, shader, tmp_path, name, content, expected):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(ResponseError, match=expected):
        editor.execute_command("spvls.compare", shader().uri, (tmp_path / name).as_uri())


def test_listing_has_hover_without_binary_encoding_and_no_diagnostics(editor, shader):
    listing = shader("OpCapability Shader", "", uri="spvls-diff:/lights.spvasm")
    params = {"textDocument": {"uri": listing.uri}, "position": listing.find_cursor("%n|ext = ")}
    hover = editor.send_request("textDocument/hover", params)["contents"]["value"]
    assert "OpIAdd" in hover
    assert "Id number" not in hover
    # Documents are analyzed in the order of opening.
    shader().wait_for_diagnostics()
    assert not [message for message in editor.unhandled_messages if listing.uri in str(message)]


def test_cursor_line_maps_to_both_listings_past_a_multiline_string(editor, shader, lights):
    text = lights.replace("OpName", '%file = OpString "two\nlines"\nOpName', 1)
    old = shader(text=text)
    new = shader(text=lights.replace("OpIAdd", "OpISub"), uri="file:///edited.spvasm")

    def get_cursor_texts(marked):
        result = editor.execute_command("spvls.compare", old.uri, new.uri, "spvasm", old.find_cursor(marked)["line"])
        lines = zip(("old", "new"), result["cursorLines"], strict=True)
        return [result[side].split("\n")[line : line + 2] for side, line in lines]

    old_lines, new_lines = get_cursor_texts("OpMemory|Model")
    assert "OpMemoryModel" in old_lines[0] == new_lines[0]
    old_lines, new_lines = get_cursor_texts("%n|ext = ")
    assert "%next = OpIAdd" in old_lines[0]
    assert "%next = OpISub" in new_lines[1]


def test_locate_in_a_listing_finds_the_id_with_that_name(editor, shader, lights):
    listing = shader(text=lights.replace("%next", "%4242"), uri="spvls-diff:/lights.spvasm")
    assert listing.get_text(editor.execute_command("spvls.locate", listing.uri, "4242")) == "%4242"
    with pytest.raises(ResponseError, match="in the file itself"):
        editor.execute_command("spvls.locate", listing.uri, "0x14")


TWO_SHADERS = """\
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %first "first %second"
OpEntryPoint GLCompute %second "second"
OpName %sum "sum"
OpName %product "product"
%void = OpTypeVoid
%action = OpTypeFunction %void
%uint = OpTypeInt 32 0
%two = OpConstant %uint 2
%three = OpConstant %uint 3
%five = OpConstant %uint 5
%callee = OpFunction %void None %action
%callee_entry = OpLabel
OpReturn
OpFunctionEnd
%first = OpFunction %void None %action
%first_entry = OpLabel
%call = OpFunctionCall %void %callee
%sum = OpIAdd %uint %two %two
OpReturn
OpFunctionEnd
%second = OpFunction %void None %action
%second_entry = OpLabel
%product = OpIMul %uint %five %five
OpReturn
OpFunctionEnd
"""


def test_difference_limit_keeps_only_the_cursor_function_and_what_either_side_refers_to(editor, shader):
    old = shader(text=TWO_SHADERS)
    new = shader(
        text=TWO_SHADERS.replace("%two %two", "%two %three").replace("IMul", "ISub"), uri="file:///edited.spvasm"
    )
    arguments = ("spvls.compare", old.uri, new.uri, "spvasm", old.find_cursor("%s|um = ")["line"])
    whole, limited = editor.execute_command(*arguments, 100), editor.execute_command(*arguments, 3)
    assert (whole["scope"], limited["scope"]) == (None, "%first")
    omitted_ids = {word for word in set(whole["old"].split()) - set(limited["old"].split()) if word.startswith("%")}
    assert omitted_ids == {"%second", "%second_entry", "%product", "%five"}
    assert limited["new"] == limited["old"].replace("%two %two", "%two %three")
    assert "%sum = OpIAdd" in limited["old"].split("\n")[limited["cursorLines"][0]]


def test_difference_limit_keeps_only_the_lines_near_the_cursor_of_a_long_function(editor, shader):
    body = "".join(
        f"%sum{index} = OpIAdd %uint %sum{index - 1} %two\n%use{index} = OpIMul %uint %sum{index} %two\n"
        for index in range(1, 100)
    )
    text = TWO_SHADERS.replace("%sum =", f"%sum0 = OpIAdd %uint %two %two\n{body}%sum =")
    old, new = shader(text=text), shader(text=text.replace("OpIMul", "OpISub"), uri="file:///edited.spvasm")
    line = old.find_cursor("%use5|0 = ")["line"]
    result = editor.execute_command("spvls.compare", old.uri, new.uri, "spvasm", line, 32)
    assert result["scope"] == "part of %first"
    for side in ("old", "new"):
        assert re.findall(r"%use(\d+)", result[side]) == ["48", "49", "50", "51", "52"]
        assert result[side].count("OpFunctionEnd") == 2
    assert "%use50 = " in result["old"].split("\n")[result["cursorLines"][0]]
