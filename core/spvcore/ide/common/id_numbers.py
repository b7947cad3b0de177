"""The number in a numeric id."""

import re

from ...model import Symbol

_ID_NUMBER = re.compile(r"%([1-9][0-9]{0,9})")


def parse_id_number(symbol: Symbol) -> int | None:
    """Return the number in the name of `symbol`, unless it has a leading zero or more digits than a word can hold."""
    match = _ID_NUMBER.fullmatch(symbol.name)
    return int(match[1]) if match else None
