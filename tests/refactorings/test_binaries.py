"""Refactorings of an opened binary, whose comments record the id numbers."""

import spvcore
from spvcore import ide
from tests.support.refactorings import apply_edits, open_document

HEADER = "; Binary: little-endian, generator 0x0008000b, bound 500, schema 0\n"
BODY = """
    %40 = OpLoad %int %in
    %sum = OpIAdd %int %40 %one ; id 1
    %unused = OpIMul %int %40 %40 ; id 41
    OpStore %out %sum
    OpReturn
"""


def open_binary(make_shader, body=BODY):
    shader = make_shader(body)
    shader.text = HEADER + shader.text
    return shader


def test_id_comment_is_deleted_with_its_id(make_shader):
    text = open_binary(make_shader).apply_action("Delete dead instructions").text
    assert "; id 1\nOpStore" in text


def test_renumbering_leaves_no_gap(make_shader):
    text = open_binary(make_shader).apply_action("Renumber ids").text
    assert "%1 = OpLoad %int %in\n%sum = OpIAdd %int %1 %one\n" in text
    assert int.from_bytes(spvcore.assemble(text)[12:16], "little") == text.count(" = ") + 1


def test_naming_an_id_keeps_the_binary(make_shader):
    shader = open_binary(make_shader)
    edits = ide.rename_id(open_document(shader.text), shader.find_position("%40"), "input")
    assert spvcore.assemble(apply_edits(shader.text, edits)) == spvcore.assemble(shader.text)


def test_fresh_id_is_not_below_the_bound(make_shader):
    shader = open_binary(make_shader, BODY.replace("OpReturn", "%40 = OpLoad %int %in\n    OpReturn"))
    assert "%500 = OpLoad" in shader.apply_action("Give this %40 a fresh id", "OpLoad").text
