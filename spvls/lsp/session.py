"""The open documents, their configuration, and the scheduling of requests against their analyses."""

import asyncio
import inspect
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified, JsonRpcInvalidParams

from spvcore import OptionError, ide

from .client import Client
from .document import OpenDocument, parse_position, parse_range
from .gc_policy import GcPolicy
from .protocol import RequestFailed
from .region import OpenRegion
from .scheduler import URGENT_TIMEOUT_SECONDS, AnalysisScheduler, has_large_module
from .settings import parse_settings

SETTINGS_SECTION = "spvls"

_IDLE_INTERVAL_SECONDS = 1


class RequestHandler(NamedTuple):
    function: Callable[[OpenDocument, list[OpenRegion], Any], Any]
    options: object
    is_urgent: bool


class Session:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.gc_policy = GcPolicy()
        self._schedulers: dict[str, AnalysisScheduler] = {}
        self._temporary_directories: dict[str, Path] = {}
        self._exit_stack = ExitStack()
        self._was_edited = False

    def close(self) -> None:
        """Delete the temporary files. The process exits without running Python's own exit handlers."""
        self._exit_stack.close()

    def open_document(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        if previous := self._schedulers.get(item.uri):
            previous.close()
        document = OpenDocument(self.client, item.uri, item.version, item.text, item.language_id)
        scheduler = self._schedulers[item.uri] = AnalysisScheduler(document, self.gc_policy)
        scheduler.start_analysis()

    def change_document(self, params: types.DidChangeTextDocumentParams) -> None:
        if scheduler := self._schedulers.get(params.text_document.uri):
            scheduler.document.version = params.text_document.version
            for change in params.content_changes:
                scheduler.apply_change(change)
            scheduler.start_analysis()
            self._was_edited = True

    def close_document(self, params: types.DidCloseTextDocumentParams) -> None:
        uri = params.text_document.uri
        if scheduler := self._schedulers.pop(uri, None):
            scheduler.close()
            cleared = {"uri": uri, "diagnostics": []}
            self.client.connection.post_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, cleared)
            self.gc_policy.record_closed_document(scheduler.document.host.character_count)
            asyncio.get_running_loop().call_soon(self.gc_policy.collect_if_needed)

    def is_open(self, uri: str) -> bool:
        return uri in self._schedulers

    def get_document(self, uri: object) -> OpenDocument:
        if not isinstance(uri, str) or uri not in self._schedulers:
            raise JsonRpcInvalidParams(f"{uri} is not an open document")
        return self._schedulers[uri].document

    async def wait_for_module(self, uri: object, line: object = None) -> OpenRegion:
        """Return the module of the document `uri` that is nearest to `line`, once it reflects every edit so far."""
        if not isinstance(line, int | None) or (line or 0) < 0:
            raise JsonRpcInvalidParams(f"{line!r} is not a line number")
        while True:
            document = self.get_document(uri)
            revision = document.host.revision
            if (region := document.host.find_nearest_module(line)) is None:
                raise RequestFailed("This file has no whole SPIR-V module in assembly")
            await self._schedulers[document.uri].wait_for_modules([region])
            if document.host.revision == revision:
                break
        if not region.is_up_to_date:
            raise RequestFailed(str(region.content.input_error or "The document could not be analyzed"))
        return OpenRegion(document, region)

    def get_temporary_directory(self, uri: str) -> Path:
        """Return a private directory that is stable for `uri`, so that a rewritten file updates its open tab."""
        directory = self._temporary_directories.get(uri)
        if directory is None or not directory.is_dir():
            temporary = TemporaryDirectory(prefix="spvls-", ignore_cleanup_errors=True)
            directory = self._temporary_directories[uri] = Path(self._exit_stack.enter_context(temporary))
        return directory

    def dispatch_request(self, handler: RequestHandler, params: Any) -> Any:
        """Run `handler` now if possible, so that it sees the text as of the request. Else return a coroutine."""
        identifier = getattr(params, "text_document", None) or params.item
        scheduler = self._schedulers.get(identifier.uri)
        if scheduler is None:
            return None
        regions = scheduler.document.host.find_regions(_get_request_range(params))
        if isinstance(params, types.CompletionParams) and not has_large_module(regions):
            # An editor does not repeat this request if the next keystroke invalidates it.
            scheduler.update_modules([region for region in regions if region.loaded_content])
            regions = scheduler.document.host.find_regions(_get_request_range(params))
        is_overdue = handler.is_urgent and scheduler.is_past_urgent_timeout and has_large_module(regions)
        if is_overdue or all(region.is_up_to_date for region in regions):
            return _run_handler(handler, scheduler.document, regions, params)
        return _run_handler_when_ready(handler, scheduler, params, scheduler.document.version)

    def change_configuration(self, params: types.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, dict) and SETTINGS_SECTION in params.settings:
            self.apply_settings(params.settings[SETTINGS_SECTION])
        else:
            self.fetch_settings()

    def fetch_settings(self) -> None:
        def apply_result(sections: Any) -> None:
            if isinstance(sections, list) and sections and sections[0] is not None:
                self.apply_settings(sections[0])

        def report_error(error: BaseException) -> None:
            self.client.show_error_once(str(error), f"The spvls settings could not be read from the editor: {error}")

        if self.client.get_capability("workspace.configuration"):
            params = {"items": [{"section": SETTINGS_SECTION}]}
            self.client.connection.start_request(types.WORKSPACE_CONFIGURATION, params, apply_result, report_error)

    def apply_settings(self, section: object) -> None:
        try:
            settings = parse_settings(section)
        except OptionError as error:
            self.client.show_error_once(str(error), f"The spvls settings were not applied: {error}")
            return
        if settings != self.client.settings:
            self.client.settings = settings
            self.reload_configuration()

    def reload_configuration(self, _: object = None) -> None:
        changed = [scheduler for scheduler in self._schedulers.values() if scheduler.document.reload_configuration()]
        for scheduler in changed:
            scheduler.start_analysis()
        if changed:
            self.client.refresh_decorations()

    async def run_idle_tasks(self) -> None:
        """Poll spvls.toml, because many clients watch no files, and do deferred work while the user is not typing."""
        while True:
            self._was_edited = False
            await asyncio.sleep(_IDLE_INTERVAL_SECONDS)
            self.client.connection.run_guarded(self.reload_configuration, None)
            if not self._was_edited and not self.gc_policy.is_suspended:
                self.gc_policy.collect_if_needed()
                ide.preload_translator()


def _get_request_range(params: Any) -> ide.Range | None:
    """Return the part of the document that a request concerns, or None for all of it."""
    if position := getattr(params, "position", None):
        return ide.Range(parse_position(position), parse_position(position))
    span = params.item.selection_range if hasattr(params, "item") else getattr(params, "range", None)
    return parse_range(span) if span else None


async def _run_handler_when_ready(
    handler: RequestHandler, scheduler: AnalysisScheduler, params: Any, version: int
) -> Any:
    document = scheduler.document
    regions = document.host.find_regions(_get_request_range(params))
    with suppress(TimeoutError):
        async with asyncio.timeout(URGENT_TIMEOUT_SECONDS if handler.is_urgent and has_large_module(regions) else None):
            await scheduler.wait_for_modules(regions)
    if document.version != version:
        raise JsonRpcContentModified
    # An internal error in the meantime replaces the regions.
    result = _run_handler(handler, document, document.host.find_regions(_get_request_range(params)), params)
    return await result if inspect.iscoroutine(result) else result


def _run_handler(
    handler: RequestHandler, document: OpenDocument, regions: list[ide.RegionDocument], params: Any
) -> Any:
    ready = [
        OpenRegion(document, region)
        for region in regions
        if region.is_up_to_date or (handler.is_urgent and region.content.is_consistent)
    ]
    return handler.function(document, ready, params) if ready or not regions else None
