"""Formats the difference between two texts as diff(1) does with `-u`."""

from collections.abc import Sequence
from difflib import Match, SequenceMatcher
from typing import override

from ..support.steps import run_steps
from .alignment import align_sequences


class _AlignedMatcher(SequenceMatcher[str]):
    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__()
        self._blocks: list[Match] = []
        for old_index, new_index in run_steps(align_sequences(old, new)):
            last = self._blocks[-1] if self._blocks else None
            if last and (last.a + last.size, last.b + last.size) == (old_index, new_index):
                self._blocks[-1] = Match(last.a, last.b, last.size + 1)
            else:
                self._blocks.append(Match(old_index, new_index, 1))
        self._blocks.append(Match(len(old), len(new), 0))

    @override
    def get_matching_blocks(self) -> list[Match]:
        return self._blocks


def format_unified_diff(old_text: str, new_text: str, old_name: str, new_name: str, context: int = 3) -> str:
    """Return "" if the texts are equal. Each must be empty or end in a newline."""
    if old_text == new_text:
        return ""
    old, new = old_text.split("\n")[:-1], new_text.split("\n")[:-1]
    lines = [f"--- {old_name}", f"+++ {new_name}"]
    for hunk in _AlignedMatcher(old, new).get_grouped_opcodes(context):
        first, last = hunk[0], hunk[-1]
        lines.append(f"@@ -{_format_range(first[1], last[2])} +{_format_range(first[3], last[4])} @@")
        for tag, old_start, old_stop, new_start, new_stop in hunk:
            lines += [f"{' ' if tag == 'equal' else '-'}{line}" for line in old[old_start:old_stop]]
            lines += [f"+{line}" for line in new[new_start:new_stop] if tag != "equal"]
    return "\n".join([*lines, ""])


def _format_range(start: int, stop: int) -> str:
    """An empty range is numbered by the line before it."""
    return f"{start + (stop > start)},{stop - start}"
