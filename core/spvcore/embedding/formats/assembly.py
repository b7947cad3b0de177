"""Assembly files. One can hold several modules: each `; SPIR-V` header that follows an instruction starts another."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ..regions import Region, RegionKind
from ..registry import HostFormat, register_format
from ..settings import read_settings

HEADER = "; SPIR-V"

_WHITESPACE = " \t\ufeff"
_PROLOGUE = r"(?:[\s\ufeff]++|;[^\r\n]*+)*+"
# A quote that is followed by text opens the next string, so the one before it was never closed.
_COMMENT_OR_STRING = r'(?s);[^\r\n]*|"(?:[^"\\]++|\\.)*+"(?![^\s;])'


def find_prologue_stop(text: str, offset: int) -> int:
    """Return the offset of the first token from `offset` on that is not a comment."""
    prologue = re.compile(_PROLOGUE).match(text, offset)
    assert prologue
    return prologue.end()


def _iter_modules(text: str, _: int) -> Iterator[Region]:
    prologue_stop = find_prologue_stop(text, 0)
    starts = [*_iter_module_starts(text, prologue_stop)] if text.find(HEADER, prologue_stop) >= 0 else []
    yield Region(0, starts[0] if starts else len(text), RegionKind.MODULE)
    if starts:
        file_options = read_settings(text[:prologue_stop]).options
        for start, stop in pairwise([*starts, len(text)]):
            yield Region(start, stop, RegionKind.MODULE, file_options)


def _iter_module_starts(text: str, offset: int) -> Iterator[int]:
    """Yield the start of each module after the one whose first instruction is at `offset`."""
    for match in re.compile(_COMMENT_OR_STRING).finditer(text, offset):
        if match.start() > offset and match[0].rstrip() == HEADER:
            line_start = text.rfind("\n", 0, match.start()) + 1
            if not text[line_start : match.start()].strip(_WHITESPACE):
                yield _find_comment_block_start(text, line_start)
                offset = find_prologue_stop(text, match.end())


def _find_comment_block_start(text: str, offset: int) -> int:
    """The comment lines directly above a header describe its module, not the previous one."""
    while True:
        previous_start = text.rfind("\n", 0, offset - 1) + 1
        line = text[previous_start:offset].strip()
        if not line.startswith(";") or "\r" in line:
            return offset
        offset = previous_start


register_format(HostFormat("SPIR-V assembly", _iter_modules, (".spvasm",), is_checked_by_default=True, is_host=False))
