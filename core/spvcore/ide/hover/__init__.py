"""Hover: documentation for the token under the cursor."""

from typing import NamedTuple

from ...support.diagnostics import Position, Range
from ..document import Document
from .ids import describe_id
from .tokens import describe_opcode, describe_operand


class Hover(NamedTuple):
    markdown: str
    range: Range


def get_hover(document: Document, position: Position) -> Hover | None:
    cursor = document.find_cursor(position)
    if cursor is None or cursor.token_index is None:
        return None
    inst = cursor.instruction
    if symbol := cursor.symbol:
        paragraphs = describe_id(document, symbol)
    elif cursor.token_index == inst.template.opcode_token_index:
        paragraphs = describe_opcode(document, inst)
    else:
        paragraphs = describe_operand(document, inst, cursor.token_index)
    markdown = "\n\n".join(filter(None, paragraphs))
    token = document.module.source.get_tokens(inst)[cursor.token_index]
    return Hover(markdown, document.encode_range(token.range)) if markdown else None
