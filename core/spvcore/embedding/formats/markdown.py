"""Markdown: fenced code blocks that are labeled as SPIR-V, or that have a generic label and contain assembly."""

import re
from collections.abc import Iterator

from ..fragments import classify_text
from ..regions import Region, RegionKind
from ..registry import HostFormat, register_format

_OPENING_FENCE = r"(?m)^[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(`{3,}+(?!.*`)|~{3,}+)[ \t{.]*([\w+#-]*).*\n"
_SPIRV_LABELS = frozenset({"spirv", "spir-v", "spv", "spvasm", "spirv-asm"})
_GENERIC_LABELS = frozenset({"", "asm", "assembly", "llvm", "nasm", "none", "plain", "plaintext", "text", "txt"})


def _iter_code_blocks(text: str, offset: int) -> Iterator[Region]:
    while opening := re.compile(_OPENING_FENCE).search(text, offset):
        fence, label = opening[1], opening[2].lower()
        closing = re.compile(rf"(?m)^[ \t]*{fence}+[ \t]*\r?$").search(text, opening.end())
        stop, offset = closing.span() if closing else (len(text), len(text))
        kind = classify_text(text[opening.end() : stop]) if label in _SPIRV_LABELS | _GENERIC_LABELS else None
        if kind or label in _SPIRV_LABELS:
            yield Region(opening.end(), stop, kind or RegionKind.FRAGMENT, restart_offset=opening.start())


register_format(HostFormat("Markdown", _iter_code_blocks, (".md", ".markdown"), ("markdown",)))
