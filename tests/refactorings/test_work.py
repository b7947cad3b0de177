"""Offering actions after an edit costs the same in a large module as in a small one."""

from contextlib import suppress

import pytest

import spvcore
from spvcore import Position, ide
from tests.support.large import generate_large_module
from tests.support.refactorings import list_edits, list_offers, open_document
from tests.test_work import count_calls


def count_offer_calls(line_count):
    text = generate_large_module(line_count, inlined=True)
    document = open_document(text)
    position = Position(text.count("\n", 0, text.rindex("OpIAdd")), 0)

    def list_actions():
        assert list_offers(document, position)
        return [action for action in ide.SOURCE_ACTIONS if action.is_available(document)]

    document.collect_diagnostics()
    list_actions()
    document.apply_edit(ide.Range(position, position), "%added = OpIAdd %int %int_0 %int_0\n")
    document.collect_diagnostics()
    return count_calls(list_actions)


def test_offering_does_not_depend_on_module_size():
    assert count_offer_calls(4000) < 1.2 * count_offer_calls(1000)


def test_slice_that_changes_nothing_is_not_offered_in_a_large_module():
    text = generate_large_module(1000, inlined=True)

    document = open_document(text)
    *_, earlier, last = (Position(line, 0) for line, statement in enumerate(text.split("\n")) if "OpStore" in statement)

    def is_slice_offered(position):
        return any(refactoring.name == "keepDependencies" for refactoring, _ in list_offers(document, position))

    assert is_slice_offered(earlier)
    assert not is_slice_offered(last)
    document.apply_edit(ide.Range(last, last), "%dead = OpIAdd %int %int_0 %int_0\n")
    document.module.run_pending_updates()
    assert is_slice_offered(Position(last.line + 1, 0))


@pytest.mark.parametrize(
    "name", ["keepDependencies", "renumberIds", "deleteDeadInstructions", "stripDebugInfo", "compare"]
)
def test_no_step_does_much_of_the_work(name):
    text = spvcore.disassemble(spvcore.assemble(generate_large_module(8000)))
    document, other = open_document(text), open_document(text.replace("OpFAdd", "OpFSub"))
    streams = {action.name: action.iter_edits for action in ide.SOURCE_ACTIONS} | {
        "keepDependencies": lambda _: ide.iter_refactoring_edits(
            document, name, Position(text.count("\n", 0, text.index("OpStore")), 0)
        ),
        "compare": lambda _: ide.compare_documents(document, other, False, lambda: False),
    }
    steps = iter(streams[name](document))
    counts = []
    with suppress(StopIteration):
        while True:
            counts.append(count_calls(steps.__next__))
    assert max(counts) < sum(counts) / 4


@pytest.mark.parametrize(("name", "marker"), [("foldBranch", "OpSwitch"), ("keepDependencies", "OpStore %out")])
def test_work_is_linear_in_a_wide_switch_and_a_long_pointer_chain(make_shader, name, marker):
    def count_refactoring_calls(size):
        copies = "".join(f"%p{n + 1} = OpCopyObject %ptr_local %p{n}\nOpStore %p{n + 1} %one\n" for n in range(size))
        cases = " ".join(f"{n} %case{n}" for n in range(size))
        blocks = "".join(f"%case{n} = OpLabel\nOpBranch %join\n" for n in range(size))
        shader = make_shader(
            f"%p0 = OpVariable %ptr_local Function\n{copies}OpSelectionMerge %join None\n"
            f"OpSwitch %one %join {cases}\n{blocks}%join = OpLabel\n%x = OpLoad %int %p0\nOpStore %out %x\nOpReturn"
        )
        document = open_document(shader.text)
        return count_calls(lambda: list_edits(document, name, shader.find_position(marker), "%case1"))

    assert count_refactoring_calls(400) < 4.4 * count_refactoring_calls(100)
