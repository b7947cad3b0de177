"""The server's view of the client: its capabilities and settings, and messages to its user."""

import logging
from collections.abc import Callable
from typing import Any

from lsprotocol import types

from spvcore import ide

from .protocol import JsonRpcConnection
from .settings import EditorSettings

logger = logging.getLogger(__name__)


class Client:
    def __init__(self, connection: JsonRpcConnection, has_pending_edit: Callable[[], int]) -> None:
        self.connection = connection
        self.has_pending_edit = has_pending_edit
        """Whether a didChange has arrived and is not yet handled. Long computations poll it for cancellation."""
        self.capabilities = types.ClientCapabilities()
        self.encoding: ide.Encoding = "utf-16"
        self.initialization_options: dict[str, Any] = {}
        self.settings = EditorSettings()
        self._shown_error_keys: set[str] = set()

    @property
    def has_own_views(self) -> bool:
        """Whether the client displays the WGSL and the control-flow graph itself."""
        return bool(self.initialization_options.get("views"))

    def get_capability(self, path: str) -> Any:
        """Return the capability at `path`, in lsprotocol's names, such as "window.show_document.support", or None."""
        value: Any = self.capabilities
        for name in path.split("."):
            value = getattr(value, name, None)
        return value

    def show_message(self, message_type: types.MessageType, message: str) -> None:
        params = {"type": message_type.value, "message": _escape_message(message)}
        self.connection.post_notification(types.WINDOW_SHOW_MESSAGE, params)

    def show_error_once(self, key: str, message: str) -> None:
        if key not in self._shown_error_keys:
            self._shown_error_keys.add(key)
            self.show_message(types.MessageType.Error, message)

    def report_internal_error(self, error: Exception) -> None:
        """Log `error`, and show it to the user if it is the first of its type."""
        logger.error("Internal error", exc_info=error)
        self.show_error_once(type(error).__name__, f"Internal error in spvls ({error!r}); its log has the details")

    async def confirm_action(self, question: str, action: str) -> bool:
        """Return whether the user chose `action`. Raises ClientError if the client cannot show `question`."""
        actions = [{"title": action}, {"title": "Cancel"}]
        params = {"type": types.MessageType.Warning.value, "message": _escape_message(question), "actions": actions}
        choice = await self.connection.fetch_result(types.WINDOW_SHOW_MESSAGE_REQUEST, params)
        return isinstance(choice, dict) and choice.get("title") == action

    def refresh_decorations(self) -> None:
        """Ask the client to request inlay hints and semantic tokens again."""
        if self.get_capability("workspace.inlay_hint.refresh_support"):
            self.connection.start_request(types.WORKSPACE_INLAY_HINT_REFRESH)
        if self.get_capability("workspace.semantic_tokens.refresh_support"):
            self.connection.start_request(types.WORKSPACE_SEMANTIC_TOKENS_REFRESH)


def _escape_message(message: str) -> str:
    """VS Code renders `[text](command:...)` as a link, and `message` may quote a file name or a workspace setting."""
    return ide.escape_unprintable(message).replace("](", "] (")
