"""Explains a name that the grammar lacks, which is either misspelled or newer than the grammar."""

import re
from collections.abc import Collection

from ..grammar import describe_grammar
from ..support.messages import find_closest_match
from .codes import describe_token
from .templates import ID_PLACEHOLDER

_TYPE_WIDTH = r"(?<=Float)\d+|(?<=Int)\d+|(?<=\d[EM])\d|\d+(?=Bit)"
"""The numbers that distinguish numeric types, as in Float8E4M3EXT and StorageBuffer16BitAccess."""
_VENDOR_SUFFIX = r"[a-z\d][A-Z]{2,8}$"


def suggest_known_name(token: str, choices: Collection[str]) -> str | None:
    """Return the likely correction of `token`. A name with other widths is a different type, and not a correction."""
    suggestion = None if token == ID_PLACEHOLDER else find_closest_match(token, choices)
    if suggestion and (widths := re.findall(_TYPE_WIDTH, token)) and widths != re.findall(_TYPE_WIDTH, suggestion):
        return None
    return suggestion


def describe_unknown_name(token: str, suggestion: str | None) -> str:
    """Quote `token`, and name the grammar unless it is evidently a typo. New names have a vendor suffix."""
    may_be_newer = token.isascii() and token.isidentifier() and (not suggestion or re.search(_VENDOR_SUFFIX, token))
    return describe_token(token) + (f", which is not in {describe_grammar()}" if may_be_newer else "")
