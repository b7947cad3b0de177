"""Document symbols, folding ranges and code lenses."""

import json
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from lsprotocol import types
from lsprotocol.types import SymbolKind

from spvcore import ide

from ..document import OpenDocument
from ..protocol import EncodedJson, Json
from ..region import OpenRegion
from ..registry import register_document_request
from ..slicing import MaybeAwaitable, collect_items, reduce_items
from .binaries import build_write_command
from .views import build_view_command

_SYMBOL_CAPABILITIES = "text_document.document_symbol"

_KINDS = {
    ide.OutlineKind.SECTION: SymbolKind.Namespace,
    ide.OutlineKind.FUNCTION: SymbolKind.Function,
    ide.OutlineKind.BLOCK: SymbolKind.Key,
    ide.OutlineKind.ENTRY_POINT: SymbolKind.Interface,
    ide.OutlineKind.CONSTANT: SymbolKind.Constant,
    ide.OutlineKind.VARIABLE: SymbolKind.Variable,
    ide.OutlineKind.STRUCT: SymbolKind.Struct,
    ide.OutlineKind.TYPE: SymbolKind.Class,
    ide.OutlineKind.IMPORT: SymbolKind.Package,
    ide.OutlineKind.STRING: SymbolKind.String,
}
# A client that lists no kinds supports only those of the protocol's first version.
_LEGACY_KINDS = _KINDS | {ide.OutlineKind.BLOCK: SymbolKind.Field, ide.OutlineKind.STRUCT: SymbolKind.Class}


class _RootSymbol(NamedTuple):
    """A section or a function. Each symbol is JSON text."""

    line: int
    symbol: str
    children: list[str]


@register_document_request(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def handle_document_symbols(
    document: OpenDocument, regions: list[OpenRegion], params: types.DocumentSymbolParams
) -> MaybeAwaitable[EncodedJson]:
    is_nested = bool(document.client.get_capability(f"{_SYMBOL_CAPABILITIES}.hierarchical_document_symbol_support"))

    def build_result(roots: list[_RootSymbol]) -> EncodedJson:
        roots.sort(key=attrgetter("line"))
        if is_nested:
            return EncodedJson.from_items(map(_nest_children, roots))
        return EncodedJson.from_items(symbol for root in roots for symbol in (root.symbol, *root.children))

    return reduce_items(
        document, (root for region in regions for root in _iter_root_symbols(region, is_nested)), build_result
    )


def _iter_root_symbols(region: OpenRegion, is_nested: bool) -> ide.Stream[_RootSymbol]:
    """Yield each root. Its children are added to it as the stream continues."""
    kinds = _KINDS if region.client.get_capability(f"{_SYMBOL_CAPABILITIES}.symbol_kind.value_set") else _LEGACY_KINDS
    children: list[str] = []
    root_name = ""
    for item in ide.iter_outline(region.content):
        if item is None:
            yield None
            continue
        symbol = _serialize_symbol(region, item, kinds[item.kind])
        line = symbol["range"]["start"]["line"]
        if not is_nested:
            symbol = _flatten_symbol(region.document.uri, symbol, root_name if item.is_child else "")
        if item.is_child:
            children.append(json.dumps(symbol))
        else:
            children, root_name = [], item.name
        yield None if item.is_child else _RootSymbol(line, json.dumps(symbol), children)


def _nest_children(root: _RootSymbol) -> str:
    if not root.children:
        return root.symbol
    return f'{root.symbol.removesuffix("}")}, "children": {EncodedJson.from_items(root.children)}}}'


def _serialize_symbol(region: OpenRegion, item: ide.OutlineItem, kind: SymbolKind) -> Json:
    symbol = {
        "name": item.name,
        "kind": kind,
        "selectionRange": region.serialize_range(item.name_range),
        "range": region.serialize_range(item.range),
    }
    if item.detail is not None:
        symbol["detail"] = item.detail
    return symbol


def _flatten_symbol(uri: str, symbol: Json, container_name: str) -> Json:
    location = {"uri": uri, "range": symbol["range"]}
    return {"name": symbol["name"], "kind": symbol["kind"], "location": location, "containerName": container_name}


@register_document_request(types.TEXT_DOCUMENT_FOLDING_RANGE)
def handle_folding_ranges(
    document: OpenDocument, regions: list[OpenRegion], params: types.FoldingRangeParams
) -> MaybeAwaitable[list[Json]]:
    limit = document.client.get_capability("text_document.folding_range.range_limit")
    items = (
        {"startLine": region.serialize_line(fold.first_line), "endLine": region.serialize_line(fold.last_line)}
        if fold
        else None
        for region in regions
        for fold in ide.iter_folding_ranges(region.content)
    )
    return reduce_items(document, items, lambda ranges: ranges[:limit])


@register_document_request(types.TEXT_DOCUMENT_CODE_LENS)
def handle_code_lenses(
    document: OpenDocument, regions: list[OpenRegion], params: types.CodeLensParams
) -> MaybeAwaitable[list[Json]]:
    return collect_items(
        document, (lens for region in regions if region.source.is_module for lens in _iter_lenses(region))
    )


def _iter_lenses(region: OpenRegion) -> Iterator[Json]:
    for anchor in ide.iter_lens_anchors(region.content):
        span = region.serialize_range(anchor.range)
        line = span["start"]["line"]
        commands = [build_view_command(region, "wgsl", line), build_view_command(region, "cfg", line)]
        # The binary covers the whole module, so only the functions that nothing calls offer it.
        if anchor.is_call_graph_root:
            commands.append(build_write_command(region))
        yield from ({"range": span, "command": command} for command in commands)
