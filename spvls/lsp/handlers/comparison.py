"""The command that compares two modules, for an editor's diff view."""

from pathlib import PurePosixPath
from urllib.parse import unquote

from pygls.exceptions import JsonRpcContentModified, JsonRpcInvalidParams

from spvcore import ide

from ..document import OpenDocument
from ..protocol import Json, RequestFailed
from ..region import OpenRegion
from ..registry import register_command
from ..session import Session
from ..slicing import wait_for_steps, watch_document
from .binaries import read_module_text
from .common import convert_errors


@register_command("spvls.compare")
async def compare_modules(
    session: Session,
    old_uri: str,
    new_uri: str,
    language: str = "spvasm",
    line: int | None = None,
    max_difference_count: int | None = None,
) -> Json:
    """`line` is the cursor line in `old_uri`, which also selects the module."""
    if not isinstance(old_uri, str) or not isinstance(new_uri, str):
        raise JsonRpcInvalidParams("The first two arguments must be URIs")
    if language not in ("spvasm", "wgsl"):
        raise JsonRpcInvalidParams(f"The language must be 'spvasm' or 'wgsl', not {language!r}")
    old = await _load_module(session, old_uri, line)
    is_old_stale = watch_document(old.document)
    new = await _load_module(session, new_uri, None)
    if is_old_stale():
        raise JsonRpcContentModified
    steps = ide.compare_documents(old.content, new.content, language == "wgsl", session.client.has_pending_edit)
    try:
        with session.gc_policy.suspend_collection():
            old_text, new_text = await wait_for_steps([old.document, new.document], steps)
    except ide.IncomparableModule as failure:
        region = old if failure.analysis is old.content.analysis else new
        with convert_errors(_format_failure(region.document.uri), region.serialize_line(0)):
            raise failure.error from None
    if language == "wgsl" or line is None:
        return {"old": old_text, "new": new_text}
    focused = ide.focus_listings(old.content, old.parse_line(line), old_text, new_text, max_difference_count)
    return dict(zip(("old", "new", "cursorLines", "scope"), focused, strict=True))


async def _load_module(session: Session, uri: str, line: int | None) -> OpenRegion:
    """An open document takes precedence over its file, since it may have unsaved edits."""
    if session.is_open(uri):
        return await session.wait_for_module(uri, line)
    failure = _format_failure(uri)
    with convert_errors(failure):
        document = OpenDocument(session.client, uri, 0, read_module_text(session, uri), "")
    if (region := document.host.find_nearest_module()) is None:
        raise RequestFailed(f"{failure}: it has no whole SPIR-V module in assembly")
    return OpenRegion(document, region)


def _format_failure(uri: str) -> str:
    return f"{PurePosixPath(unquote(uri)).name} cannot be compared"
