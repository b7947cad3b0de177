"""Memoized queries that rules share, so that a fact about many instructions is computed once for all its readers."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, Final, Self

from ..model import Changes, DependencyIndex
from ..model.incremental.changes import Dependency

_QUERY: Final = "query"
"""The kind of a dependency on a query's result. Its subject is the query's function and arguments."""


class QueryCache:
    """The dependencies of the running rule or query, and the results of earlier queries."""

    def __init__(self) -> None:
        self.dependencies: set[Dependency] = set()
        self._outcomes: dict[Hashable, Any] = {}
        """The result of each query, or the exception that it raised."""
        self._query_index: DependencyIndex[Hashable] = DependencyIndex()

    def run_query[*Arguments, Result](
        self, function: Callable[[Self, *Arguments], Result], *arguments: *Arguments
    ) -> Result:
        """Return `function(self, *arguments)`, memoized until one of its dependencies changes. Tracked.

        `function` must not report a diagnostic, or read the version, a capability or an extension. The result is
        shared, and must not be mutated.
        """
        key = function, arguments
        self.dependencies.add((_QUERY, key))
        if key not in self._outcomes:
            caller_dependencies, self.dependencies = self.dependencies, set()
            try:
                self._outcomes[key] = function(self, *arguments)
            except Exception as error:
                self._outcomes[key] = error
            self._query_index.set_dependencies(key, self.dependencies)
            self.dependencies = caller_dependencies
        outcome: Result = self._outcomes[key]
        if isinstance(outcome, Exception):
            raise outcome.with_traceback(None)
        return outcome

    def invalidate_queries(self, changes: Changes) -> Changes:
        """Discard the results that `changes` invalidates. Return `changes` with those queries added."""
        discarded: set[Hashable] = set()
        remaining = changes
        while invalidated := self._query_index.find_invalidated(remaining):
            self._query_index.remove_dependents(invalidated)
            for key in invalidated:
                del self._outcomes[key]
            discarded |= invalidated
            remaining = defaultdict(set, {_QUERY: invalidated})
        return changes | {_QUERY: discarded}
