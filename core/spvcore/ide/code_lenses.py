"""The function headers above which an editor shows commands."""

from collections.abc import Iterator
from typing import NamedTuple

from ..support.diagnostics import Range
from .common.ranges import get_name_range
from .common.structure import list_functions
from .document import Document


class LensAnchor(NamedTuple):
    range: Range
    is_call_graph_root: bool


def iter_lens_anchors(document: Document) -> Iterator[LensAnchor]:
    module = document.module
    for function in list_functions(module):
        symbol = function.header.result
        has_callers = symbol and module.call_graph.get_referrers(symbol)
        yield LensAnchor(document.encode_range(get_name_range(module, function.header)), not has_callers)
