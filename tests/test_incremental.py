"""After any sequence of edits, an analysis equals a fresh one. Set SPVLS_EDITS for longer sequences."""

import os
import random
from contextlib import suppress
from itertools import chain, repeat

import pytest

import spvcore
from spvcore import Analysis
from spvcore.support.cancellation import Cancelled
from tests.support.edits import generate_edit_sequence
from tests.support.fixtures import EXAMPLES, RULE_FIXTURES, read_fixture

EDIT_COUNT = int(os.environ.get("SPVLS_EDITS", "25"))


def assemble_or_get_errors(analysis):
    try:
        return analysis.assemble()
    except spvcore.Error as error:
        return error.diagnostics


def replay_edits(original, seed, edit_count):
    """Yield the edited analysis and a fresh one. Some edits are applied while updates are still pending."""
    rng = random.Random(seed)
    analysis = Analysis(original)
    for start, end, new_text, text in generate_edit_sequence(original, rng, edit_count):
        analysis.edit(start, end, new_text)
        assert analysis.module.source.buffer.text == text
        if rng.random() < 0.75:
            yield analysis.run_pending_updates(), Analysis(text).run_pending_updates()
        else:
            for _ in range(rng.randrange(4)):
                (analysis.validator if analysis.module.is_up_to_date else analysis.module).run_step(rng.randint(1, 20))


@pytest.mark.parametrize("path", RULE_FIXTURES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_incremental_diagnostics_and_binary_match_fresh_analysis(path):
    for edited, fresh in replay_edits(read_fixture(path), path.name, EDIT_COUNT):
        diagnostics = edited.diagnostics()
        assert diagnostics == fresh.diagnostics(), fresh.module.source.buffer.text
        assert not any(diagnostic.code == "internal-error" for diagnostic in diagnostics), (
            fresh.module.source.buffer.text
        )
        assert assemble_or_get_errors(edited) == assemble_or_get_errors(fresh)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_token_positions_match_fresh_analysis(path):
    for analyses in replay_edits(read_fixture(path), path.name, 2 * EDIT_COUNT):
        actual, expected = ([*map(one.module.source.get_tokens, one.module.instructions)] for one in analyses)
        assert actual == expected


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_incremental_wgsl_matches_fresh_analysis(path, seed):
    for edited, fresh in replay_edits(read_fixture(path), seed, EDIT_COUNT):
        assert edited.to_wgsl(partial=True) == fresh.to_wgsl(partial=True), fresh.module.source.buffer.text


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_repeatedly_cancelled_translation_matches_uncancelled(path):
    analysis = Analysis(read_fixture(path))
    translation = None
    poll_count = 0
    while translation is None:
        poll_count += 7
        with suppress(Cancelled):
            translation = analysis.to_wgsl(is_cancelled=chain([False] * poll_count, repeat(True)).__next__)
    assert poll_count > 7
    assert translation == spvcore.to_wgsl(read_fixture(path))
