"""Completion."""

from lsprotocol import types
from lsprotocol.types import CompletionItemKind

from spvcore import ide

from ..protocol import Json
from ..region import OpenRegion
from ..registry import register_request
from .common import serialize_markup

_CAPABILITIES = "text_document.completion"
# If a list arrives after the user has started the next token, VS Code filters it by that token and shows nothing.
# A trigger character cancels the pending request, so the space must be one.
_OPTIONS = types.CompletionOptions(trigger_characters=["%", "|", '"', " "])
_SNIPPET_FORMAT = types.InsertTextFormat.Snippet.value

_KINDS = {
    ide.CompletionKind.OPCODE: CompletionItemKind.Keyword,
    ide.CompletionKind.ENUMERANT: CompletionItemKind.EnumMember,
    ide.CompletionKind.FUNCTION: CompletionItemKind.Function,
    ide.CompletionKind.MODULE: CompletionItemKind.Module,
    ide.CompletionKind.REFERENCE: CompletionItemKind.Reference,
    ide.CompletionKind.CONSTANT: CompletionItemKind.Constant,
    ide.CompletionKind.VARIABLE: CompletionItemKind.Variable,
    ide.CompletionKind.STRUCT: CompletionItemKind.Struct,
    ide.CompletionKind.TYPE: CompletionItemKind.Class,
    ide.CompletionKind.VALUE: CompletionItemKind.Value,
    ide.CompletionKind.SKELETON: CompletionItemKind.Snippet,
}
# A client that lists no kinds supports only those of the protocol's first version.
_LEGACY_KINDS = _KINDS | {
    ide.CompletionKind.ENUMERANT: CompletionItemKind.Enum,
    ide.CompletionKind.CONSTANT: CompletionItemKind.Value,
    ide.CompletionKind.STRUCT: CompletionItemKind.Class,
}


@register_request(types.TEXT_DOCUMENT_COMPLETION, _OPTIONS, is_urgent=True)
def handle_completion(region: OpenRegion, params: types.CompletionParams) -> Json | None:
    is_after_space = params.context is not None and params.context.trigger_character == " "
    position = region.parse_position(params.position)
    if (completions := ide.get_completions(region.content, position, is_after_space=is_after_space)) is None:
        return None
    get_capability = region.client.get_capability
    has_snippets = completions.can_expand_snippets and get_capability(
        f"{_CAPABILITIES}.completion_item.snippet_support"
    )
    has_default_range = "editRange" in (get_capability(f"{_CAPABILITIES}.completion_list.item_defaults") or ())
    formats = get_capability(f"{_CAPABILITIES}.completion_item.documentation_format")
    kinds = _KINDS if get_capability(f"{_CAPABILITIES}.completion_item_kind.value_set") else _LEGACY_KINDS
    edit_range = region.serialize_range(completions.range)
    items = []
    for label, kind, sort_key, detail, summary, snippet, plain_text in completions.candidates:
        item: Json = {"label": label, "kind": kinds[kind], "sortText": sort_key}
        text = snippet if has_snippets and snippet else plain_text or label
        if has_default_range:
            item["textEditText"] = text
        else:
            item["textEdit"] = {"range": edit_range, "newText": text}
        if text == snippet:
            item["insertTextFormat"] = _SNIPPET_FORMAT
        if text != label:
            item["filterText"] = label
        if detail:
            item["detail"] = detail
        if summary:
            item["documentation"] = serialize_markup(summary, formats)
        items.append(item)
    result: Json = {"isIncomplete": completions.is_incomplete, "items": items}
    if has_default_range:
        result["itemDefaults"] = {"editRange": edit_range}
    return result
