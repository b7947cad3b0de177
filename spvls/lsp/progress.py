"""Work-done progress for the analysis of a document."""

from urllib.parse import unquote
from uuid import uuid4

from lsprotocol import types

from .document import OpenDocument


class ProgressReporter:
    """A context manager. It reports nothing unless `start` is called."""

    def __init__(self, document: OpenDocument) -> None:
        self._document = document
        self._token = str(uuid4())
        self.is_started = False
        self._is_acknowledged = False
        self._is_finished = False

    def start(self) -> None:
        client = self._document.client
        if not self.is_started and client.get_capability("window.work_done_progress"):
            params = {"token": self._token}
            client.connection.start_request(types.WINDOW_WORK_DONE_PROGRESS_CREATE, params, self._send_begin)
        self.is_started = True

    def _send_begin(self, _: object) -> None:
        self._is_acknowledged = True
        name = unquote(self._document.uri.rpartition("/")[2])
        self._send_progress({"kind": "begin", "title": "Checking", "message": name})
        if self._is_finished:
            self._send_progress({"kind": "end"})

    def _send_progress(self, value: dict[str, str]) -> None:
        self._document.client.connection.post_notification(types.PROGRESS, {"token": self._token, "value": value})

    def __enter__(self) -> ProgressReporter:
        return self

    def __exit__(self, *_: object) -> None:
        self._is_finished = True
        if self._is_acknowledged:
            self._send_progress({"kind": "end"})
