"""Snapshots in shaders/, and marked diagnostics in rejections/ and hints/. SPVLS_SNAPSHOTS=write updates snapshots."""

import json
import os
from pathlib import Path

import pytest

import spvcore
from spvcore import Analysis
from tests.execution.comparison import assert_compiles
from tests.support.fixtures import assert_markers_match, read_fixture

REJECTION_FIXTURES = sorted((Path(__file__).parent / "rejections").iterdir())
HINT_FIXTURES = sorted((Path(__file__).parent / "hints").iterdir())


def test_translation_matches_snapshot(shader):
    path, text = shader
    code = spvcore.to_wgsl(text).code
    snapshot = path.with_suffix(".wgsl")
    if os.environ.get("SPVLS_SNAPSHOTS") == "write":
        snapshot.write_bytes(code.encode())
    assert code == read_fixture(snapshot)


def test_translation_compiles(shader):
    assert_compiles(spvcore.to_wgsl(shader[1]).code)


def test_hints_are_also_comments_and_interface_is_json(shader):
    translation = spvcore.to_wgsl(shader[1])
    comments = [line.removeprefix("// ") for line in translation.code.splitlines() if line.startswith("//")]
    assert sorted(comments) == sorted(
        diagnostic.message for diagnostic in translation.diagnostics if diagnostic.severity == "hint"
    )
    assert json.loads(json.dumps(translation.interface)) == translation.interface
    assert len(translation.source_map) == translation.code.count("\n")


@pytest.mark.parametrize("path", REJECTION_FIXTURES, ids=lambda path: path.stem)
def test_rejections_match_markers(path):
    text = read_fixture(path)
    translator = Analysis(text).run_pending_updates().translator
    translation = translator.translate()
    errors = [diagnostic for diagnostic in translation.diagnostics if diagnostic.severity == "error"]
    assert_markers_match(text, [diagnostic for diagnostic in translation.diagnostics if diagnostic.severity != "hint"])
    rejections = [finding for finding in translator.get_diagnostics() if finding.code.severity == "error"]
    assert [finding.message for finding in rejections] == [error.message for error in errors]
    assert "// Not translated: " in translation.code


@pytest.mark.parametrize("path", HINT_FIXTURES, ids=lambda path: path.stem)
def test_hints_match_markers(path):
    text = read_fixture(path)
    diagnostics = spvcore.to_wgsl(text, partial=True).diagnostics
    assert_markers_match(text, [diagnostic for diagnostic in diagnostics if diagnostic.code.startswith("wgsl-")])
