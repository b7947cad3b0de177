"""Consumes a long `ide.Stream` in time slices, so that a request never delays a keystroke."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator
from math import inf
from time import monotonic

from pygls.exceptions import JsonRpcContentModified

from spvcore.ide import Steps

from .document import OpenDocument

type MaybeAwaitable[Result] = Awaitable[Result] | Result

_FIRST_SLICE_SECONDS = 0.005
_SLICE_SECONDS = 0.001


def collect_items[Item](document: OpenDocument, stream: Iterable[Item | None]) -> MaybeAwaitable[list[Item]]:
    """Return the items of `stream` if they arrive within one slice. Else return a coroutine, which an edit fails."""
    return reduce_items(document, stream, lambda items: items)


def reduce_items[Item, Result](
    document: OpenDocument, stream: Iterable[Item | None], build_result: Callable[[list[Item]], Result]
) -> MaybeAwaitable[Result]:
    """Like `collect_items`, but pass the complete list through `build_result`."""
    remaining = iter(stream)
    items: list[Item] = []
    is_stale = watch_document(document)

    async def run_remaining_slices() -> Result:
        while True:
            await asyncio.sleep(0)
            if is_stale():
                raise JsonRpcContentModified
            if _run_slice(remaining, items, _SLICE_SECONDS):
                return build_result(items)

    # A module with pending updates changes between slices, so it gets a single slice.
    updating = document.host.pending_region
    seconds = inf if updating and updating.loaded_content and not updating.is_up_to_date else _FIRST_SLICE_SECONDS
    return build_result(items) if _run_slice(remaining, items, seconds) else run_remaining_slices()


async def wait_for_items[Item](document: OpenDocument, stream: Iterable[Item | None]) -> list[Item]:
    result = collect_items(document, stream)
    return result if isinstance(result, list) else await result


async def wait_for_steps[Result](documents: Iterable[OpenDocument], steps: Steps[Result]) -> Result:
    """Run `steps` in time slices. An edit of any of `documents` fails the request."""
    checks = [*map(watch_document, documents)]
    results: list[Result] = []

    def iter_result() -> Iterator[Result | None]:
        yield (yield from steps)

    stream = iter_result()
    while not _run_slice(stream, results, _SLICE_SECONDS):
        await asyncio.sleep(0)
        if any(is_stale() for is_stale in checks):
            raise JsonRpcContentModified
    return results[0]


def watch_document(document: OpenDocument) -> Callable[[], bool]:
    """Return a predicate for whether `document` has since been edited, reconfigured or reset."""
    revision = document.host.revision
    return lambda: document.host.revision != revision


def _run_slice[Item](stream: Iterator[Item | None], items: list[Item], seconds: float) -> bool:
    """Append to `items` for at most `seconds`. Return whether `stream` is exhausted."""
    deadline = monotonic() + seconds
    for item in stream:
        if item is not None:
            items.append(item)
        if monotonic() > deadline:
            return False
    return True
