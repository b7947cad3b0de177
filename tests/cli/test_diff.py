"""`spvls diff` shows the instructions that differ, whatever the ids."""

import subprocess

import pytest

import spvcore
from tests.support.cli import COMMAND
from tests.support.fixtures import SQUARES


@pytest.fixture
def run_diff(tmp_path):
    def run_process(old, new, *flags):
        for name, content in (("old", old), ("new", new)):
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        result = subprocess.run([*COMMAND, "diff", "old", "new", *flags], cwd=tmp_path, capture_output=True, text=True)
        assert "Traceback" not in result.stderr
        return result.returncode, get_changed_lines(result.stdout), result.stderr

    return run_process


def get_changed_lines(diff):
    return [" ".join(line.split()) for line in diff.splitlines()[2:] if line.startswith(("+", "-"))]


def test_text_equals_its_binary(run_diff):
    assert run_diff(SQUARES, spvcore.assemble(SQUARES)) == (0, [], "")


def test_changed_instruction_is_shown_with_old_ids(run_diff):
    new = spvcore.assemble(SQUARES.replace("OpIMul", "OpIAdd"))
    assert run_diff(SQUARES, new) == (
        1,
        ["- %square = OpIMul %uint %index %index", "+ %square = OpIAdd %uint %index %index"],
        "",
    )


def test_wgsl_flag_compares_translations(run_diff):
    status, (removed, added), _ = run_diff(SQUARES, spvcore.assemble(SQUARES.replace("OpIMul", "OpIAdd")), "--wgsl")
    assert (status, added[1:]) == (1, removed[1:].replace("*", "+"))


def test_module_that_does_not_assemble_exits_2(run_diff):
    status, changes, errors = run_diff(SQUARES, SQUARES.replace("OpIMul", "OpIMull"))
    assert (status, changes) == (2, [])
    assert "unknown-opcode" in errors


@pytest.mark.parametrize("is_old", [True, False])
def test_module_that_does_not_translate_is_named_with_its_own_line(run_diff, is_old):
    invalid = "; a comment\n" + SQUARES.replace("OpIMul", "OpFMul")
    status, _, errors = run_diff(*((invalid, SQUARES) if is_old else (SQUARES, invalid)), "--wgsl")
    line = invalid.count("\n", 0, invalid.index("OpFMul")) + 1
    assert status == 2
    assert f"{'old' if is_old else 'new'}:{line}:" in errors
