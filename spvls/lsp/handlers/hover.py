"""Hover, signature help and inlay hints."""

import json

from lsprotocol import types

from spvcore import ide

from ..document import OpenDocument
from ..protocol import EncodedJson, Json
from ..region import OpenRegion
from ..registry import register_document_request, register_request
from ..slicing import MaybeAwaitable, reduce_items
from .common import serialize_markup

_SIGNATURE_CAPABILITIES = "text_document.signature_help.signature_information"


@register_request(types.TEXT_DOCUMENT_HOVER, is_urgent=True)
def handle_hover(region: OpenRegion, params: types.HoverParams) -> Json | None:
    if (hover := ide.get_hover(region.content, region.parse_position(params.position))) is None:
        return None
    formats = region.client.get_capability("text_document.hover.content_format")
    return {"contents": serialize_markup(hover.markdown, formats), "range": region.serialize_range(hover.range)}


@register_request(
    types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpOptions(trigger_characters=[" "]), is_urgent=True
)
def handle_signature_help(region: OpenRegion, params: types.SignatureHelpParams) -> Json | None:
    if (result := ide.get_signature_help(region.content, region.parse_position(params.position))) is None:
        return None
    get_capability = region.client.get_capability
    # Offsets are preferred, because two operands can have the same label.
    has_offset_support = get_capability(f"{_SIGNATURE_CAPABILITIES}.parameter_information.label_offset_support")
    parameters = [
        {"label": [start, stop] if has_offset_support else result.label[start:stop]}
        for start, stop in result.parameter_offsets
    ]
    signature: Json = {"label": result.label, "parameters": parameters}
    if result.summary:
        formats = get_capability(f"{_SIGNATURE_CAPABILITIES}.documentation_format")
        signature["documentation"] = serialize_markup(result.summary, formats)
    return {"signatures": [signature], "activeSignature": 0, "activeParameter": result.active_index}


@register_document_request(types.TEXT_DOCUMENT_INLAY_HINT)
def handle_inlay_hints(
    document: OpenDocument, regions: list[OpenRegion], params: types.InlayHintParams
) -> MaybeAwaitable[EncodedJson]:
    disabled_kinds = document.client.settings.disabled_hint_kinds
    items = (
        json.dumps({"position": region.serialize_position(hint.position), "label": hint.label, "paddingLeft": True})
        if hint
        else None
        for region in regions
        for hint in ide.iter_inlay_hints(region.content, region.parse_range(params.range), disabled_kinds)
    )
    return reduce_items(document, items, EncodedJson.from_items)
