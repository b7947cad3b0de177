"""`ignore` and `expect` comments, --ignore and --syntax-only."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spvcore
from spvcore import Analysis, OptionError, Options, Position, ide
from spvcore.ide.diagnostics import get_diagnostic_report
from tests.support.edits import get_position
from tests.support.fixtures import SQUARES

MODULE = """\
OpCapability Shader
OpCapability Linkage
OpMemoryModel Logical GLSL450
%int = OpTypeInt 32 1
%same = OpTypeInt 32 1
%double = OpTypeFloat 64
%octal = OpConstant %int 010
"""
DUPLICATE, CAPABILITY, OCTAL = ("duplicate-type", 4), ("missing-capability", 5), ("surprising-literal", 6)


def add_comment(line_index, comment, text=MODULE):
    lines = text.split("\n")
    lines[line_index] += f" {comment}"
    return "\n".join(lines)


def get_codes(text, *flags):
    diagnostics = spvcore.validate(text, Options.from_flags(flags))
    return sorted(((item.code, item.range.start.line) for item in diagnostics), key=lambda pair: pair[1])


@pytest.mark.parametrize(
    ("line_index", "comment", "expected"),
    [
        (4, "; spvls: ignore[duplicate-type]", [CAPABILITY, OCTAL]),
        (4, "; spvls: expect[duplicate-type] the driver must merge them", [CAPABILITY, OCTAL]),
        (4, "; 0x00000030 ; spvls: expect[duplicate-type]", [CAPABILITY, OCTAL]),
        (4, "; spvls: ignore[missing-capability]", [DUPLICATE, CAPABILITY, OCTAL]),
        (4, "; spvls: expect[duplicate-type, missing-capability]", [("unmet-expectation", 4), CAPABILITY, OCTAL]),
        (6, "; spvls: ignore[surprising-literal]", [DUPLICATE, CAPABILITY]),
        (7, "; spvls: ignore[duplicate-type, surprising-literal]", [CAPABILITY]),
        (7, ";; spvls: expect[duplicate-type] ignore[missing-capability]", [OCTAL]),
        (7, "; spvls: expect[undefined-id]", [DUPLICATE, CAPABILITY, OCTAL, ("unmet-expectation", 7)]),
        (7, "; spvls: --ignore duplicate-type ignore[missing-capability]", [OCTAL]),
        (7, "; spvls: ignore[missing-capability] --ignore duplicate-type", [OCTAL]),
        (7, "; %old = OpTypeInt 32 1 ; spvls: ignore[duplicate-type]", [DUPLICATE, CAPABILITY, OCTAL]),
    ],
)
def test_comment_applies_to_its_instruction_or_module(line_index, comment, expected):
    assert get_codes(add_comment(line_index, comment)) == expected


def test_comment_on_any_line_of_instruction_applies():
    text = MODULE.replace("%same = OpTypeInt 32 1", "%same = OpTypeInt\n  32 1 ; spvls: expect[duplicate-type]")
    assert [code for code, _ in get_codes(text)] == ["missing-capability", "surprising-literal"]


def test_comment_inside_string_is_text():
    text = MODULE.replace("%int =", '%text = OpString "\n; spvls: ignore[duplicate-type]\n"\n%int =', 1)
    assert ("duplicate-type", 7) in get_codes(text)


@pytest.mark.parametrize(
    ("comment", "message"),
    [
        ("; spvls: ignore[duplicate-typ]", "'duplicate-typ' is not a diagnostic code; did you mean duplicate-type?"),
        ("; spvls: expect[]", "'' is not a diagnostic code"),
        ("; spvls: ignore", "ignore takes diagnostic codes in brackets"),
        ("; spvls: expect[duplicate-type", "expect takes diagnostic codes in brackets"),
    ],
)
def test_invalid_comment_is_error(comment, message):
    [error] = [item for item in spvcore.validate(add_comment(3, comment)) if item.code == "bad-setting"]
    assert (error.range.start, message in error.message) == ((3, 22), True)


def test_ignore_flag_merges_with_comments_and_rejects_unknown_code():
    text = f"{MODULE}; spvls: --ignore surprising-literal"
    assert get_codes(text, "--ignore", "duplicate-type,missing-capability") == []
    with pytest.raises(OptionError, match="did you mean undefined-id"):
        Options.from_flags(["--ignore", "undefined-ids"])


def test_ignored_error_still_prevents_translation():
    text = SQUARES.replace("%index %index", "%index %missing ; spvls: ignore[undefined-id]")
    assert spvcore.validate(text) == []
    with pytest.raises(spvcore.Error, match="undefined-id"):
        spvcore.to_wgsl(text)


def test_syntax_only_accepts_fragment_and_reports_syntax_errors():
    fragment = "%sum = OpIAdd %int %a %b ; spvls: expect[operand-type]\n%one = OpConstant %int 1\n"
    assert get_codes(fragment, "--syntax-only", "--target-env", "webgpu") == []
    assert get_codes(f"{fragment}OpRetrun\n", "--syntax-only") == [("unknown-opcode", 2)]


def test_translation_expectation_is_verified_only_for_webgpu():
    text = f"{SQUARES}; spvls: expect[wgsl-malformed]"
    assert get_codes(text) == []
    assert [code for code, _ in get_codes(text, "--target-env", "webgpu")] == ["unmet-expectation"]


def test_removing_error_makes_expectation_unmet():
    analysis = Analysis(add_comment(4, "; spvls: expect[duplicate-type]"))
    assert "unmet-expectation" not in [item.code for item in analysis.diagnostics()]
    analysis.edit(Position(3, 20), Position(3, 21), "0")
    assert analysis.diagnostics()[0].message == "Expected duplicate-type, but this instruction has none"


def test_editor_hides_ignored_errors_and_hints():
    text = add_comment(4, "; spvls: expect[duplicate-type] ignore[unused-id]")
    document = ide.Document(text, "utf-16")
    lines = {item.range.start.line for item in get_diagnostic_report(document).diagnostics}
    assert lines == {5, 6}


INSERTIONS = [
    *("", "\n", ";", '"', "]", " %same = OpTypeInt 32 1\n"),
    *(f" ; spvls: {keyword}[duplicate-type]{end}" for keyword in ("ignore", "expect") for end in ("", "\n")),
]


@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 400), st.integers(0, 12), st.sampled_from(INSERTIONS)), max_size=8))
def test_edited_analysis_equals_fresh_analysis(edits):
    text = add_comment(5, "; spvls: ignore[missing-capability]", add_comment(4, "; spvls: expect[duplicate-type]"))
    analysis = Analysis(text)
    for offset, length, insertion in edits:
        start = offset % (len(text) + 1)
        stop = min(len(text), start + length)
        analysis.edit(get_position(text, start), get_position(text, stop), insertion)
        text = text[:start] + insertion + text[stop:]
        assert analysis.diagnostics() == spvcore.validate(text)
