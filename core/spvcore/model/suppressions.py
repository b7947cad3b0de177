"""Finds *suppressions*: the `ignore[CODE, ...]` and `expect[CODE, ...]` clauses of `; spvls:` comments.

After an instruction, a suppression applies to that instruction. Alone on a line, it applies to the module.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..config.options import Options
from ..support.diagnostics import CODES
from ..syntax.buffer import Splice
from ..syntax.lexer import Token
from .incremental.source import SourceIndex
from .nodes import Instruction

SUPPRESSION_CLAUSE = re.compile(r"(?:ignore|expect)\[[^\[\]]*\]")

_COMMENT_PREFIX = re.compile(r"(?<!;);++\s*spvls:")
_WHITESPACE = " \t\ufeff"


class Suppression(NamedTuple):
    comment: Token
    code_name: str
    is_expectation: bool
    instructions: tuple[Instruction, ...]
    """The instructions with a token on the comment's line. Empty if the suppression applies to the module."""


class SuppressionIndex:
    """Tracks the suppressions that matter even if nothing is reported. The others are read on demand."""

    def __init__(self, source: SourceIndex) -> None:
        self._source = source
        self._order_keys: set[int] = set()
        self.may_have_suppressions = False

    def record_splice(self, splice: Splice) -> None:
        buffer = self._source.buffer
        for index in range(splice.start, splice.stop):
            if "spvls:" in buffer.lines[index] and SUPPRESSION_CLAUSE.search(buffer.lines[index]):
                self.may_have_suppressions = True
                self._order_keys.add(buffer.order_keys[index])

    def find_tracked(self) -> list[Suppression]:
        """Return at least those that apply to the module, are expectations, or name an unknown code, in text order."""
        buffer = self._source.buffer
        lines = sorted({buffer.get_line_number(key) for key in self._order_keys})
        lines = [line for line in lines if _needs_tracking(buffer.lines[line])]
        self._order_keys = {buffer.order_keys[line] for line in lines}
        return [suppression for line in lines for suppression in self._parse_line(line)]

    def build_ignore_options(self) -> Options:
        """Return the module-wide `ignore` comments as options, to apply them to the file's other modules."""
        ignores = (item for item in self.find_tracked() if not (item.instructions or item.is_expectation))
        return Options(ignore=tuple(item.code_name for item in ignores))

    def find_for_instruction(self, inst: Instruction) -> list[Suppression]:
        if not self.may_have_suppressions:
            return []
        source = self._source
        lines = source.buffer.lines
        start = source.get_line_number(inst)
        next_index = source.get_index_at_line(start + 1)
        is_last = next_index == len(source.instructions)
        stop = len(lines) if is_last else source.get_line_number(source.instructions[next_index])
        return [
            suppression
            for line in range(start, stop)
            if "spvls:" in lines[line]
            for suppression in self._parse_line(line)
            if inst in suppression.instructions
        ]

    def _parse_line(self, line: int) -> Iterator[Suppression]:
        source = self._source
        # Only the lexer can distinguish a comment from a line inside a multiline string.
        comment = next((comment for comment in source.get_logical_line(line).comments if comment.line == line), None)
        if comment is None:
            return
        start = source.find_logical_line_start(line)
        candidates = source.instructions[source.get_index_at_line(start) : source.get_index_at_line(start + 1)]
        instructions = tuple(
            inst for inst in candidates if any(token.range.end.line == line for token in source.get_tokens(inst))
        )
        # It may follow another trailing comment, but a commented-out instruction must not affect the whole module.
        prefix = (_COMMENT_PREFIX.search if instructions else _COMMENT_PREFIX.match)(comment.text)
        for code_name, is_expectation in _parse_clauses(comment.text[prefix.end() :] if prefix else ""):
            yield Suppression(comment, code_name, is_expectation, instructions)


def _parse_clauses(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each code name in `text`, and whether its clause is an `expect`."""
    for clause in SUPPRESSION_CLAUSE.findall(text):
        keyword, _, code_names = clause.removesuffix("]").partition("[")
        for code_name in code_names.replace(",", " ").split() or [""]:
            yield code_name, keyword == "expect"


def _needs_tracking(line: str) -> bool:
    is_alone = line.lstrip(_WHITESPACE).startswith(";")
    return any(is_alone or is_expectation or name not in CODES for name, is_expectation in _parse_clauses(line))
