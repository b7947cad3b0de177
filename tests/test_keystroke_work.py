"""Typing a line costs the same in a module of few shaders as in one of many. Work is counted in function calls."""

import re
from functools import cache

import pytest

from spvcore import Analysis, Position
from spvcore.ide import Range
from spvcore.ide.diagnostics import MAX_DIAGNOSTIC_COUNT, get_diagnostic_report
from spvcore.ide.document import Document
from spvcore.ide.refactorings import iter_refactorings
from tests.support.large import generate_large_module
from tests.support.linked import generate_linked_module, generate_shared_call_tree
from tests.test_work import count_calls

# The line before which to type, and the text.
TYPED_LINES = {
    "instruction": ("OpStore %color1 ", "%product = OpFMul %float %sum1 %sum1"),
    "block": ("OpStore %color1 ", "OpBranch %split\n%split = OpLabel"),
    "constant": ("%bias1 = ", "%scale = OpConstant %float 7.125"),
    "name": ("OpName %sum1 ", 'OpName %bias1 "bias"'),
    "decoration": ("OpDecorate %color1 ", "OpDecorate %sum1 RelaxedPrecision"),
    "capability": ("OpCapability Shader", "OpCapability Int64"),
    "extension": ("OpMemoryModel", 'OpExtension "SPV_KHR_multiview"'),
}


@cache
def open_linked_module(shader_count):
    text = generate_linked_module(shader_count)
    analysis = Analysis(text)
    assert analysis.diagnostics() == []
    return analysis, text.split("\n")


def count_typing_calls(anchor, typed_text, shader_count):
    analysis, lines = open_linked_module(shader_count)
    first_line = next(index for index, line in enumerate(lines) if line.startswith(anchor))
    start = Position(first_line, 0)

    def type_and_undo():
        analysis.edit(start, start, "\n")
        cursor = start
        for index, character in enumerate(typed_text):
            # Quotes are typed in pairs, as in an editor: the lexer searches the whole file for a missing one.
            if character != '"':
                analysis.edit(cursor, cursor, character)
            elif '"' not in typed_text[:index]:
                analysis.edit(cursor, cursor, '""')
            diagnostics = analysis.diagnostics()
            cursor = Position(cursor.line + 1, 0) if character == "\n" else Position(cursor.line, cursor.character + 1)
        assert diagnostics == []
        analysis.edit(start, Position(cursor.line + 1, 0), "")
        assert analysis.diagnostics() == []

    type_and_undo()
    return count_calls(type_and_undo)


@pytest.mark.parametrize("typed_line", TYPED_LINES.values(), ids=TYPED_LINES)
def test_typing_work_is_independent_of_shader_count(typed_line):
    assert count_typing_calls(*typed_line, 450) <= count_typing_calls(*typed_line, 150) * 1.1


@pytest.mark.parametrize("generate_module", [generate_linked_module, generate_shared_call_tree])
def test_validation_work_is_linear_in_entry_point_count(generate_module):
    def count_validation_calls(entry_point_count):
        analysis = Analysis(generate_module(entry_point_count))
        call_count = count_calls(analysis.run_pending_updates)
        assert analysis.diagnostics() == []
        return call_count

    count_validation_calls(2)
    assert count_validation_calls(300) <= 11 * count_validation_calls(30)


def test_report_work_is_independent_of_unused_id_count():
    def count_report_calls(unused_count):
        constants = "".join(f"%unused{n} = OpConstant %uint {n}\n" for n in range(unused_count))
        document = Document(generate_linked_module(1).replace("%half =", f"{constants}%half ="))
        line = document.text.split("\n").index("%unused200 = OpConstant %uint 200")

        def type_digit():
            end = Position(line, 99)
            document.apply_edit(Range(end, end), "0")
            hints = get_diagnostic_report(document).diagnostics
            assert [hint.range.start.line - line for hint in hints] == [*range(-100, MAX_DIAGNOSTIC_COUNT - 100)]

        type_digit()
        return count_calls(type_digit)

    # The binary search for the nearest ids is logarithmic.
    assert count_report_calls(5000) <= count_report_calls(500) * 1.5


def test_refactoring_offers_do_not_slice_stripped_module():
    def count_offer_calls(line_count):
        document = Document(re.sub(r"OpName .*\n", "", generate_large_module(line_count)))
        assert get_diagnostic_report(document).omitted_error_count == 0
        position = Position(document.text.split("\n").index("%new1 = OpFAdd %vec4 %old1 %scaled1"), 1)

        def list_offers():
            assert "Keep only what %new1 depends on" in [
                item[1].title for item in iter_refactorings(document, position) if item
            ]

        list_offers()
        document.apply_edit(Range(Position(0, 0), Position(0, 0)), " ")
        get_diagnostic_report(document)
        return count_calls(list_offers)

    assert count_offer_calls(5000) <= count_offer_calls(500) * 1.1
