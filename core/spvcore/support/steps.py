"""Long computations as generators, so that a server can pause or abandon one at each `yield`."""

from collections.abc import Callable, Generator, Iterable, Sequence
from itertools import batched, compress

type Steps[Result] = Generator[None, None, Result]
"""`result = yield from steps` runs it as a part of another computation."""

BATCH_SIZE = 500
"""The number of instructions that take about a millisecond to process."""


def run_steps[Result](steps: Steps[Result]) -> Result:
    """Run `steps` to the end without pausing."""
    try:
        while True:
            next(steps)
    except StopIteration as stop:
        result: Result = stop.value
        return result


def map_in_steps[Item, Result](function: Callable[[Item], Result], items: Iterable[Item]) -> Steps[list[Result]]:
    """Return `[*map(function, items)]`, with a pause after each full batch."""
    results: list[Result] = []
    for batch in batched(items, BATCH_SIZE, strict=False):
        results += map(function, batch)
        if len(batch) == BATCH_SIZE:
            yield
    return results


def filter_in_steps[Item](predicate: Callable[[Item], object], items: Sequence[Item]) -> Steps[list[Item]]:
    """Return `[*filter(predicate, items)]`, with a pause after each full batch."""
    return [*compress(items, (yield from map_in_steps(predicate, items)))]
