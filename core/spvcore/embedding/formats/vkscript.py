"""VkScript, and the shader_test files of piglit and VkRunner that it derives from: `[stage shader spirv]` sections."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ..regions import Region, RegionKind
from ..registry import HostFormat, register_format

_SECTION_HEADER = r"(?m)^\[([^\]\n]*)\].*\n?"
_KINDS = {"spirv": RegionKind.MODULE, "spirv hex": RegionKind.BINARY, "binary": RegionKind.BINARY}


def _iter_sections(text: str, _: int) -> Iterator[Region]:
    for header, next_header in pairwise([*re.finditer(_SECTION_HEADER, text), None]):
        assert header
        if kind := _KINDS.get(header[1].partition(" shader ")[2].strip()):
            stop = next_header.start() if next_header else len(text)
            yield Region(header.end(), stop, kind, has_hash_comments=kind is RegionKind.MODULE)


register_format(
    HostFormat(
        "VkScript",
        _iter_sections,
        (".shader_test", ".vkscript", ".vk_shader_test"),
        ("vkscript", "shader_test"),
        is_checked_by_default=True,
    )
)
