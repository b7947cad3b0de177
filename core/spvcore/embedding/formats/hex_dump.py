"""A hex dump of a binary module: its words or bytes, with or without the address column of xxd, hexdump or od."""

from collections.abc import Iterator

from ..regions import Region, RegionKind
from ..registry import HostFormat, register_format

_SIGNATURE = (
    r"(?i)(?:[\s{\[]|//.*)*+(?:0{6,}:? +)?(?:0?x)?"
    r"(?:0?7230203\b|0?3[\s,]*(?:0?x)?0?2[\s,]*(?:0?x)?23[\s,]*(?:0?x)?0?7)"
)


def _iter_whole_text(text: str, _: int) -> Iterator[Region]:
    yield Region(0, len(text), RegionKind.BINARY)


register_format(HostFormat("hex dump", _iter_whole_text, signature=_SIGNATURE))
