"""How `Analysis` combines settings, and the diagnostics of the validator and the translator."""

from spvcore import Analysis, Options
from tests.support.fixtures import SQUARES


def test_unused_spec_id_is_reported_unless_only_the_fallback_sets_it():
    options = Options.from_flags(["--spec", "71=1"])
    fallback = Options.from_flags(["--spec", "71=2", "--spec", "72=2"])
    diagnostics = Analysis(SQUARES, options, fallback).to_wgsl().diagnostics
    [message] = [diagnostic.message for diagnostic in diagnostics if diagnostic.code == "wgsl-spec-unused"]
    assert "71" in message
