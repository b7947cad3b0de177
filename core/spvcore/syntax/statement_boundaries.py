"""Finds where statements start among the tokens of a logical line, including statements with syntax errors."""

import re

from ..grammar import Op, get_core_set
from .lexer import Token

_OPCODE = re.compile(r"Op[A-Z]")


def find_statement_starts(tokens: list[Token]) -> list[int]:
    """Return the index in `tokens` of the first token of each statement."""
    return [index for index in range(len(tokens)) if index == 0 or _is_statement_start(tokens, index)]


def is_id_at_line_start(tokens: list[Token], index: int) -> bool:
    return tokens[index].text[0] == "%" and tokens[index - 1].line < tokens[index].line


def _is_statement_start(tokens: list[Token], index: int) -> bool:
    """Return whether `tokens[index]` is a result id, or an opcode that belongs to no earlier token."""
    token = tokens[index]
    if token.text[0] == "%":
        is_assigned = index + 1 < len(tokens) and tokens[index + 1].text == "="
        return is_assigned or _is_malformed_result(tokens, index)
    if not _OPCODE.match(token.text):
        return False

    previous = tokens[index - 1]
    if index > 1 and previous.text == "=" and tokens[index - 2].text[0] == "%":
        return False
    if previous.line != token.line:
        return True
    # In `OpSpecConstantOp %type OpIAdd`, the second opcode is an operand with a redundant prefix.
    is_spec_constant_operand = index > 1 and tokens[index - 2].text == Op.SpecConstantOp
    return not is_spec_constant_operand and not _is_malformed_result(tokens, index - 1)


def _is_malformed_result(tokens: list[Token], index: int) -> bool:
    """Return whether `tokens[index]` starts a line of the form `%a=`, `%a =OpName` or `%a OpName`."""
    token = tokens[index]
    if token.text[0] != "%" or (index and tokens[index - 1].line == token.line):
        return False
    if "=" in token.text:
        return True
    if index + 1 == len(tokens) or tokens[index + 1].line != token.line:
        return False
    next_text = tokens[index + 1].text
    spec = get_core_set().by_name.get(next_text)
    return next_text.startswith("=") or (spec is not None and spec.has_result)
