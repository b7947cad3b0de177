"""Applies a function to each file of a batch, in worker processes if the batch is large enough, and shows progress."""

import gc
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import accumulate
from pathlib import Path
lazy from concurrent.futures import BrokenExecutor

lazy from rich.console import Console
lazy from rich.progress import track

from spvcore.validation import SharedRuleCache, active_cache

from ..stdio import STDIO_NAME
lazy from .workers import map_in_workers

_MIN_PARALLEL_BYTE_COUNT = 300_000
"""Below this total file size, starting the workers costs more time than they save."""
_GC_THRESHOLD = 5_000
"""The number of new objects that triggers a collection before the next file. So few are still in the CPU's cache."""
_FULL_GC_INTERVAL = 1_000
"""The other collections visit only new objects. Little but the caches outlives a file."""

_rule_cache = SharedRuleCache()
"""Shared by the files that this process handles."""


def map_files[Result](
    function: Callable[[str], Result], paths: list[str], make_failure: Callable[[str, str], Result], participle: str
) -> Iterator[Result]:
    """Yield a result for each of `paths`, in order.

    If a worker is killed, the remaining results are `make_failure(path, message)`, where the message says that the
    files were not `participle`, such as "checked".
    """
    process_file = partial(_process_file, function)
    worker_count = min(len(paths), os.process_cpu_count() or 1)
    if worker_count <= 1 or STDIO_NAME in paths or not _is_large_batch(paths):
        yield from map(process_file, paths)
        return
    result_count = 0
    try:
        for result in map_in_workers(process_file, paths, worker_count):
            result_count += 1
            yield result
    except BrokenExecutor:
        remaining_paths = paths[result_count:]
        message = (
            "a worker process was killed, possibly for lack of memory; "
            f"{len(remaining_paths)} of {len(paths)} files were not {participle}, starting at {remaining_paths[0]}"
        )
        yield from (make_failure(path, message) for path in remaining_paths)


def show_progress[Result](results: Iterator[Result], label: str, file_count: int) -> Iterable[Result]:
    """Wrap `results` in a progress bar, if there are several files and stderr is a terminal."""
    if file_count == 1 or not sys.stderr.isatty():
        return results
    # No refresh thread, as the workers are forked after it would have started.
    return track(results, label, file_count, auto_refresh=False, console=Console(stderr=True), transient=True)


def _process_file[Result](function: Callable[[str], Result], path: str) -> Result:
    allocation_count, collection_count, _ = gc.get_count()
    if allocation_count > _GC_THRESHOLD:
        gc.collect(0 if collection_count < _FULL_GC_INTERVAL else 2)
    with active_cache.set(_rule_cache):
        return function(path)


def _is_large_batch(paths: list[str]) -> bool:
    return any(total >= _MIN_PARALLEL_BYTE_COUNT for total in accumulate(map(_get_file_size, paths)))


def _get_file_size(path: str) -> int:
    """Return 0 for an inaccessible file, which is reported when it is read."""
    with suppress(OSError):
        return Path(path).stat().st_size
    return 0
