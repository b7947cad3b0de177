"""Rejects oversized, UTF-16 and colored input before any time is spent on parsing it."""

import re

from .diagnostics import Code, Error, make_file_error

UNREADABLE = Code(
    "unreadable",
    "The file is larger than 128 MB, is encoded as UTF-16 instead of UTF-8, or contains terminal color codes. "
    "It is rejected without being parsed.",
)

MAX_FILE_SIZE = 128 << 20

_UTF16_BYTE_ORDER_MARKS = ("\udcff\udcfe", "\udcfe\udcff", "\ufffd\ufffd")
_COLOR_SEARCH_LINE_COUNT = 32
_COLOR_SEARCH_COLUMN_COUNT = 200
# Strings and comments may contain any character, so the search skips comments and stops at the first string.
_COLOR_CODE = re.compile(r'(?:[^;"\x1b]+|;.*)*+\x1b\[[\d;]*m')


def find_input_error(size: int, prefix: str = "") -> Error | None:
    """Return an error if `size` exceeds the limit, or if `prefix`, the first four characters, indicates UTF-16."""
    if size > MAX_FILE_SIZE:
        return make_file_error(UNREADABLE, f"The file is larger than the limit of {MAX_FILE_SIZE >> 20} MB")
    if prefix.startswith(_UTF16_BYTE_ORDER_MARKS) or "\0\0" in (prefix[1:4:2], prefix[0:3:2]):
        return make_file_error(UNREADABLE, "The file is UTF-16, the default of PowerShell's >; save it as UTF-8")
    return None


def find_color_code_error(lines: list[str]) -> Error | None:
    """Return an error if the first of `lines` have ANSI color codes, which spirv-dis puts on every instruction."""
    prefix = "\n".join([line[:_COLOR_SEARCH_COLUMN_COUNT] for line in lines[:_COLOR_SEARCH_LINE_COUNT]])
    if not _COLOR_CODE.match(prefix):
        return None
    message = "The file contains terminal color codes (ANSI escape sequences); disassemble it again with --no-color"
    return make_file_error(UNREADABLE, message)
