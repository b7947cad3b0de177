"""Finds ids by name prefix. One search of the concatenated names is much faster than a test of each name."""

import re
from collections.abc import Iterator
from itertools import islice

from ...model import ChangeKind, Changes, Instruction, Module

MAX_MATCH_COUNT = 1000
MAX_INCREMENTAL_NAME_COUNT = 100


class NameIndex:
    def __init__(self, module: Module) -> None:
        self._symbols = module.symbols
        self._concatenated_names = ""
        """Built on first use. It can contain names that no longer exist."""
        module.listeners.append(self._apply_changes)

    def find_definitions(self, prefix: str) -> Iterator[Instruction]:
        """Yield the definitions of the ids whose names, after the `%`, start with a non-empty `prefix`."""
        if prefix:
            self._concatenated_names = self._concatenated_names or "".join(self._symbols)
            for match in islice(re.finditer(rf"%{re.escape(prefix)}\w*", self._concatenated_names), MAX_MATCH_COUNT):
                if (symbol := self._symbols.get(match[0])) and symbol.definition:
                    yield symbol.definition

    def _apply_changes(self, changes: Changes) -> None:
        defined = changes[ChangeKind.DEFINITION]
        if self._concatenated_names and len(defined) <= MAX_INCREMENTAL_NAME_COUNT:
            self._concatenated_names += "".join(symbol.name for symbol in defined)
        else:
            self._concatenated_names = ""
