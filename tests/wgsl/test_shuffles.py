"""WGSL's relative shuffles are indeterminate for a non-uniform operand, even where one device gives the right value."""

import re
from pathlib import Path

import spvcore
from tests.support.fixtures import read_fixture
from tests.wgsl.translation import (
    compile_to_assembly,
)

SHADER = Path(__file__).parents[1] / "execution/compute/non_uniform_shuffles.comp"


def test_relative_shuffle_requires_constant_operand():
    code = spvcore.to_wgsl(compile_to_assembly(read_fixture(SHADER), "comp")).code
    assert sorted(re.findall(r"subgroupShuffle\w*", code)) == ["subgroupShuffle"] * 3 + ["subgroupShuffleXor"]
    assert "subgroup_uniformity" not in code
