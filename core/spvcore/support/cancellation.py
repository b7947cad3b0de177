"""Cooperative cancellation of long computations when an edit is pending."""

from collections.abc import Callable

CancellationCheck = Callable[[], object]
"""Returns a true value once a pending edit makes the result stale. It is called very often, so it must be cheap."""


class Cancelled(Exception):
    """A computation stopped because its `CancellationCheck` fired. Apply the pending edit, and retry."""


def is_never_cancelled() -> bool:
    return False
