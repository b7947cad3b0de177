"""Incremental search for an id that satisfies a predicate, which decides whether an action is offered."""

from collections.abc import Callable, Iterable

from ...model import ChangeKind, Changes, Module, Symbol


class SymbolSearch:
    """Tests an id again only after its definition, occurrences or annotations change."""

    def __init__(self, module: Module, predicate: Callable[[Symbol], object]) -> None:
        self._predicate = predicate
        self._module = module
        self._candidates = set(module.symbols.values())
        module.listeners.append(self._queue_changes)

    def find_match(self) -> Symbol | None:
        """Return any defined id that satisfies the predicate. The module must be up to date."""
        while self._candidates:
            symbol = self._candidates.pop()
            if symbol.definition and self._predicate(symbol):
                self._candidates.add(symbol)
                return symbol
        return None

    def queue_symbols(self, symbols: Iterable[Symbol]) -> None:
        self._candidates.update(symbols)

    def _queue_changes(self, changes: Changes) -> None:
        for kind in (ChangeKind.DEFINITION, ChangeKind.OCCURRENCES, ChangeKind.ANNOTATIONS):
            self._candidates |= changes[kind]
        if len(self._candidates) > 2 * len(self._module.symbols):
            # Release the deleted ids, which accumulate while no action is requested.
            self._candidates.intersection_update(self._module.symbols.values())
