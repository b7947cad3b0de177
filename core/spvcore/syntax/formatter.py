"""Aligns text as spirv-dis writes it. Only whitespace changes: tokens, comments and lines are preserved.

Text with a lexical error is rejected, because its whitespace may be significant: it can be another language, or the
contents of a string that lacks a quote. The ranges of these errors are in code points.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, pairwise
from operator import attrgetter

from ..support import limits
from ..support.diagnostics import Code, Diagnostic, Error
from .buffer import split_lines
from .codes import BAD_STRING, OPERAND_CONTEXT, STRAY_TEXT, UNTERMINATED_STRING_MESSAGE, describe_token
from .lexer import Token, is_string, is_unterminated, lex_logical_line, match_logical_line_start
lazy from .statements import parse_statements

OPCODE_COLUMN = 15
_CONTINUATION_COLUMN = OPCODE_COLUMN + 2
_BYTE_ORDER_MARK = "\ufeff"
_match_plain_line = re.compile(r"([\w%=|.+\- \t]*\w)[ \t]*(\r\n?|\n)", re.A).fullmatch
"""Matches a line with no string or comment. Nearly all lines match, and `str.split` is far faster than the lexer."""
_match_unquoted_token = re.compile(r"[\w%=|.+\-!]+", re.A).fullmatch
_RAW_INSTRUCTION_PUNCTUATION = frozenset("(,)")
_match_instruction_start = re.compile(r"(%\w+ ?= ?)?Op[A-Z]|![+\-]?\d", re.A).match


def format_text(text: str) -> str:
    """Return `text` formatted. Raise Error if it is unreadable, is not SPIR-V assembly, or has a lexical error."""
    if error := limits.find_input_error(len(text), text[:4]):
        raise error
    lines = split_lines(text)
    require_assembly(lines)
    formatted = dict(format_lines(lines, 0, len(lines)))
    return "".join(formatted.get(number, line) for number, line in enumerate(lines))


def require_assembly(lines: Sequence[str]) -> None:
    """Raise Error unless the first token, if there is one, begins an instruction."""
    # Comments before the first instruction are a logical line with no tokens.
    tokens, _, stop = lex_logical_line(lines, 0)
    if not tokens and stop < len(lines):
        tokens = lex_logical_line(lines, stop).tokens
    if tokens and not _match_instruction_start(" ".join(token.text for token in tokens[:3])):
        message = f"This is not SPIR-V assembly: expected an instruction, but found {describe_token(tokens[0].text)}"
        raise _create_error(STRAY_TEXT, message, tokens[0])


def format_lines(lines: Sequence[str], start: int, stop: int) -> Iterator[tuple[int, str]]:
    """Yield the number and formatted text of each line with tokens in `lines[start:stop]`, or raise Error.

    `start` must be the first line of a logical line.
    """
    while start < stop:
        if (plain := _match_plain_line(lines[start])) and match_logical_line_start(lines[start + 1]):
            yield start, align_instruction(" ".join(plain[1].split())) + plain[2]
            start += 1
            continue
        tokens, comments, next_start = lex_logical_line(lines, start)
        _require_valid_tokens(tokens)
        if tokens and tokens[-1].line > tokens[0].line:
            _require_valid_continuation(lines, start, tokens)
        start = next_start
        comments_by_line = {comment.line: comment for comment in comments}
        string_end = -1
        for number, grouped in groupby(tokens, attrgetter("line")):
            line_tokens = list(grouped)
            # The start of a line on which a string ends is part of that string.
            if string_end < number < stop:
                yield (
                    number,
                    _format_line(lines[number], line_tokens, comments_by_line.get(number), line_tokens[0] is tokens[0]),
                )
            string_end = line_tokens[-1].range.end.line


def align_instruction(statement: str) -> str:
    """Indent `statement`, whose tokens are already single-spaced, so that its opcode is in the opcode column."""
    result, separator, _ = statement.partition(" = ")
    is_assignment = separator and result.startswith("%") and " " not in result
    return " " * (OPCODE_COLUMN - (len(result + separator) if is_assignment else 0)) + statement


def _require_valid_tokens(tokens: list[Token]) -> None:
    # A missing quote is reported first, since it causes the other errors.
    if unterminated := next((token for token in tokens if is_unterminated(token.text)), None):
        raise _create_error(BAD_STRING, UNTERMINATED_STRING_MESSAGE, unterminated)
    punctuation = _RAW_INSTRUCTION_PUNCTUATION if any(token.text == "OpUnknown" for token in tokens) else ()
    for token in tokens:
        if not (_match_unquoted_token(token.text) or is_string(token.text) or token.text in punctuation):
            raise _create_error(STRAY_TEXT, f"Expected a SPIR-V token, but found {describe_token(token.text)}", token)


def _require_valid_continuation(lines: Sequence[str], start: int, tokens: list[Token]) -> None:
    """Raise Error unless the multi-line logical line at `start` parses: its later lines might not be operands."""
    remaining_tokens = iter(tokens)
    for template, *_ in parse_statements(lines, start, 1, list)[0]:
        statement_tokens = list(islice(remaining_tokens, len(template.tokens)))
        # Raw words, typed literals and extended instructions can be parsed only with the rest of the module.
        if any(token.startswith("!") or token == "OpUnknown" for token in template.tokens):
            continue
        for error in template.diagnostics:
            if error.code.severity == "error" and error.code is not OPERAND_CONTEXT:
                raise _create_error(
                    error.code, error.message, statement_tokens[min(error.token_index, len(template.tokens) - 1)]
                )


def _create_error(code: Code, message: str, token: Token) -> Error:
    return Error([Diagnostic(code.name, code.severity, message, token.range)])


def _format_line(line: str, tokens: list[Token], comment: Token | None, is_first: bool) -> str:
    pieces = [tokens[0].text]
    for previous, token in pairwise(tokens):
        pieces.append(token.text if token.column == previous.column + len(previous.text) else f" {token.text}")
    code = split_lines("".join(pieces))[0].rstrip("\r\n")
    terminator = line[len(line.rstrip("\r\n")) :]
    is_statement_start = is_first or match_logical_line_start(code + "\n")
    code = align_instruction(code) if is_statement_start else " " * _CONTINUATION_COLUMN + code
    if line.startswith(_BYTE_ORDER_MARK):
        code = _BYTE_ORDER_MARK + code
    if comment:
        # The comment keeps its column unless the code reaches it, so aligned comments stay aligned.
        code = f"{code.ljust(comment.column - 1)} {comment.text}"
    return code + terminator
