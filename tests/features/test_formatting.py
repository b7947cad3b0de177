import random
import re
import subprocess
import sys

import pytest

import spvcore
from spvcore.syntax.formatter import format_text
from tests.support.edits import generate_edit_sequence
from tests.support.fixtures import SQUARES
from tests.support.large import generate_large_module
from tests.support.lsp import ResponseError
from tests.support.programs import run_spirv_as, run_spirv_dis

OPTIONS = {"tabSize": 4, "insertSpaces": True}
EMBEDDED_SOURCE = '%file = OpString "a.comp"\nOpSource GLSL 450 %file "void main() {\n    x  = 1;  // one\n}\n"\n'
OTHER_LANGUAGES = {
    "python": "def main():\n    return  1\n",
    "python with a module": f"TEXT = '''\n{SQUARES}'''\n",
    "glsl": "#version 450\nvoid main() {\n    x = 1;\n}\n",
    "llvm": "; ModuleID = 'a'\n%sum = add i32 %a, %b\n",
    "prose": "Notes on\n  OpLoad\n",
}
LEXICAL_ERRORS = {
    "no closing quote": EMBEDDED_SOURCE.replace('}\n"', "}\n"),
    "no opening quote": EMBEDDED_SOURCE.replace('"void', "void"),
    "no quotes": "OpSource GLSL 450\nvoid main() {\n    x  = 1;\n}\n",
    "prose": "OpMemoryModel Logical GLSL450\n    to   do\n",
    "no-break space": "OpCapability\u00a0Int64\n",
    "merge conflict": "<<<<<<< HEAD\nOpCapability Int64\n=======\n",
}


def remove_whitespace(text):
    return re.sub(r"(?m)^ +(?=%|Op)", "", text).replace(" = ", "\t=  ")


def get_meaning(text):
    """The binary, or None, and each diagnostic without its columns."""
    diagnostics = [(one.code, one.message, one.range.start.line) for one in spvcore.validate(text)]
    try:
        return spvcore.assemble(text), diagnostics
    except spvcore.Error:
        return None, diagnostics


def test_alignment_is_that_of_spirv_dis(lights):
    aligned = run_spirv_dis(run_spirv_as(lights))
    assert format_text(remove_whitespace(aligned)) == aligned


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("  ; note\r\n\r\nOpNop  \r\n", "  ; note\r\n\r\n               OpNop\r\n"),
        ("OpNop; near\nOpNop" + " " * 20 + "; far", "               OpNop ; near\n               OpNop     ; far"),
        ('%s = OpString "a  \n  b"  ; c', '          %s = OpString "a  \n  b"  ; c'),
        ("%t = OpTypeStruct\n%a   %b", "          %t = OpTypeStruct\n                 %a %b"),
        ("OpNop\n!0x4002b  %int !2 -1", "               OpNop\n                 !0x4002b %int !2 -1"),
        ("\ufeffOpUnknown(0,  1)", "\ufeff               OpUnknown(0, 1)"),
    ],
)
def test_comments_strings_and_line_ends_are_kept(text, expected):
    assert format_text(text) == expected


@pytest.mark.parametrize("seed", range(3))
def test_formatting_preserves_the_binary_and_the_diagnostics(seed):
    rng, formatted_count = random.Random(seed), 0
    original = remove_whitespace(SQUARES).replace("OpMemberName", f"{EMBEDDED_SOURCE}OpMemberName", 1)
    for *_, edited in generate_edit_sequence(original, rng, 100):
        text = re.sub(" ", lambda _: rng.choices([" ", "  \t", "\n", " ; note\r\n"], [200, 20, 2, 1])[0], edited)
        meaning = get_meaning(text)
        try:
            formatted = format_text(text)
        except spvcore.Error:
            assert meaning[0] is None, "text that assembles must be formatted"
            continue
        formatted_count += 1
        assert get_meaning(formatted) == meaning
        assert "".join(formatted.split()) == "".join(text.split())
        assert formatted.count("\n") == text.count("\n")
        assert format_text(formatted) == formatted
    assert formatted_count >= 20


@pytest.mark.parametrize("text", OTHER_LANGUAGES.values(), ids=OTHER_LANGUAGES)
def test_other_languages_are_rejected(shader, text):
    with pytest.raises(spvcore.Error, match="not SPIR-V assembly"):
        format_text(text)
    with pytest.raises(ResponseError, match="not SPIR-V assembly"):
        shader(text=text).request_feature("formatting", options=OPTIONS)


@pytest.mark.parametrize("middle", LEXICAL_ERRORS.values(), ids=LEXICAL_ERRORS)
def test_text_with_a_lexical_error_is_not_formatted(shader, middle):
    text = f'OpCapability Shader\n{middle}OpName %main "main"\n'
    with pytest.raises(spvcore.Error):
        format_text(text)
    assert shader(text=text).request_feature("formatting", options=OPTIONS) == []


def test_selection_after_a_missing_quote_is_not_formatted(shader):
    buffer = shader(text='%text = OpString "usage:\nOpLoad   reads\nOpStore   writes\n')
    selection = {"start": buffer.find_cursor("|OpStore"), "end": buffer.find_cursor("writes|")}
    assert buffer.request_feature("rangeFormatting", range=selection, options=OPTIONS) == []


def test_editor_formats_a_selection_or_everything(shader):
    buffer = shader(text="OpNop\nOpReturn\nOpKill\n")
    selection = {"start": buffer.find_cursor("|OpReturn"), "end": buffer.find_cursor("|OpKill")}
    buffer.apply_edits(buffer.request_feature("rangeFormatting", range=selection, options=OPTIONS))
    assert buffer.text == "OpNop\n               OpReturn\nOpKill\n"
    buffer.apply_edits(buffer.request_feature("formatting", options=OPTIONS))
    assert buffer.text == format_text(buffer.text)
    assert buffer.request_feature("formatting", options=OPTIONS) == []


def test_long_text_is_formatted_in_few_edits(shader):
    text = remove_whitespace(generate_large_module(4500)).replace("\n", "\r\n")
    edits = shader(text=text).request_feature("formatting", options=OPTIONS)
    lines = text.split("\r\n")
    for edit in reversed(edits):
        lines[edit["range"]["start"]["line"] : edit["range"]["end"]["line"] + 1] = [edit["newText"]]
    assert "\r\n".join(lines) == format_text(text)
    assert len(edits) <= 2000


def test_command_checks_rewrites_and_filters(tmp_path):
    def run_fmt(*arguments, stdin=b""):
        command = [sys.executable, "-m", "spvls", "fmt", *arguments]
        done = subprocess.run(command, cwd=tmp_path, input=stdin, capture_output=True)
        return done.returncode, done.stdout

    ragged, aligned = b"\xef\xbb\xbfOpNop\r\n; \xff", b"\xef\xbb\xbf               OpNop\r\n; \xff"
    (tmp_path / "a.spvasm").write_bytes(ragged)
    assert run_fmt("--check", ".") == (1, b"a.spvasm\n")
    assert run_fmt(".") == run_fmt("--check", ".") == (0, b"")
    assert (tmp_path / "a.spvasm").read_bytes() == aligned
    assert run_fmt("-", stdin=ragged) == (0, aligned)
    assert run_fmt("-", stdin=spvcore.assemble("OpNop")) == (2, b"")
