"""The order of a module's sections (SPIR-V 2.4).

A *run* is a maximal sequence of instructions of one section. Instructions without a section do not end a run.
"""

import re
from typing import NamedTuple

from ...model.sections import Section
from ...support.diagnostics import Code

LAYOUT_ORDER = Code(
    "layout-order",
    "An instruction is outside the section of the module that it belongs to. The logical layout (SPIR-V 2.4) fixes "
    "the order of sections, so that a consumer can read a module in one pass.",
)
SECTION_TITLES = {
    Section.CAPABILITIES: "the capabilities",
    Section.EXTENSIONS: "the extensions",
    Section.IMPORTS: "the imports of extended instruction sets",
    Section.MEMORY_MODEL: "the memory model",
    Section.SAMPLER_ADDRESSING: "the sampler addressing mode",
    Section.ENTRY_POINTS: "the entry points",
    Section.EXECUTION_MODES: "the execution modes",
    Section.SOURCES: "the debug strings and sources",
    Section.NAMES: "the debug names",
    Section.PROCESSES: "the OpModuleProcessed instructions",
    Section.ANNOTATIONS: "the annotations",
    Section.DECLARATIONS: "the types, constants and global variables",
    Section.FUNCTIONS: "the functions",
    Section.GRAPHS: "the graphs",
}
_RUN_PATTERN = re.compile(b"|".join(b"\\x%02x[\\x00\\x%02x]*" % (section, section) for section in SECTION_TITLES))
_ORDERED_SECTIONS = re.compile(b"".join(b"[\\x00\\x%02x]*+" % section for section in SECTION_TITLES))


class SectionRun(NamedTuple):
    """`start` and `stop` are instruction indexes. `size` counts the instructions between them that have a section."""

    section: Section
    start: int
    stop: int
    size: int


def are_sections_ordered(sections: bytearray) -> bool:
    return _ORDERED_SECTIONS.fullmatch(sections) is not None


def find_section_runs(sections: bytearray) -> list[SectionRun]:
    """Return the runs of `sections`, which holds the Section of each instruction, in text order."""
    runs = []
    for match in _RUN_PATTERN.finditer(sections):
        start, stop = match.span()
        section = Section(sections[start])
        runs.append(SectionRun(section, start, stop, sections.count(section, start, stop)))
    return runs


def find_ordered_runs(runs: list[SectionRun]) -> list[SectionRun]:
    """Return the subsequence of `runs` that is in section order and has the most instructions.

    The other runs are the misplaced ones. A tie keeps the earlier run, since a reader notices the later one first.
    """
    best_by_section: dict[Section, _Subsequence] = {}
    for index, run in enumerate(runs):
        prefixes = (best for section, best in best_by_section.items() if section <= run.section)
        prefix = max(prefixes, key=_rank_subsequence, default=None)
        prefix_size = prefix.size if prefix else 0
        best_by_section[run.section] = _Subsequence(prefix_size + run.size, index, prefix)
    ordered = []
    subsequence = max(best_by_section.values(), key=_rank_subsequence, default=None)
    while subsequence:
        ordered.append(runs[subsequence.last_index])
        subsequence = subsequence.prefix
    return ordered[::-1]


class _Subsequence(NamedTuple):
    """Runs in section order, as a linked list from the last. `size` is their total instruction count."""

    size: int
    last_index: int
    prefix: _Subsequence | None


def _rank_subsequence(subsequence: _Subsequence) -> tuple[int, int]:
    return subsequence.size, -subsequence.last_index


BLOCK_ORDER = Code(
    "block-order",
    "An OpVariable, OpPhi or merge instruction is at the wrong position in its block. Variables begin a function's "
    "first block, OpPhi instructions begin any other block, and a merge instruction immediately precedes its "
    "branch.",
)
