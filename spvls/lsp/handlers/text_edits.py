"""Formatting and rename."""

from lsprotocol import types

from spvcore import ide

from ..document import OpenDocument
from ..protocol import Json
from ..region import OpenRegion
from ..registry import register_document_request, register_request
from ..slicing import MaybeAwaitable, reduce_items
from .common import build_workspace_edit

_DEBUG_NAME_ANNOTATION = "debugName"


@register_document_request(types.TEXT_DOCUMENT_FORMATTING)
@register_document_request(types.TEXT_DOCUMENT_RANGE_FORMATTING)
def handle_formatting(
    document: OpenDocument, regions: list[OpenRegion], params: object
) -> MaybeAwaitable[list[Json]] | None:
    """A host file has its own formatter."""
    if document.host.is_host:
        return None
    selection = getattr(params, "range", None)
    batches = (
        None if edits is None else [*map(region.serialize_edit, edits)]
        for region in regions
        for edits in ide.iter_formatting_edits(region.content, region.parse_range(selection) if selection else None)
    )
    return reduce_items(document, batches, lambda results: [edit for edits in results for edit in edits])


@register_request(types.TEXT_DOCUMENT_PREPARE_RENAME)
def handle_prepare_rename(region: OpenRegion, params: types.PrepareRenameParams) -> Json | None:
    target = ide.find_rename_target(region.content, region.parse_position(params.position))
    return {"range": region.serialize_range(target.range), "placeholder": target.name} if target else None


@register_request(types.TEXT_DOCUMENT_RENAME, types.RenameOptions(prepare_provider=True))
def handle_rename(region: OpenRegion, params: types.RenameParams) -> MaybeAwaitable[Json]:
    """The change to the OpName is an annotated edit, which the user can decline without declining the rename."""
    position = region.parse_position(params.position)
    edits = ide.rename_id(region.content, position, params.new_name)
    has_annotations = all(
        region.client.get_capability(f"workspace.workspace_edit.{name}")
        for name in ("document_changes", "change_annotation_support")
    )
    name_edits = ide.rename_debug_names(region.content, position, params.new_name) if has_annotations else []
    optional_edits = [region.serialize_edit(edit) | {"annotationId": _DEBUG_NAME_ANNOTATION} for edit in name_edits]

    def build_result(id_edits: list[Json]) -> Json:
        result = build_workspace_edit(region.document, id_edits + optional_edits)
        if optional_edits:
            result["changeAnnotations"] = {
                _DEBUG_NAME_ANNOTATION: {"label": "Also change the OpName", "needsConfirmation": True}
            }
        return result

    return reduce_items(region.document, map(region.serialize_edit, edits), build_result)
