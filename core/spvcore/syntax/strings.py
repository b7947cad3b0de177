"""Converts string literals between quoted text, values and words."""

import re
import struct
from collections.abc import Sequence

_ESCAPE = re.compile(r"\\(.?)", re.DOTALL)
_FIRST_REDUNDANT_ESCAPE = re.compile(r'(?:[^\\]++|\\["\\])*+\\(.)', re.DOTALL)
_UNENCODABLE_SURROGATE = re.compile(r"[\ud800-\udc7f\udd00-\udfff]")


def parse_string(text: str) -> tuple[str, str | None]:
    """Return the value of the quoted `text`, and a warning if it has a redundant backslash."""
    body = text[1:-1]
    if "\\" not in body:
        return body, None
    redundant = _FIRST_REDUNDANT_ESCAPE.match(body)
    return "".join(_ESCAPE.split(body)), _describe_dropped_backslash(redundant[1]) if redundant else None


def _describe_dropped_backslash(escaped: str) -> str:
    quoted = f"`{escaped}`" if escaped.isprintable() else f"U+{ord(escaped):04X}"
    return (
        f'The backslash before {quoted} is dropped, because a string has no escapes but `\\"` and `\\\\`; '
        "write `\\\\` to keep it"
    )


def quote_string(value: str) -> str:
    """Return the string literal whose value is `value`."""
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'


def encode_string(value: str) -> tuple[int, ...]:
    """Return the words of `value`: UTF-8, null-terminated and padded with nulls."""
    # An editor can send an unpaired surrogate, which has no UTF-8 encoding.
    data = _UNENCODABLE_SURROGATE.sub("\ufffd", value).encode("utf-8", "surrogateescape")
    count = len(data) // 4 + 1
    return struct.unpack(f"<{count}I", data.ljust(4 * count, b"\0"))


def decode_string(words: Sequence[int]) -> tuple[str, int] | None:
    """Return the string at the start of `words` and its word count, or None if it has no null terminator."""
    data, terminator, _ = struct.pack(f"<{len(words)}I", *words).partition(b"\0")
    if not terminator:
        return None
    return data.decode("utf-8", "surrogateescape"), len(data) // 4 + 1
