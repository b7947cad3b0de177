"""Records the numbers that saving gives to the new ids of an opened binary, so that later edits keep them."""

from ..binary.assembler import compute_id_numbers
from ..model import Instruction, Module
from ..model.binary_comments import ID_COMMENT, find_binary_header, format_id_comment, read_id_comments
from ..support.diagnostics import Position, Range
from .common.edits import TextEdit, insert_text
from .common.id_comments import replace_binary_header
from .common.ranges import get_line_end, get_start_line
from .document import Document


def pin_id_numbers(document: Document) -> list[TextEdit]:
    """Return the edits that add id comments and update the bound. They do not change the binary."""
    module = document.module
    header = find_binary_header(module.source)
    # Such text is not saved, and its numbers shift once it is fixed.
    if header is None or any(inst.template.is_unencodable for inst in module.instructions):
        return []
    numbers, commented = compute_id_numbers(module), read_id_comments(module.source)
    new_ids = [symbol for symbol, number in numbers.items() if symbol not in commented and symbol.name != f"%{number}"]
    edits = [
        _set_id_comment(module, symbol.definition, numbers[symbol])
        for symbol in new_ids
        if symbol.definition and _can_have_id_comment(module, symbol.definition)
    ]
    saved_header = header.grow_bound(max(numbers.values(), default=0))
    # An id that has no comment is numbered from the bound, which therefore has to stay.
    if len(edits) == len(new_ids) and saved_header != header:
        edits.append(replace_binary_header(module, saved_header))
    return document.encode_edits(edits)


def _can_have_id_comment(module: Module, definition: Instruction) -> bool:
    """Whether `definition` starts a line that does not end inside a string."""
    line = get_start_line(module, definition)
    is_first = module.source.buffer.order_keys[line] == definition.order_key
    tokens = module.source.get_logical_line(line).tokens
    return is_first and not any(token.line <= line < token.range.end.line for token in tokens)


def _set_id_comment(module: Module, definition: Instruction, number: int) -> TextEdit:
    """A copied line has the comment of its original, which is replaced."""
    line = get_start_line(module, definition)
    if comment := ID_COMMENT.search(module.source.buffer.lines[line]):
        return TextEdit(Range(Position(line, comment.start(1)), Position(line, comment.end(1))), str(number))
    return insert_text(get_line_end(module, line), f" {format_id_comment(number)}")
