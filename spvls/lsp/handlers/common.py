"""Markup, workspace edits and error reporting, which several handlers share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from lsprotocol import types

from spvcore import Error, ide

from ..document import OpenDocument
from ..protocol import ClientError, Json, RequestFailed


def serialize_markup(markdown: str, formats: Sequence[types.MarkupKind] | None) -> Json:
    """Return MarkupContent, in plain text unless the client's `formats` include Markdown."""
    if types.MarkupKind.Markdown in (formats or ()):
        return {"kind": "markdown", "value": markdown}
    return {"kind": "plaintext", "value": ide.strip_markdown(markdown)}


def build_workspace_edit(document: OpenDocument, text_edits: list[Json]) -> Json:
    """The edit is versioned if the client allows, so that it is never applied to newer text."""
    if not document.client.get_capability("workspace.workspace_edit.document_changes"):
        return {"changes": {document.uri: text_edits}}
    identifier = {"uri": document.uri, "version": document.version}
    return {"documentChanges": [{"textDocument": identifier, "edits": text_edits}]}


def can_apply_edits(document: OpenDocument) -> bool:
    return bool(document.client.get_capability("workspace.apply_edit"))


async def apply_edits(document: OpenDocument, label: str, text_edits: list[Json]) -> None:
    if not can_apply_edits(document):
        raise RequestFailed(f"{label}: this editor does not support workspace/applyEdit")
    params = {"label": label, "edit": build_workspace_edit(document, text_edits)}
    with convert_errors(label):
        result = await document.client.connection.fetch_result(types.WORKSPACE_APPLY_EDIT, params)
    if isinstance(result, dict) and not result.get("applied"):
        raise RequestFailed(f"{label}: {result.get('failureReason') or 'the editor did not apply the edit'}")


@contextmanager
def convert_errors(prefix: str, first_line: int = 0) -> Iterator[None]:
    """Raise RequestFailed, with `prefix`, for an error in the file system, the client or the module at `first_line`."""
    try:
        yield
    except Error as error:
        first = error.diagnostics[0]
        location = f"line {first_line + first.range.start.line + 1}: " if first.range.end > (0, 0) else ""
        raise RequestFailed(f"{prefix}: {location}{first.message}") from None
    except ClientError as error:
        raise RequestFailed(f"{prefix}: {error.message}") from None
    except OSError as error:
        raise RequestFailed(f"{prefix}: {error.filename}: {error.strerror}") from None
