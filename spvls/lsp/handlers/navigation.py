"""Definitions, references, highlights and the call hierarchy."""

from collections.abc import Iterable

from lsprotocol import types

from spvcore import ide

from ..protocol import Json
from ..region import OpenRegion
from ..registry import register_request
from ..slicing import MaybeAwaitable, collect_items


@register_request(types.TEXT_DOCUMENT_DEFINITION, is_urgent=True)
def handle_definition(region: OpenRegion, params: types.DefinitionParams) -> list[Json]:
    spans = ide.find_definitions(region.content, region.parse_position(params.position))
    return [region.serialize_location(span) for span in spans]


@register_request(types.TEXT_DOCUMENT_TYPE_DEFINITION, is_urgent=True)
def handle_type_definition(region: OpenRegion, params: types.TypeDefinitionParams) -> list[Json]:
    spans = ide.find_type_definitions(region.content, region.parse_position(params.position))
    return [region.serialize_location(span) for span in spans]


@register_request(types.TEXT_DOCUMENT_REFERENCES)
def handle_references(region: OpenRegion, params: types.ReferenceParams) -> MaybeAwaitable[list[Json]]:
    position = region.parse_position(params.position)
    spans = ide.iter_references(region.content, position, include_definition=params.context.include_declaration)
    return collect_items(region.document, map(region.serialize_location, spans))


@register_request(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT, is_urgent=True)
def handle_highlights(region: OpenRegion, params: types.DocumentHighlightParams) -> MaybeAwaitable[list[Json]]:
    kinds = types.DocumentHighlightKind
    items = (
        {"range": region.serialize_range(span), "kind": kinds.Write if is_definition else kinds.Read}
        for span, is_definition in ide.iter_highlights(region.content, region.parse_position(params.position))
    )
    return collect_items(region.document, items)


@register_request(types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY)
def handle_prepare_call_hierarchy(region: OpenRegion, params: types.CallHierarchyPrepareParams) -> list[Json] | None:
    function = ide.find_function_item(region.content, region.parse_position(params.position))
    return [_serialize_function(region, function)] if function else None


@register_request(types.CALL_HIERARCHY_INCOMING_CALLS)
def handle_incoming_calls(
    region: OpenRegion, params: types.CallHierarchyIncomingCallsParams
) -> MaybeAwaitable[list[Json]]:
    return _collect_calls(region, "from", ide.iter_incoming_calls(region.content, params.item.name))


@register_request(types.CALL_HIERARCHY_OUTGOING_CALLS)
def handle_outgoing_calls(
    region: OpenRegion, params: types.CallHierarchyOutgoingCallsParams
) -> MaybeAwaitable[list[Json]]:
    return _collect_calls(region, "to", ide.iter_outgoing_calls(region.content, params.item.name))


def _collect_calls(
    region: OpenRegion, function_key: str, groups: Iterable[ide.CallGroup]
) -> MaybeAwaitable[list[Json]]:
    items = (
        {function_key: _serialize_function(region, function), "fromRanges": [*map(region.serialize_range, spans)]}
        for function, spans in groups
    )
    return collect_items(region.document, items)


def _serialize_function(region: OpenRegion, function: ide.FunctionItem) -> Json:
    return {
        "name": function.name,
        "kind": types.SymbolKind.Function,
        "detail": function.detail,
        "uri": region.document.uri,
        "range": region.serialize_range(function.range),
        "selectionRange": region.serialize_range(function.name_range),
    }
