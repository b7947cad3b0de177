"""Each rule fixture has the diagnostics that its markers specify, and spirv-val's verdict."""

import re

import pytest

import spvcore
from spvcore.validation.registry import find_unknown_opcodes
from tests.support.fixtures import RULE_FIXTURES, SQUARES, assert_markers_match, read_fixture
from tests.support.programs import run_program, run_spirv_val


@pytest.mark.parametrize("path", RULE_FIXTURES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_diagnostics_match_fixture_markers(path):
    text = read_fixture(path)
    assert_markers_match(text, spvcore.validate(text))


def test_registered_opcodes_exist_in_grammar():
    assert find_unknown_opcodes() == []


@pytest.mark.parametrize("path", RULE_FIXTURES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_fixture_verdict_matches_spirv_val(path):
    text = read_fixture(path)
    analysis = spvcore.Analysis(text)
    errors = {diagnostic.code for diagnostic in analysis.diagnostics() if diagnostic.severity == "error"}
    flags = [flag for line in re.findall(r"^; spvls:(.*)", text, re.M) for flag in line.split()]
    version = f"spv{analysis.module.settings.version}"
    binary = run_program("spirv-as", "--target-env", version, "-", "-o", "-", stdin=text.encode()).stdout
    assert (not binary or run_spirv_val(binary, *flags) is not None) == bool(errors)


def test_suggestion_for_value_operand_excludes_types():
    [error] = spvcore.validate(SQUARES.replace("%index %index", "%index %uint2"))
    assert "%uint?" not in error.message
