"""Reuses the results of the steps that follow the queries, whose inputs are plain values."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any


class _ResultsByItem[Item: Hashable, Result](dict[Item, Result]):
    """Indexing computes a missing result."""

    def __init__(self, compute: Callable[..., Result], arguments: tuple[Any, ...]) -> None:
        self._compute = compute
        self._arguments = arguments

    def __missing__(self, item: Item) -> Result:
        result = self[item] = self._compute(item, *self._arguments)
        return result


class ResultCache:
    """Keeps the latest results of each function, which must depend only on its arguments.

    A comparison skips identical objects, so it is fast when the arguments are themselves reused results.
    """

    def __init__(self) -> None:
        self._entries: dict[Callable[..., Any], tuple[tuple[Any, ...], Any]] = {}

    def get_result[*Arguments, Result](self, compute: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """Return `compute(*arguments)`, which is reused if `compute` last had equal `arguments`."""
        entry = self._entries.get(compute)
        result: Result = entry[1] if entry and entry[0] == arguments else compute(*arguments)
        self._entries[compute] = arguments, result
        return result

    def map_results[Item: Hashable, *Arguments, Result](
        self, compute: Callable[[Item, *Arguments], Result], items: Sequence[Item], *arguments: *Arguments
    ) -> list[Result]:
        """Return `compute(item, *arguments)` for each of `items`, computing only those of new items.

        All are computed if `arguments` have changed. If `compute` raises, the results so far are kept.
        """
        entry = self._entries.get(compute)
        by_item = entry[1] if entry and entry[0] == arguments else _ResultsByItem(compute, arguments)
        self._entries[compute] = arguments, by_item
        known_count = len(by_item)
        results = list(map(by_item.__getitem__, items))
        if known_count and len(by_item) > known_count:
            # Drop the items that the new ones replace, as one can be as large as the module.
            by_item.clear()
            by_item.update(zip(items, results, strict=True))
        return results
