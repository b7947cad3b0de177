"""Semantic tokens. Results are encoded a segment at a time, because a whole one can have half a million integers."""

import json
from uuid import uuid4

from lsprotocol import types

from spvcore import ide

from ..document import OpenDocument
from ..protocol import EncodedJson
from ..region import OpenRegion
from ..registry import register_document_request
from ..slicing import MaybeAwaitable, reduce_items

_LEGEND = types.SemanticTokensLegend(ide.TOKEN_TYPES, ide.TOKEN_MODIFIERS)
_RETAINED_RESULT_COUNT = 3
"""A client discards a result that arrives too late, and then requests a delta from an older one."""


@register_document_request(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, _LEGEND, is_urgent=True)
def handle_range_tokens(
    document: OpenDocument, regions: list[OpenRegion], params: types.SemanticTokensRangeParams
) -> MaybeAwaitable[EncodedJson]:
    segments = ide.iter_range_tokens((region.content, region.parse_range(params.range)) for region in regions)
    fragments = (_encode_segment(segment) if segment else None for segment in segments)
    return reduce_items(document, fragments, lambda data: EncodedJson(f'{{"data":[{",".join(data)}]}}'))


@register_document_request(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, _LEGEND)
def handle_full_tokens(
    document: OpenDocument, regions: list[OpenRegion], params: object
) -> MaybeAwaitable[EncodedJson]:
    def build_result(entries: list[tuple[ide.TokenSegment, str]]) -> EncodedJson:
        result_id = _store_result(document, [segment for segment, _ in entries])
        data = ",".join(fragment for _, fragment in entries)
        return EncodedJson(f'{{"resultId":"{result_id}","data":[{data}]}}')

    segments = ide.iter_document_tokens(region.content for region in regions)
    entries = ((segment, _encode_segment(segment)) if segment else None for segment in segments)
    return reduce_items(document, entries, build_result)


@register_document_request(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL_DELTA, _LEGEND)
def handle_token_delta(
    document: OpenDocument, regions: list[OpenRegion], params: types.SemanticTokensDeltaParams
) -> MaybeAwaitable[EncodedJson]:
    if (previous := document.token_results.get(params.previous_result_id)) is None:
        return handle_full_tokens(document, regions, params)

    def build_result(segments: list[ide.TokenSegment]) -> EncodedJson:
        edits = [
            {"start": edit.start, "deleteCount": edit.delete_count, "data": edit.data}
            for edit in ide.diff_tokens(previous, segments)
        ]
        return EncodedJson(json.dumps({"resultId": _store_result(document, segments), "edits": edits}))

    return reduce_items(document, ide.iter_document_tokens(region.content for region in regions), build_result)


def _encode_segment(segment: ide.TokenSegment) -> str:
    """Return the integers of `segment` as JSON, without brackets."""
    return json.dumps(segment.to_integers())[1:-1]


def _store_result(document: OpenDocument, segments: list[ide.TokenSegment]) -> str:
    """Keep `segments` for later deltas, and return their result id."""
    result_id = str(uuid4())
    document.token_results = dict([*document.token_results.items(), (result_id, segments)][-_RETAINED_RESULT_COUNT:])
    return result_id
