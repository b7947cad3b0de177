"""A binary that is validated from its words gets the verdict that its disassembly gets."""

import random
import struct

import pytest

import spvcore
from spvcore import Analysis, Error, Options, binary
from spvcore.analysis import validate_binary
from spvcore.validation import SharedRuleCache, active_cache
from tests.support.fixtures import EXAMPLES, RULE_FIXTURES, SQUARES, read_fixture
from tests.support.linked import generate_linked_module
from tests.test_work import count_calls

VULKAN = Options.from_flags(["--target-env", "vulkan1.3"])


def is_clean_from_words(data, options):
    return validate_binary(data, options, Options()) is not None


def is_clean_from_text(data, options):
    if binary.BinaryReader(data).find_error(options.max_id_bound):
        return False
    analysis = Analysis(binary.disassemble(data), options)
    analysis.module.mark_as_disassembly()
    return not analysis.diagnostics()


def test_fixtures_get_same_verdict():
    verdicts = []
    for path in [*EXAMPLES, *RULE_FIXTURES]:
        analysis = Analysis(read_fixture(path))
        try:
            data = analysis.assemble()
        except Error:
            continue
        options = analysis.module.settings.options
        if not analysis.module.settings.env.is_webgpu:
            verdicts.append(is_clean_from_words(data, options))
            assert verdicts[-1] == is_clean_from_text(data, options), path
    assert {*verdicts} == {True, False}


@pytest.mark.parametrize("seed", range(2))
def test_corrupted_word_gets_same_verdict(seed):
    rng = random.Random(seed)
    originals = [spvcore.assemble(text, VULKAN) for text in (SQUARES, generate_linked_module(2))]
    cache = SharedRuleCache()
    verdicts = set()
    for _ in range(150):
        original = rng.choice(originals)
        words = [*struct.unpack(f"<{len(original) // 4}I", original)]
        index = rng.randrange(1, len(words))
        words[index] = rng.choice([words[index] ^ 1 << rng.randrange(32), rng.randrange(words[3]), rng.choice(words)])
        data = struct.pack(f"<{len(words)}I", *words)
        with active_cache.set(cache):
            verdict = is_clean_from_words(data, VULKAN)
        assert verdict == is_clean_from_text(data, VULKAN), (index, words[index])
        verdicts.add(verdict)
    assert verdicts == {True, False}


def test_unknown_instruction_set_is_not_clean():
    data = spvcore.assemble(SQUARES.replace("OpMemoryModel", '%glsl = OpExtInstImport "GLSL.std.450"\nOpMemoryModel'))
    assert is_clean_from_words(data, Options())
    assert not is_clean_from_words(data.replace(b"std.450", b"std.460"), Options())


def test_version_newer_than_target_is_not_clean():
    assert not is_clean_from_words(spvcore.assemble(SQUARES, VULKAN), Options.from_flags(["--target-env", "vulkan1.0"]))


def test_words_need_less_work_than_text():
    data = spvcore.assemble(generate_linked_module(20), VULKAN)
    assert is_clean_from_words(data, VULKAN)
    assert is_clean_from_text(data, VULKAN)
    assert count_calls(lambda: is_clean_from_words(data, VULKAN)) < count_calls(
        lambda: is_clean_from_text(data, VULKAN)
    )
