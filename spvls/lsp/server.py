"""The server process: its life cycle, and the routing of messages to the session and the handlers."""

import asyncio
import inspect
import os
import signal
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.io_ import StdoutWriter
from pygls.lsp.server import LanguageServer

from spvcore import ide

from .. import __version__
from . import handlers  # noqa: F401 (registers the handlers)
from .client import Client
from .conversion import create_converter
from .protocol import JsonRpcConnection
from .registry import COMMANDS, REQUEST_HANDLERS, SESSION_REQUEST_HANDLERS
from .session import Session
from .transport import MessageReader, claim_stdio, wait_for_process_exit


class Server(LanguageServer):
    protocol: JsonRpcConnection

    def __init__(self) -> None:
        super().__init__("spvls", __version__, protocol_cls=JsonRpcConnection, converter_factory=create_converter)
        self._reader = MessageReader()
        self._client = Client(self.protocol, self._reader.has_pending_edit)
        self._background_tasks: list[asyncio.Task[None]] = []
        # The session freezes the heap, so the rules are loaded first.
        ide.preload_rules()
        self._session = Session(self._client)
        self._register_handlers()

    def _register_handlers(self) -> None:
        session = self._session
        lifecycle_handlers: dict[str, Callable[[Any], None]] = {
            types.INITIALIZE: self._handle_initialize,
            types.INITIALIZED: self._handle_initialized,
            types.TEXT_DOCUMENT_DID_OPEN: session.open_document,
            types.TEXT_DOCUMENT_DID_CHANGE: session.change_document,
            types.TEXT_DOCUMENT_DID_CLOSE: session.close_document,
            types.WORKSPACE_DID_CHANGE_CONFIGURATION: session.change_configuration,
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES: session.reload_configuration,
        }
        for method, function in lifecycle_handlers.items():
            # pygls sets attributes on each handler, which a bound method does not allow.
            self.feature(method)(partial(function))
        for method, handler in REQUEST_HANDLERS.items():
            self.feature(method, handler.options)(partial(session.dispatch_request, handler))
        for method, session_handler in SESSION_REQUEST_HANDLERS.items():
            self.feature(method)(partial(session_handler, session))
        for name, command in COMMANDS.items():
            self.command(name)(command)

    def serve(self) -> NoReturn:
        async def run_forever() -> None:
            stdin, stdout = claim_stdio()
            self.protocol.set_writer(StdoutWriter(stdout))
            self._reader.start(stdin, self.protocol.receive_message, self.stop)
            signal.signal(signal.SIGTERM, lambda *_: self.stop())
            await asyncio.Event().wait()

        with suppress(KeyboardInterrupt):
            asyncio.run(run_forever())
        self.stop()

    def stop(self) -> NoReturn:
        self._session.close()
        # Nothing needs saving, and freeing a large module object by object would take seconds.
        os._exit(0 if self.protocol.is_shut_down else 1)

    def report_internal_error(self, error: Exception) -> None:
        self._client.report_internal_error(error)

    async def execute_command(self, name: str, arguments: list[Any]) -> Any:
        if name not in COMMANDS:
            raise JsonRpcInvalidParams(f"There is no command {name}")
        try:
            inspect.signature(COMMANDS[name]).bind(self._session, *arguments)
        except TypeError as error:
            raise JsonRpcInvalidParams(f"Invalid arguments for {name}: {error}") from None
        return await COMMANDS[name](self._session, *arguments)

    def _handle_initialize(self, params: types.InitializeParams) -> None:
        client = self._client
        client.capabilities = params.capabilities
        client.encoding = types.PositionEncodingKind(self.workspace.position_encoding).value
        if not client.get_capability("text_document.code_action.code_action_literal_support"):
            # LSP allows CodeActionOptions only for a client that accepts code action literals.
            self.protocol.fm.feature_options.pop(types.TEXT_DOCUMENT_CODE_ACTION)
        if isinstance(params.initialization_options, dict):
            client.initialization_options = params.initialization_options
            self._session.apply_settings(client.initialization_options.get("settings"))
        if params.process_id and params.process_id > 0:
            self._start_task(wait_for_process_exit(params.process_id)).add_done_callback(lambda _: self.stop())

    def _handle_initialized(self, _: object) -> None:
        self._start_task(self._session.run_idle_tasks())
        self._session.fetch_settings()

    def _start_task(self, coroutine: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """The event loop holds only weak references to tasks, so this keeps a strong one."""
        task = asyncio.create_task(coroutine)
        self._background_tasks.append(task)
        return task
