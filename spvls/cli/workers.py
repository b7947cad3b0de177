"""Applies a function to many files in worker processes."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor

_MAX_CHUNK_SIZE = 8
_CHUNKS_PER_WORKER = 4


def map_in_workers[Result](
    function: Callable[[str], Result], paths: Sequence[str], worker_count: int
) -> Iterator[Result]:
    """Yield the results in the order of `paths`. Raises BrokenExecutor if a worker is killed."""
    chunk_size = max(1, min(_MAX_CHUNK_SIZE, len(paths) // (_CHUNKS_PER_WORKER * worker_count)))
    # With any other start method, each worker imports the engine again. No thread exists yet, so fork is safe.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
    with ProcessPoolExecutor(worker_count, context, _initialize_worker) as executor:
        try:
            yield from executor.map(function, paths, chunksize=chunk_size)
        except KeyboardInterrupt, GeneratorExit:
            executor.kill_workers()
            raise


def _initialize_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """An orphaned worker would wait for tasks indefinitely, and hold the caller's pipes open."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
