"""Explains hexadecimal float literals, which are exact but hard to read, with a comment that has them in decimal."""

import re
import struct
from functools import lru_cache

_HEXADECIMAL_FLOAT = re.compile(r"(\bf16\()?(-?\b0x[0-9a-f.]+p-?\d+)")
_MAX_F32_DIGITS = 9


def append_float_comment(line: str) -> str:
    """Return the printed `line`, with the decimal value of each of its hexadecimal floats in order."""
    literals = _HEXADECIMAL_FLOAT.findall(line) if "0x" in line else None
    if not literals:
        return line
    return f"{line} // {', '.join(_format_decimal(literal, bool(f16)) for f16, literal in literals)}"


@lru_cache(maxsize=4096)
def _format_decimal(literal: str, is_f16: bool) -> str:
    """Return the shortest decimal whose nearest float is `literal`."""
    value, layout = float.fromhex(literal), struct.Struct("e" if is_f16 else "f")
    for digit_count in range(1, _MAX_F32_DIGITS + 1):
        decimal = float(f"{value:.{digit_count}g}")
        try:
            if layout.pack(decimal) == layout.pack(value):
                return repr(decimal)
        except OverflowError:
            continue
    return repr(value)
