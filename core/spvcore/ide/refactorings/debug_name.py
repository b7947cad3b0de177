"""Sets the OpName of an id to the id's own name, as after a rename."""

from collections.abc import Iterator

from ...model import Symbol
from ...syntax.strings import quote_string
from ..common.debug_names import find_outdated_names
from ..common.hazards import Hazard
from ..document import Cursor, Document
from .shared.refactoring import Refactoring, RefactoringOffer
from .shared.rewrite import Rewrite


def _find_blocker(document: Document) -> str | None:
    return document.hazards.describe_first([Hazard.UNCLOSED_STRING, Hazard.RAW_ID])


def _find_symbol(cursor: Cursor) -> Symbol | None:
    symbol = cursor.symbol
    return symbol if symbol and find_outdated_names(symbol, symbol.name) else None


def _iter_offers(_: Document, cursor: Cursor) -> Iterator[RefactoringOffer]:
    if symbol := _find_symbol(cursor):
        yield RefactoringOffer(f"Change the OpName to {quote_string(symbol.name[1:])}")


def _build_rewrite(document: Document, cursor: Cursor, _: str) -> Rewrite | None:
    if (symbol := _find_symbol(cursor)) is None:
        return None
    rewrite = Rewrite(document.module)
    for inst in find_outdated_names(symbol, symbol.name):
        rewrite.set_token(inst, inst.template.operands[1].token_index, quote_string(symbol.name[1:]))
    return rewrite


UPDATE_DEBUG_NAME = Refactoring("updateDebugName", _iter_offers, _build_rewrite, _find_blocker)
