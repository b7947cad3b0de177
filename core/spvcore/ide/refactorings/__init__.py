"""Refactorings: edits that keep a valid module valid. Each has a file, over the helpers in `shared/`.

One that applies to the whole module is a `SourceAction`. One that applies at the cursor is a `Refactoring`.
"""

from collections.abc import Generator

from ...support.diagnostics import Position
from ..actions import source_actions
from ..actions.source_actions import SourceAction
from ..common.edits import TextEdit
from ..common.ranges import find_instructions_on_lines, get_start_line
from ..document import Cursor, Document, OperationRejected, Stream
from .dead_instructions import DELETE_DEAD_INSTRUCTIONS
from .debug_info import STRIP_DEBUG_INFO
from .debug_name import UPDATE_DEBUG_NAME
from .duplicate_result import ASSIGN_FRESH_ID
from .fold_branch import FOLD_BRANCH
from .renumbering import RENUMBER_IDS
from .replace_uses import REPLACE_USES
from .replace_with_undef import REPLACE_WITH_UNDEF
from .shared.refactoring import Refactoring, RefactoringOffer
from .slicing import KEEP_DEPENDENCIES
from .uncalled_functions import DELETE_UNCALLED_FUNCTIONS
from .unreachable_blocks import DELETE_UNREACHABLE_BLOCKS

SOURCE_ACTIONS: tuple[SourceAction, ...] = (
    *source_actions.SOURCE_ACTIONS,
    DELETE_UNREACHABLE_BLOCKS,
    DELETE_DEAD_INSTRUCTIONS,
    DELETE_UNCALLED_FUNCTIONS,
    RENUMBER_IDS,
    STRIP_DEBUG_INFO,
)
_REFACTORINGS = {
    refactoring.name: refactoring
    for refactoring in (
        ASSIGN_FRESH_ID,
        FOLD_BRANCH,
        REPLACE_USES,
        REPLACE_WITH_UNDEF,
        KEEP_DEPENDENCIES,
        UPDATE_DEBUG_NAME,
    )
}


def iter_refactorings(document: Document, position: Position) -> Stream[tuple[Refactoring, RefactoringOffer]]:
    """Yield what is available at `position`, without computing any edits."""
    cursor = _find_cursor(document, position)
    for refactoring in _REFACTORINGS.values():
        if cursor and not refactoring.find_blocker(document):
            yield from (offer and (refactoring, offer) for offer in refactoring.iter_offers(document, cursor))


def iter_refactoring_edits(document: Document, name: str, position: Position, argument: str = "") -> Stream[TextEdit]:
    """Yield the edits of the refactoring `name` at `position`. Raises OperationRejected."""
    if (refactoring := _REFACTORINGS.get(name)) is None:
        raise OperationRejected(f"The refactoring must be one of {', '.join(_REFACTORINGS)}")
    if blocker := refactoring.find_blocker(document):
        raise OperationRejected(f"{name} is unavailable while {blocker}")
    cursor = _find_cursor(document, position)
    result = cursor and refactoring.build_rewrite(document, cursor, argument)
    rewrite = (yield from result) if isinstance(result, Generator) else result
    if rewrite is None:
        raise OperationRejected(f"{name} does not apply to {document.get_line_label(position.line)}")
    if not rewrite.has_changes:
        raise OperationRejected(f"{name} has nothing to change")
    yield from (edit and document.encode_edit(edit) for edit in rewrite.iter_edits())


def _find_cursor(document: Document, position: Position) -> Cursor | None:
    """In the indentation, where a selected line starts, the cursor is on the line's first instruction."""
    if cursor := document.find_cursor(position):
        return cursor
    module, line = document.module, document.decode_position(position).line
    instructions = find_instructions_on_lines(module, range(line, line + 1))
    return next((Cursor(inst, None) for inst in instructions if get_start_line(module, inst) == line), None)
