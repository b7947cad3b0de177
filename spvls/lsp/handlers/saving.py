"""The edits that an editor applies just before it saves a document."""

from lsprotocol import types

from spvcore import ide

from ..protocol import Json
from ..registry import SESSION_REQUEST_HANDLERS
from ..session import Session


async def handle_will_save(session: Session, params: types.WillSaveTextDocumentParams) -> list[Json]:
    """A save after a delay gets no edits, because the user may still be typing at the end of the line."""
    uri = params.text_document.uri
    is_binary = session.is_open(uri) and session.get_document(uri).is_disassembly
    if not is_binary or params.reason == types.TextDocumentSaveReason.AfterDelay:
        return []
    region = await session.wait_for_module(uri)
    return [*map(region.serialize_edit, ide.pin_id_numbers(region.content))]


SESSION_REQUEST_HANDLERS[types.TEXT_DOCUMENT_WILL_SAVE_WAIT_UNTIL] = handle_will_save
