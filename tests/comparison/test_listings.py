"""The diff of two modules is short, and applying it gives the new module."""

import random
import re
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import spvcore
from spvcore.comparison import alignment, build_listings, format_unified_diff
from spvcore.support.steps import run_steps
from tests.support.fixtures import ROOT, SQUARES
from tests.support.large import generate_large_module
from tests.support.programs import compile_glsl, run_program, run_spirv_opt, run_spirv_val
from tests.test_work import count_calls

SHADER = ROOT / "tests/execution/compute/value_parameters.comp"
SHADERS = [SHADER, ROOT / "tests/refactorings/branches.comp", ROOT / "examples/blur.frag"]
PASSES = ["--merge-blocks", "--ssa-rewrite", "-O", "--strip-debug -Os"]


def compile_shader(path):
    return compile_glsl(path.read_text("utf-8"), path.suffix[1:])


def list_modules(old, new):
    return run_steps(build_listings(*(spvcore.Analysis(text).module.run_pending_updates() for text in (old, new))))


def get_changed_lines(diff):
    return [" ".join(line.split()) for line in diff.splitlines() if re.match(r"[+-](?!--|\+\+)", line)]


def diff_texts(old, new):
    return get_changed_lines(format_unified_diff(*list_modules(old, new), "old", "new"))


def apply_diff(text, diff):
    lines, result, index = text.splitlines(), [], 0
    for line in diff.splitlines()[2:]:
        if hunk := re.match(r"@@ -(\d+),(\d+)", line):
            start = int(hunk[1]) - (hunk[2] != "0")
            result += lines[index:start]
            index = start
            continue
        if line[0] != "+":
            assert lines[index] == line[1:]
            index += 1
        if line[0] != "-":
            result.append(line[1:])
    return "".join(f"{line}\n" for line in result + lines[index:])


def shuffle_ids(text, rng):
    names = sorted(set(re.findall(r"%\w+", text)))
    numbers = dict(zip(names, rng.sample(range(1, len(names) + 1), len(names)), strict=True))
    return re.sub(r"%\w+", lambda match: f"%{numbers[match[0]]}", text)


def count_statements(binary):
    """Count the instructions of `binary`, without regard to their ids."""
    return Counter(re.sub(r"%\w+| ", "", spvcore.disassemble(binary, spvcore.Options(no_header=True))).splitlines())


def move_line(text, line, following):
    return text.replace(f"{line}\n", "").replace(following, f"{line}\n{following}", 1)


@pytest.mark.parametrize("passes", PASSES)
@pytest.mark.parametrize("path", SHADERS, ids=lambda path: path.name)
def test_diff_of_an_optimization_is_true_and_no_longer_than_spirv_diffs(path, passes, tmp_path):
    old = compile_shader(path)
    new = run_spirv_opt(old, *passes.split(), "--compact-ids")
    listings = list_modules(spvcore.disassemble(old), spvcore.disassemble(new))
    diff = format_unified_diff(*listings, "old", "new")
    patched = spvcore.assemble(apply_diff(listings.old, diff))
    assert run_spirv_val(patched) is None
    assert count_statements(patched) == count_statements(new)
    assert not diff_texts(spvcore.disassemble(new), spvcore.disassemble(patched))
    paths = [Path(tmp_path, name) for name in ("old.spv", "new.spv")]
    for binary_path, binary in zip(paths, (old, new), strict=True):
        binary_path.write_bytes(binary)
    reference = run_program("spirv-diff", "--no-color", "--no-header", *paths).stdout.decode()
    assert len(get_changed_lines(diff)) <= len(get_changed_lines(reference))


@pytest.mark.parametrize("seed", range(10))
def test_random_change_is_found_under_random_ids(seed):
    rng = random.Random(seed)
    old = spvcore.disassemble(compile_shader(SHADER))
    assert not diff_texts(old, shuffle_ids(old, rng))
    start = rng.choice([*re.finditer("OpIAdd", old)]).start()
    new = f"{old[:start]}OpISub{old[start + len('OpIAdd') :]}"
    removed, added = diff_texts(old, shuffle_ids(new, rng))
    assert added[1:] == removed[1:].replace("OpIAdd", "OpISub")


def test_merged_blocks_show_only_labels_and_branches():
    old = compile_shader(SHADER)
    new = run_spirv_opt(old, "--merge-blocks", "--compact-ids")
    changes = diff_texts(spvcore.disassemble(old), spvcore.disassemble(new))
    assert changes
    assert all(re.search("OpLabel|OpBranch|OpLoopMerge", line) for line in changes)


BRANCHES = """\
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%true = OpConstantTrue %bool
%one = OpConstant %uint 1
%main = OpFunction %void None %fn
%entry = OpLabel
OpSelectionMerge %merge None
OpBranchConditional %true %then %else
%then = OpLabel OpBranch %nested
%nested = OpLabel %sum = OpIAdd %uint %one %one OpBranch %merge
%else = OpLabel OpBranch %merge
%merge = OpLabel OpReturn
OpFunctionEnd
"""


@pytest.mark.parametrize(
    ("line", "following", "is_valid"),
    [
        ("%uint = OpTypeInt 32 0", "%void =", True),
        ("%else = OpLabel OpBranch %merge", "%then =", True),
        ("%merge = OpLabel OpReturn", "%then =", True),
        ("%true = OpConstantTrue %bool", "%void =", False),
        ("OpCapability Shader", "OpEntryPoint", False),
        ("%then = OpLabel OpBranch %nested", "%else =", False),
    ],
)
def test_order_matters_only_where_validity_depends_on_it(line, following, is_valid):
    moved = shuffle_ids(move_line(BRANCHES, line, following), random.Random(0))
    assert (run_spirv_val(spvcore.assemble(moved)) is None) == is_valid
    assert (not diff_texts(BRANCHES, moved)) == (not diff_texts(moved, BRANCHES)) == is_valid


def test_literal_is_spelled_for_its_own_type():
    new = BRANCHES.replace("OpTypeInt 32 0", "OpTypeFloat 32").replace("%uint 1", "%uint !1")
    new = spvcore.disassemble(spvcore.assemble(new))
    assert count_statements(spvcore.assemble(list_modules(BRANCHES, new).new)) == count_statements(
        spvcore.assemble(new)
    )
    assert not diff_texts(SQUARES, SQUARES.replace("OpTypeInt 32", "OpTypeInt 0x20"))


@given(st.text("abc\n"), st.text("abc\n"), st.sampled_from([2, 4096]))
def test_line_diff_applies(old, new, max_exact_length):
    old, new = ("".join(f"{character}\n" for character in text) for text in (old, new))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(alignment, "_MAX_EXACT_LENGTH", max_exact_length)
        assert apply_diff(old, format_unified_diff(old, new, "old", "new")) == new


def test_work_is_linear_in_module_size():
    def count_diff_calls(line_count):
        old = generate_large_module(line_count, inlined=True)
        return count_calls(lambda: diff_texts(old, old.replace("OpFAdd", "OpFSub")))

    assert count_diff_calls(12_000) < 2.2 * count_diff_calls(6_000)
