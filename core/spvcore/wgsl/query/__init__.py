"""Memoized queries over a module.

Terms:
    query: a function decorated with `@query`. It reads the module only through its QueryDatabase, which records what
        it read and which other queries it called. After an edit it runs again only if one of those has changed, so no
        other module of the translator holds invalidation logic.
    stale: a memoized result that depends on a changed one. It is kept if all of its inputs turn out equal.
    eager query: a query that much of a translation depends on, and whose result rarely changes. It is updated at the
        start of a request, so that its dependents become stale only if it has changed.
"""

from .database import QueryDatabase, eager_query, query
from .result_cache import ResultCache

__all__ = ["QueryDatabase", "ResultCache", "eager_query", "query"]
