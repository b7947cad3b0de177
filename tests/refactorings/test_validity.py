"""Each offered refactoring changes compiled shaders, keeps their comments, and leaves them valid for spirv-val."""

import random
import re
from pathlib import Path

import pytest

import spvcore
from spvcore import ide
from tests.support.fixtures import ROOT
from tests.support.programs import compile_glsl, run_spirv_dis, run_spirv_opt, run_spirv_val
from tests.support.refactorings import iter_offered_results, open_document

SHADERS = [
    Path(__file__).with_name("branches.comp"),
    ROOT / "examples/blur.frag",
    ROOT / "tests/execution/render/kill_in_callee.frag",
]
# The flags of glslang, and then of spirv-opt.
BUILDS = {"debug": (["-gVS"], []), "ssa": (["-g"], ["--ssa-rewrite"]), "optimized": ([], ["-O"])}
ROUND_COUNT = 2


def find_comments(text):
    return sorted(re.findall(r"; #\d+", text))


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize("path", SHADERS, ids=lambda path: path.name)
def test_refactorings_keep_module_valid(path, build):
    glslang_flags, passes = BUILDS[build]
    binary = compile_glsl(path.read_text("utf-8"), path.suffix[1:], "--target-env", "vulkan1.2", *glslang_flags)
    text = run_spirv_dis(run_spirv_opt(binary, *passes))
    text = re.sub(r"(?m)^.*Op(Label|Phi|Branch|Store).*", lambda line: f"{line[0]} ; #{line.start()}", text)
    rng = random.Random(f"{path.name} {build}")
    applied_names = set()
    for _ in range(ROUND_COUNT):
        results = [*iter_offered_results(open_document(text), rng, samples_per_refactoring=1)]
        for name, title, result in results:
            assert result != text, title
            assert find_comments(result) == find_comments(text), title
            assert run_spirv_val(spvcore.assemble(result), "--target-env", "vulkan1.2") is None, title
            if action := next((action for action in ide.SOURCE_ACTIONS if action.name == name), None):
                assert not action.is_available(open_document(result)), title
            applied_names.add(name)
        # A fold leaves dead code for the next round.
        text = next((result for name, _, result in results if name == "foldBranch"), rng.choice(results)[2])
    assert {"keepDependencies", "renumberIds", "stripDebugInfo"} <= applied_names
