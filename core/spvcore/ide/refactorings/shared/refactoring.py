"""The description of a refactoring at the cursor, and the precondition of most refactorings."""

from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

from ....model import Module
from ....support.messages import truncate_text
from ....support.steps import Steps
from ...common.hazards import Hazard
from ...common.ranges import get_start_line
from ...common.symbol_search import SymbolSearch
from ...document import Cursor, Document, Stream
from .rewrite import Rewrite


class RefactoringOffer(NamedTuple):
    title: str
    argument: str = ""
    """The id that distinguishes the offers of one refactoring, such as the branch target to keep."""


def find_def_use_blocker(document: Document) -> str | None:
    """Return why the def-use chains may be incomplete or ambiguous, or None."""
    if document.is_fragment:
        return "the text is only part of a module"
    if reason := document.hazards.describe_first(Hazard):
        return reason
    if symbol := document.get_cache(_create_duplicate_search).find_match():
        line = document.get_line_label(get_start_line(document.module, symbol.redefinitions[0]))
        return f"{line} defines {truncate_text(symbol.name)} again"
    return None


def _create_duplicate_search(module: Module) -> SymbolSearch:
    return SymbolSearch(module, attrgetter("redefinitions"))


class Refactoring(NamedTuple):
    name: str
    iter_offers: Callable[[Document, Cursor], Stream[RefactoringOffer]]
    """Runs on each cursor move, so its cost should not grow with the module."""
    build_rewrite: Callable[[Document, Cursor, str], Steps[Rewrite | None] | Rewrite | None]
    """Takes `RefactoringOffer.argument`. The result is None if the refactoring does not apply."""
    find_blocker: Callable[[Document], str | None] = find_def_use_blocker
    is_quick_fix: bool = False
