"""The decorators that register request handlers and commands."""

from collections.abc import Awaitable, Callable
from typing import Any

from .document import OpenDocument
from .region import OpenRegion
from .session import RequestHandler

REQUEST_HANDLERS: dict[str, RequestHandler] = {}
SESSION_REQUEST_HANDLERS: dict[str, Callable[..., Awaitable[Any]]] = {}
"""Each is `async handler(session, params)`, for a request that names no document."""
COMMANDS: dict[str, Callable[..., Awaitable[Any]]] = {}


def register_request[Handler: Callable[..., Any]](
    method: str, options: object = None, *, is_urgent: bool = False
) -> Callable[[Handler], Handler]:
    """Register `handler(region, params)` for a request at a position. It returns JSON data or a coroutine for it.

    The handler is called once the region's module is up to date; outside any region, the result is null. An urgent
    request concerns the cursor or the visible lines: in a large module, its handler is called after a timeout, and
    must tolerate pending updates.
    """

    def register_handler(handler: Handler) -> Handler:
        def handle_first_region(_: OpenDocument, regions: list[OpenRegion], params: object) -> Any:
            return handler(regions[0], params) if regions else None

        REQUEST_HANDLERS[method] = RequestHandler(handle_first_region, options, is_urgent)
        return handler

    return register_handler


def register_document_request[Handler: Callable[..., Any]](
    method: str, options: object = None, *, is_urgent: bool = False
) -> Callable[[Handler], Handler]:
    """Like `register_request`, for `handler(document, regions, params)`: all regions, or those in `params.range`."""

    def register_handler(handler: Handler) -> Handler:
        REQUEST_HANDLERS[method] = RequestHandler(handler, options, is_urgent)
        return handler

    return register_handler


def register_command[Handler: Callable[..., Awaitable[Any]]](name: str) -> Callable[[Handler], Handler]:
    """Register `async handler(session, *arguments)` for workspace/executeCommand."""

    def register_handler(handler: Handler) -> Handler:
        COMMANDS[name] = handler
        return handler

    return register_handler
