"""Extends pygls's protocol so that every request gets exactly one response. All uses of its private names are here."""

import asyncio
import inspect
import json
import logging
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import Any, NoReturn, Protocol, cast
from uuid import uuid4

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol, lsp_method

from spvcore import ide

logger = logging.getLogger(__name__)

type Json = dict[str, Any]


class EncodedJson(str):
    """A value that is already JSON text, in ASCII."""

    @staticmethod
    def from_items(items: Iterable[str]) -> EncodedJson:
        """Return the array of `items`, each of which is JSON text. Encoding a long result at once would block."""
        return EncodedJson(f"[{','.join(items)}]")


class ClientError(JsonRpcException):
    """The client's error response to a request of the server. Uncaught, it fails the request that is being handled."""

    CODE = types.LSPErrorCodes.RequestFailed.value
    MESSAGE = "The editor returned an error"


class RequestFailed(JsonRpcException):
    """A valid request that cannot be carried out. The client shows the message."""

    CODE = types.LSPErrorCodes.RequestFailed.value
    MESSAGE = "The request failed"


class ConnectionOwner(Protocol):
    """What a connection needs from its server."""

    def stop(self) -> NoReturn: ...
    def report_internal_error(self, error: Exception) -> None: ...
    async def execute_command(self, name: str, arguments: list[Any]) -> Any: ...


class JsonRpcConnection(LanguageServerProtocol):
    _is_initialized = False

    @property
    def _owner(self) -> ConnectionOwner:
        return cast(ConnectionOwner, self._server)

    @property
    def is_shut_down(self) -> bool:
        return self._shutdown

    def run_guarded(self, handler: Callable[[Any], object], params: object) -> None:
        """Call `handler`, which has no response in which to return an exception, and report any that it raises."""
        try:
            handler(params)
        except Exception as error:
            self._owner.report_internal_error(error)

    def receive_message(self, body: bytes) -> None:
        try:
            message = json.loads(body.decode("utf-8", "surrogateescape"))
        except (ValueError, RecursionError) as error:
            self._send_error(None, types.ErrorCodes.ParseError, f"The message is not JSON: {error}")
            return
        if not isinstance(message, dict) or not isinstance(message.get("id", 0), int | str | None):
            self._send_error(None, types.ErrorCodes.InvalidRequest, "The message is not a JSON-RPC object")
        elif "method" not in message and ("result" in message or "error" in message):
            self._receive_response(message)
        elif rejection := self._dispatch_message(message):
            if "id" in message:
                self._send_error(message["id"], *rejection)
            else:
                logger.info("Dropped a notification: %s", rejection[1])

    def _dispatch_message(self, message: Json) -> tuple[int, str] | None:
        """Start handling `message`, or return the error code and reason for rejecting it."""
        method = message.get("method")
        is_request = "id" in message
        if message.get("jsonrpc") != self.VERSION or not isinstance(method, str):
            return types.ErrorCodes.InvalidRequest, "The message is not a JSON-RPC 2.0 request"
        if method == types.EXIT and not is_request:
            self._owner.stop()
            return None
        if self._shutdown or (method == types.INITIALIZE and self._is_initialized):
            return (
                types.ErrorCodes.InvalidRequest,
                f"The server is already {'shut down' if self._shutdown else 'running'}",
            )
        if not self._is_initialized and method != types.INITIALIZE:
            return types.ErrorCodes.ServerNotInitialized, "The server has not been initialized"
        is_known = method in self.fm.features or method in self.fm.builtin_features or method == types.CANCEL_REQUEST
        if not is_known or is_request != (self.get_result_type(method) is not None):
            return types.ErrorCodes.MethodNotFound, f"The server has no {method}"
        try:
            params: Any = self._converter.structure(message, types.METHOD_TO_TYPES[method][0]).params
        except Exception as error:
            return types.ErrorCodes.InvalidParams, f"The params of {method} are malformed: {error}"
        if is_request:
            self._is_initialized = True
            self._handle_request(message["id"], method, params)
        elif method == types.CANCEL_REQUEST:
            self._handle_cancel_notification(params.id)
        elif handler := self.fm.features.get(method):
            # pygls's own handlers are bypassed: they keep a second copy of each text, and leak a future per call.
            self.run_guarded(handler, params)
        return None

    def _execute_handler(
        self, msg_id: int | str, handler: Any, callback: Any, args: Any = None, kwargs: Any = None
    ) -> None:
        """Allow a plain function to return either its result or a coroutine, which can then be cancelled."""
        if inspect.isgeneratorfunction(handler):
            super()._execute_handler(msg_id, handler, callback, args, kwargs)
            return
        outcome: Future[Any] = Future()
        try:
            outcome.set_result(handler(*(args or ()), **(kwargs or {})))
        except Exception as error:
            outcome.set_exception(error)
        if outcome.exception() is None and inspect.iscoroutine(outcome.result()):
            task = asyncio.ensure_future(outcome.result())
            self._request_futures[msg_id] = cast(Future[Any], task)
            task.add_done_callback(callback)
        else:
            callback(outcome)

    def _receive_response(self, message: Json) -> None:
        future = self._request_futures.get(message.get("id", ""))
        # The client's requests are in the same table, as tasks.
        if not isinstance(future, Future) or future.done():
            return
        if (error := message.get("error")) is None:
            future.set_result(message.get("result"))
        else:
            logger.info("The client returned an error: %s", error)
            reason = error.get("message") if isinstance(error, dict) else error
            future.set_exception(ClientError(str(reason or ClientError.MESSAGE)))

    @lsp_method(types.WORKSPACE_EXECUTE_COMMAND)
    async def lsp_workspace__execute_command(self, params: types.ExecuteCommandParams) -> Any:  # type: ignore[override]
        """pygls's implementation drops default arguments, and does not stop a cancelled command."""
        return await self._owner.execute_command(params.command, list(params.arguments or ()))

    @lsp_method(types.SHUTDOWN)
    def lsp_shutdown(self, *args: Any) -> None:  # type: ignore[override]
        """Requests that are in progress still get their responses."""
        self._shutdown = True

    def post_notification(self, method: str, params: Json | EncodedJson) -> None:
        """Send a notification from JSON data, which is several times faster than from lsprotocol's classes."""
        encoded = params if isinstance(params, EncodedJson) else json.dumps(params, default=self._serialize_message)
        self._write_message(f'{{"jsonrpc":"{self.VERSION}","method":"{method}","params":{encoded}}}')

    async def fetch_result(self, method: str, params: Json) -> Any:
        """Send a request and return its result. Raises ClientError for an error response."""
        return await asyncio.wrap_future(self._begin_request(method, params))

    def start_request(
        self,
        method: str,
        params: Json | None = None,
        on_result: Callable[[Any], None] = lambda _: None,
        on_error: Callable[[BaseException], None] = lambda _: None,
    ) -> None:
        """Send a request. Its callback runs before the next message is handled, unlike a caller of `fetch_result`."""

        def dispatch_response(response: Future[Any]) -> None:
            if error := response.exception():
                on_error(error)
            else:
                self.run_guarded(on_result, response.result())

        self._begin_request(method, params).add_done_callback(dispatch_response)

    def _begin_request(self, method: str, params: Json | None) -> Future[Any]:
        msg_id = str(uuid4())
        response = Future[Any]()
        self._request_futures[msg_id] = response
        response.add_done_callback(lambda _: self._request_futures.pop(msg_id, None))
        request = {"jsonrpc": self.VERSION, "id": msg_id, "method": method}
        self._send_data(request if params is None else request | {"params": params})
        return response

    def _send_error(self, msg_id: object, code: int, message: str) -> None:
        error = {"code": int(code), "message": ide.escape_unprintable(message, "\n")}
        self._send_data({"jsonrpc": self.VERSION, "id": msg_id, "error": error})

    def _send_handler_result(self, future: Future[Any], *, msg_id: int | str) -> None:
        self._request_futures.pop(msg_id, None)
        if future.cancelled():
            self._send_error(msg_id, types.LSPErrorCodes.RequestCancelled, "The request was cancelled")
            return
        try:
            result = future.result()
            if not isinstance(result, EncodedJson):
                result = json.dumps(result, default=self._serialize_message, allow_nan=False)
        except ide.OperationRejected as error:
            self._send_error(msg_id, RequestFailed.CODE, str(error))
        except JsonRpcException as error:
            self._send_error(msg_id, error.code, error.message)
        except Exception as error:
            self._owner.report_internal_error(error)
            self._send_error(msg_id, types.ErrorCodes.InternalError, f"Internal error in spvls: {error!r}")
        else:
            self._write_message(f'{{"jsonrpc":"{self.VERSION}","id":{json.dumps(msg_id)},"result":{result}}}')

    def _send_data(self, data: Any) -> None:
        self._write_message(json.dumps(data, default=self._serialize_message))

    def _write_message(self, body: str) -> None:
        assert self.writer
        try:
            self.writer.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
        except OSError:
            self._owner.stop()
