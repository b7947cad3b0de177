"""Edits that keep the id comments of an opened binary, such as `; id 4`, consistent with its ids."""

from collections.abc import Iterable, Iterator

from ...model import Instruction, Module
from ...model.binary_comments import ID_COMMENT, BinaryHeader, find_binary_header, format_id_comment
from ...support.diagnostics import Position, Range
from .edits import TextEdit, delete_instruction, insert_text
from .ranges import get_line_end, get_start_line


def delete_instructions(module: Module, instructions: Iterable[Instruction]) -> Iterator[TextEdit]:
    """Like `delete_instruction`, but an id comment goes with its id, because it is not the user's."""
    is_binary = find_binary_header(module.source) is not None
    for inst in instructions:
        edit = delete_instruction(module, inst)
        yield edit._replace(text="") if is_binary and ID_COMMENT.fullmatch(edit.text.rstrip()) else edit


def delete_id_comment(module: Module, definition: Instruction) -> list[TextEdit]:
    """Return the edit that deletes the id comment of `definition`, if any. Text after the number stays a comment."""
    line = get_start_line(module, definition)
    text = module.source.buffer.lines[line].rstrip("\r\n")
    if (comment := ID_COMMENT.search(text)) is None:
        return []
    start = comment.start() + 1 if text[comment.end() :].strip() else len(text[: comment.start()].rstrip())
    return [TextEdit(Range(Position(line, start), Position(line, comment.end())), "")]


def replace_binary_header(module: Module, header: BinaryHeader) -> TextEdit:
    return TextEdit(Range(Position(header.line, 0), get_line_end(module, header.line)), header.format_comment())


def append_id_comment(module: Module, definition: Instruction, number: int) -> list[TextEdit]:
    """Return the edit that records `number` after `definition`, unless its line already has an id comment."""
    line = get_start_line(module, definition)
    if ID_COMMENT.search(module.source.buffer.lines[line]):
        return []
    return [insert_text(get_line_end(module, line), f" {format_id_comment(number)}")]
