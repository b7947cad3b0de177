"""Fuzzes the text parser or the binary reader with atheris, on through validation and translation.

Usage: python -m tests.fuzz text|binary CORPUS_DIRECTORY [libFuzzer flags, such as -max_total_time=600]
"""

import logging
import random
import resource
import sys
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["spvcore"]):
    import spvcore
    import spvcore.wgsl
    from spvcore.validation.registry import get_module_rules

    get_module_rules()

from tests.support.edits import generate_edit
from tests.support.fixtures import ROOT

MAX_SEED_SIZE = 6_000
PREVIEW_COUNT = 20
MAX_MEMORY_BYTES = 1 << 30


class FailingHandler(logging.Handler):
    """Raises on any log record. The translator logs internal errors even in code that it omits or only previews."""

    def emit(self, record):
        raise SystemError(self.format(record))


def fuzz_text(data):
    analysis = spvcore.Analysis(data.decode("utf-8-sig", "surrogateescape"))
    diagnostics = analysis.diagnostics()
    with suppress(spvcore.Error):
        spvcore.disassemble(analysis.assemble())
    with suppress(spvcore.Error):
        diagnostics += analysis.to_wgsl(partial=True).diagnostics
        for inst in analysis.module.instructions[-PREVIEW_COUNT:]:
            analysis.translator.preview_instruction(inst)
    failures = [diagnostic for diagnostic in diagnostics if "internal" in diagnostic.code]
    assert not failures, failures


def fuzz_binary(data):
    with suppress(spvcore.Error):
        fuzz_text(spvcore.disassemble(data).encode("utf-8", "surrogateescape"))


def mutate_text(data, max_size, seed):
    """Mutate bytes or, half of the time, whole tokens and lines, which more often get past the parser."""
    rng = random.Random(seed)
    text = data.decode("latin-1")
    if not text or rng.random() < 0.5:
        return atheris.Mutate(data, max_size)
    start, end, new_text = generate_edit(text, text, rng)
    return (text[:start] + new_text + text[end:]).encode("latin-1", "replace")[:max_size]


def write_seeds(kind, corpus_directory):
    corpus_directory.mkdir(parents=True, exist_ok=True)
    for path in [*ROOT.glob("tests/**/*.spvasm"), *ROOT.glob("examples/*.spvasm")]:
        text = " ".join(line.strip() + "\n" for line in path.read_text().splitlines() if "^" not in line)
        with suppress(spvcore.Error):
            seed = text.encode() if kind == "text" else spvcore.assemble(text)
            if len(seed) < MAX_SEED_SIZE:
                (corpus_directory / f"{path.parent.name}-{path.stem}").write_bytes(seed)


# libFuzzer checks memory use only once a second, so it would attribute an excess to a later input.
resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
logging.getLogger("spvcore").addHandler(FailingHandler())
_, kind, corpus, *flags = sys.argv
write_seeds(kind, Path(corpus))
mutator = {"custom_mutator": mutate_text} if kind == "text" else {}
atheris.Setup([sys.argv[0], corpus, "-timeout=20", *flags], {"text": fuzz_text, "binary": fuzz_binary}[kind], **mutator)
atheris.Fuzz()
