"""Formatting of a document or a selection, as text edits."""

from itertools import groupby

from ..support.diagnostics import Error, Position, Range
from ..syntax.formatter import format_lines, require_assembly
from .common.edits import TextEdit
from .common.ranges import get_line_end
from .document import Document, OperationRejected, Stream

MAX_EDIT_COUNT = 2000
"""One edit per line preserves the editor's marks. Above this count, each edit covers several lines."""


def iter_formatting_edits(document: Document, selection: Range | None = None) -> Stream[list[TextEdit]]:
    """Yield all edits as one final item, or no item if the text has a lexical error.

    A lexical error is not a failure, because it has its own diagnostic and editors format on every save.
    Raises OperationRejected if the text is not SPIR-V assembly.
    """
    source = document.module.source
    try:
        require_assembly(source.buffer.lines)
    except Error as error:
        raise OperationRejected(error.diagnostics[0].message) from None
    # After a missing quote, any line may be part of a string, even if the quote is outside the selection.
    if source.unterminated_strings:
        return
    edits = []
    try:
        for edit in _iter_line_edits(document, _get_selected_lines(document, selection)):
            if edit:
                edits.append(edit)
            yield None
    except Error:
        return
    yield edits


def _get_selected_lines(document: Document, selection: Range | None) -> range:
    if selection is None:
        return range(document.line_count)
    lines = document.decode_lines(selection)
    # A selection of whole lines ends at the start of the next line.
    return lines[:-1] if len(lines) > 1 and document.decode_position(selection.end).character == 0 else lines


def _iter_line_edits(document: Document, selected: range) -> Stream[TextEdit]:
    module = document.module
    lines = module.source.buffer.lines
    lines_per_edit = 1 + len(selected) // MAX_EDIT_COUNT
    formatted = format_lines(lines, module.source.find_logical_line_start(selected.start), selected.stop)
    for _, group in groupby(formatted, lambda entry: entry[0] // lines_per_edit):
        if changed := {number: line for number, line in group if line != lines[number] and number in selected}:
            first, last = min(changed), max(changed)
            text = "".join(changed.get(number, lines[number]) for number in range(first, last + 1))
            span = Range(Position(first, 0), get_line_end(module, last))
            yield TextEdit(document.encode_range(span), text.rstrip("\r\n"))
        else:
            yield None
