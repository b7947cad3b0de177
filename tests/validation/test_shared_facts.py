"""Rules that read capabilities or the call graph give the same results after an edit as in a fresh analysis."""

import random

import pytest

from spvcore import Analysis, Position
from tests.support.fixtures import RULE_FIXTURES, read_fixture


def replace_line(analysis, index, text):
    """Replace line `index` with `text`, and return the diagnostics after comparing them with fresh ones."""
    analysis.edit(Position(index, 0), Position(index + 1, 0), f"{text}\n")
    diagnostics = analysis.diagnostics()
    assert diagnostics == Analysis(analysis.module.source.buffer.text).diagnostics()
    return diagnostics


@pytest.mark.parametrize("path", RULE_FIXTURES[::4], ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_retyped_capability_or_extension_restores_diagnostics(path):
    lines = read_fixture(path).split("\n")
    analysis = Analysis("\n".join(lines))
    original = analysis.diagnostics()
    indexes = [index for index, line in enumerate(lines) if line.lstrip().startswith(("OpCapability", "OpExtension"))]
    for index in random.Random(path.name).sample(indexes, min(2, len(indexes))):
        for text in ("", "OpCapability Sha", ""):
            replace_line(analysis, index, text)
        assert replace_line(analysis, index, lines[index]) == original


def test_half_typed_capability_hides_missing_capability_error():
    analysis = Analysis(
        "\nOpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n%l = OpTypeInt 64 0\n"
    )
    assert [diagnostic.code for diagnostic in analysis.diagnostics()] == ["missing-capability"]
    assert [diagnostic.range.start.line for diagnostic in replace_line(analysis, 0, "OpCapability Int6")] == [0]
    assert replace_line(analysis, 0, "OpCapability Int64") == []


@pytest.mark.parametrize("seed", range(10))
def test_random_call_graph_reports_each_reachable_output(seed):
    rng = random.Random(seed)
    functions, entry_points = range(7), range(3)
    lines = [
        "; spvls: --target-env vulkan1.1",
        "OpCapability Shader",
        "OpMemoryModel Logical GLSL450",
        *(f'OpEntryPoint Vertex %f{n} "main{n}"' for n in entry_points),
        *("%void = OpTypeVoid", "%fn = OpTypeFunction %void", "%float = OpTypeFloat 32", "%one = OpConstant %float 1"),
        "%pointer = OpTypePointer Output %float",
        *(f"%out{n} = OpVariable %pointer Output" for n in functions),
    ]
    callee_by_line, caller_by_line = {}, {}
    for n in functions:
        lines += [f"%f{n} = OpFunction %void None %fn", f"%start{n} = OpLabel", f"OpStore %out{n} %one"]
        caller_by_line |= {len(lines): n, len(lines) + 1: n}
        lines += ["", "", "OpReturn", "OpFunctionEnd"]
    analysis = Analysis("\n".join(lines))

    def find_callees(root):
        """Return the transitive callees of `root`, which include `root` only if it is in a cycle."""
        callees = set()
        for _ in functions:
            callees |= {callee for line, callee in callee_by_line.items() if caller_by_line[line] in {root, *callees}}
        return callees

    for _ in range(20):
        line = rng.choice(list(caller_by_line))
        callee_by_line[line] = rng.choice(functions[len(entry_points) :])
        diagnostics = replace_line(analysis, line, f"%call{line} = OpFunctionCall %void %f{callee_by_line[line]}")
        reachable = set(entry_points).union(*map(find_callees, entry_points))
        unlisted = {lines[item.range.start.line].split()[0] for item in diagnostics if item.code == "missing-interface"}
        assert unlisted == {f"%out{n}" for n in reachable}
        assert any(item.code == "recursion" for item in diagnostics) == any(n in find_callees(n) for n in reachable)
