"""The work of an edit is independent of the module's size. Work is counted in Python function calls, not in time."""

import gc
import sys
from functools import cache

import pytest

import spvcore
from spvcore import Analysis
from tests.support.edits import get_position
from tests.support.large import generate_large_module

ADD_INSTRUCTION = "%new7 = OpFAdd %vec4 %old7 %scaled7"

# The old text, the new text, and whether the edit introduces an error.
LOCAL_EDITS = {
    "operand": (ADD_INSTRUCTION, "%new7 = OpFAdd %vec4 %old7 %old7", False),
    "wrong type": (ADD_INSTRUCTION, "%new7 = OpFAdd %vec4 %old7 %limit7", True),
    "half-typed opcode": (ADD_INSTRUCTION, "%new7 = OpFA", True),
    "new line": (ADD_INSTRUCTION, f"%copy = OpCopyObject %vec4 %old7\n{ADD_INSTRUCTION}", False),
    "comment on a much-used type": ("OpTypeFloat 32", "OpTypeFloat 32 ; everywhere", False),
    "constant": ("%float 7.5", "%float 7.25", False),
    "name": ('%sum7 "sum"', '%sum7 "total"', False),
}
BRANCH_EDIT = ("OpBranch %test7", "OpBranch %entry7", True)


@cache
def open_large_module(line_count, inlined):
    text = generate_large_module(line_count, inlined)
    analysis = Analysis(text)
    assert analysis.diagnostics() == []
    return analysis, text


def count_calls(function):
    calls = 0

    def record_call(_frame, event, _argument):
        nonlocal calls
        calls += event == "call"

    gc.disable()
    sys.setprofile(record_call)
    try:
        function()
    finally:
        sys.setprofile(None)
        gc.enable()
    return calls


def measure_edit_work(edit, line_count, inlined=False):
    """Return the rule check count and call count of `edit` and its undo, after one run has warmed the caches."""
    old, new, is_error = edit
    analysis, text = open_large_module(line_count, inlined)
    offset = text.index(old)
    start, end = get_position(text, offset), get_position(text, offset + len(old))
    edited_end = get_position(text[:offset] + new, offset + len(new))

    def edit_and_undo():
        analysis.edit(start, end, new)
        assert bool(analysis.diagnostics()) == is_error
        analysis.edit(start, edited_end, old)
        assert analysis.diagnostics() == []

    edit_and_undo()
    initial_check_count = analysis.validator.check_count
    calls = count_calls(edit_and_undo)
    return analysis.validator.check_count - initial_check_count, calls


def assert_same_work(small, large):
    small_check_count, small_call_count = small
    large_check_count, large_call_count = large
    assert large_check_count == small_check_count
    assert large_call_count <= small_call_count * 1.1


@pytest.mark.parametrize("edit", [*LOCAL_EDITS.values(), BRANCH_EDIT], ids=[*LOCAL_EDITS, "branch"])
def test_edit_work_is_independent_of_module_size(edit):
    assert_same_work(measure_edit_work(edit, 1_000), measure_edit_work(edit, 100_000))


@pytest.mark.parametrize("edit", LOCAL_EDITS.values(), ids=LOCAL_EDITS)
def test_edit_work_is_independent_of_function_size(edit):
    assert_same_work(measure_edit_work(edit, 1_000, inlined=True), measure_edit_work(edit, 30_000, inlined=True))


@pytest.mark.parametrize("inlined", [False, True])
def test_initial_analysis_work_is_linear_in_line_count(inlined):
    small, large = (generate_large_module(line_count, inlined) for line_count in (2_000, 20_000))
    Analysis(large).run_pending_updates()
    assert count_calls(lambda: Analysis(large).run_pending_updates()) <= 10 * count_calls(
        lambda: Analysis(small).run_pending_updates()
    )


def test_disassembly_decodes_each_instruction_template_once():
    binary = spvcore.assemble(generate_large_module(10_000, inlined=True))
    assert count_calls(lambda: spvcore.disassemble(binary)) < 10 * 10_000


@pytest.mark.parametrize("was_enabled", [True, False])
def test_api_call_restores_garbage_collector_state_after_error(was_enabled):
    (gc.enable if was_enabled else gc.disable)()
    try:
        with pytest.raises(spvcore.Error):
            spvcore.assemble("OpNonsense")
        assert gc.isenabled() == was_enabled
    finally:
        gc.enable()


def test_edit_work_is_independent_of_ignore_comment_count():
    def measure_calls(line_count):
        text = generate_large_module(line_count).replace("\n", " ; spvls: ignore[operand-type]\n")
        analysis = Analysis(text)
        position = get_position(text, text.index(ADD_INSTRUCTION))

        def insert_space():
            analysis.edit(position, position, " ")
            assert analysis.diagnostics() == []

        insert_space()
        return count_calls(insert_space)

    assert measure_calls(5_000) <= measure_calls(1_000) * 1.1
