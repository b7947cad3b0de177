"""Reads LSP messages from stdio.

pygls's loop makes a thread round trip for each header line, which costs 14 ms per keystroke during background work.
Here one thread frames whole messages.
"""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Iterator
from typing import BinaryIO

_THREAD_SWITCH_SECONDS = 0.0005
_PARENT_POLL_SECONDS = 2


def claim_stdio() -> tuple[BinaryIO, BinaryIO]:
    """Return private copies of stdin and stdout, and redirect all other output to stderr."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return streams


def iter_message_bodies(stream: BinaryIO) -> Iterator[bytes]:
    length = 0
    while line := stream.readline():
        name, _, value = line.partition(b":")
        if name.strip().lower().endswith(b"content-length") and value.strip().isdigit():
            length = int(value)
        elif not line.strip() and length:
            yield stream.read(length)
            length = 0


class MessageReader:
    def __init__(self) -> None:
        self._pending_edits: list[None] = []
        """A thread-safe counter, whose length is fast to poll."""
        self.has_pending_edit: Callable[[], int] = self._pending_edits.__len__
        """Whether a didChange has arrived and is not yet handled."""

    def start(self, stream: BinaryIO, on_message: Callable[[bytes], None], on_close: Callable[[], None]) -> None:
        """Call `on_message` for each message and `on_close` at the end of `stream`, on the running event loop."""
        loop = asyncio.get_running_loop()

        def receive_edit(body: bytes) -> None:
            self._pending_edits.pop()
            on_message(body)

        def read_messages() -> None:
            try:
                for body in iter_message_bodies(stream):
                    if is_edit := b'didChange"' in body:
                        self._pending_edits.append(None)
                    loop.call_soon_threadsafe(receive_edit if is_edit else on_message, body)
            finally:
                loop.call_soon_threadsafe(on_close)

        sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
        threading.Thread(target=read_messages, daemon=True).start()


async def wait_for_process_exit(process_id: int) -> None:
    """Return once the process has exited. Never return if it is not visible, as from inside a container."""
    was_seen = False
    while (is_running := _is_running(process_id)) or not was_seen:
        was_seen |= is_running
        await asyncio.sleep(_PARENT_POLL_SECONDS)


def _is_running(process_id: int) -> bool:
    # On Windows any signal ends the process; there, only the closing of stdin is detected.
    if sys.platform == "win32":
        return False
    try:
        os.kill(process_id, 0)
    except ProcessLookupError, OverflowError:
        return False
    except PermissionError:
        pass
    return True
