"""Splits text into tokens and logical lines.

A *logical line* runs from a line that starts an instruction up to the next such line. It can be lexed without the text
before it, so it is the unit of reparsing. Nearly always it is one line, and one instruction.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..support.diagnostics import Position, Range

# A byte order mark counts as whitespace: editors add one, and concatenation moves it.
_SPACE = r"[ \t\ufeff]"
_QUOTED = r'"(?:[^"\\]+|\\.?)*+'
_PLAIN = r'[^ \t\ufeff\r\n;,()"\\]+|\\[^\r\n]?'
_TOKEN = re.compile(rf'(?:{_PLAIN}|{_QUOTED}"?)++|[,()]|;[^\r\n]*', re.S)
_TERMINATED_TOKEN = re.compile(rf'(?:[^"\\]+|\\.?|{_QUOTED}")*+', re.S)

match_logical_line_start = re.compile(rf"{_SPACE}*(?:%\w+[ \t]+=[ \t\r\n]|(?P<opcode>Op[A-Z]))", re.A).match


class Token(NamedTuple):
    text: str
    line: int
    column: int

    @property
    def range(self) -> Range:
        """The token's range, with columns in code points."""
        start = Position(self.line, self.column)
        if '"' not in self.text:
            return Range(start, Position(self.line, self.column + len(self.text)))
        *leading_lines, last = re.split(r"\r\n|\r|\n", self.text)
        return Range(start, Position(self.line + len(leading_lines), len(last) + (0 if leading_lines else self.column)))


class LogicalLine(NamedTuple):
    tokens: list[Token]
    comments: list[Token]
    stop: int
    """The number of the first line after it."""


def is_unterminated(text: str) -> bool:
    """Return whether the token `text` has an opening quote with no closing quote."""
    return '"' in text and not _TERMINATED_TOKEN.fullmatch(text)


def is_string(text: str) -> bool:
    return text.startswith('"') and text.endswith('"') and not is_unterminated(text)


def lex_logical_line(lines: Sequence[str], start: int) -> LogicalLine:
    tokens: list[Token] = []
    comments: list[Token] = []
    line, column = start, 0
    while True:
        match = _TOKEN.search(lines[line], column)
        if match is None:
            line, column = line + 1, 0
            if line == len(lines):
                break
            line_start = match_logical_line_start(lines[line])
            # An opcode after a trailing `=` continues the instruction.
            if line_start and not (line_start["opcode"] and tokens and tokens[-1].text == "="):
                break
            continue
        token = Token(match[0], line, match.start())
        column = match.end()
        if token.text[0] == ";":
            comments.append(token)
            continue
        if is_unterminated(token.text):
            token, line, column = _lex_multiline_string(lines, token)
        tokens.append(token)
    return LogicalLine(tokens, comments, line)


def _lex_multiline_string(lines: Sequence[str], head: Token) -> tuple[Token, int, int]:
    """Extend `head` to its closing quote on a later line. Return the token, and the line and column after it.

    If the result is not a well-formed string, a closing quote is missing. The token then ends with its own line, so
    that it does not consume the rest of the file.
    """
    for line in range(head.line + 1, len(lines)):
        if '"' in lines[line]:
            match = _TOKEN.match('"' + lines[line])
            assert match
            if is_unterminated(match[0]):
                continue
            text = "".join([head.text, *lines[head.line + 1 : line], match[0][1:]])
            if is_string(text):
                return head._replace(text=text), line, match.end() - 1
            break
    return head._replace(text=head.text.rstrip("\r\n")), head.line, len(lines[head.line])
