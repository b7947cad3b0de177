"""Keeps the instruction list in sync with the text, and maps between instructions and positions.

A *logical line* is the unit of reparsing: the lines of one instruction, or one line with several instructions.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import chain, islice
from typing import NamedTuple

from ...support.diagnostics import Position
from ...syntax.buffer import Splice, TextBuffer
from ...syntax.lexer import LogicalLine, Token, is_unterminated, lex_logical_line
from ...syntax.statements import parse_statements
from ..nodes import Instruction, Symbol, get_order_key

_MAX_LEXED_LINE_COUNT = 1000


class SymbolTable(dict[str, Symbol]):
    """Symbols by name, including the `%`. Indexing creates a missing symbol, so use `get` for lookups."""

    def __init__(self) -> None:
        self._new_symbols: list[Symbol] = []

    def __missing__(self, name: str) -> Symbol:
        symbol = self[name] = Symbol(name)
        self._new_symbols.append(symbol)
        return symbol

    def intern_names(self, names: list[str]) -> list[Symbol]:
        return [*map(self.__getitem__, names)]

    def remove_unreferenced(self, removed: Iterable[Instruction]) -> None:
        candidates = chain(self._new_symbols, *(inst.ids for inst in removed))
        for symbol in [symbol for symbol in candidates if not symbol.occurrences]:
            self.pop(symbol.name, None)
        self._new_symbols = []


class Replacement(NamedTuple):
    """`added` replaced `removed` at index `start` of the instruction list."""

    start: int
    removed: list[Instruction]
    added: list[Instruction]


class _LexedLine(NamedTuple):
    logical_line: LogicalLine
    tokens: dict[Instruction, list[Token]]


class SourceIndex:
    def __init__(self) -> None:
        self.buffer = TextBuffer()
        self.instructions: list[Instruction] = []
        self.symbols = SymbolTable()
        self.unterminated_strings: set[Instruction] = set()
        """Instructions with an unterminated string, whose tokens depend on the text after them."""
        self.move_count = 0
        """How many times an existing instruction has been given another order key."""
        self._unparsed_range: tuple[int, int] | None = None
        """The half-open range of lines that remain to be parsed. It starts at the beginning of a logical line."""
        self._lexed: dict[int, _LexedLine] = {}
        """A cache by first line number. An edit drops only the lines that it may have changed or moved."""

    @property
    def is_parsed(self) -> bool:
        return self._unparsed_range is None

    @property
    def unparsed_line_count(self) -> int:
        return self._unparsed_range[1] - self._unparsed_range[0] if self._unparsed_range else 0

    @property
    def has_stale_instructions(self) -> bool:
        if self._unparsed_range is None:
            return False
        return self.get_index_at_line(self._unparsed_range[0]) < len(self.instructions)

    def apply_edit(self, start: Position, end: Position, text: str) -> Splice:
        """Apply the edit to the buffer. The instructions are updated later, by `parse_pending_lines`."""
        # The line above matters too: the edited line may join its logical line.
        first = self.find_logical_line_start(start.line - 1)
        string_line = self._find_unterminated_string(first)
        old_tokens = None if string_line is None else lex_logical_line(self.buffer.lines, string_line).tokens
        splice = self.buffer.replace_range(start, end, text)
        if string_line is not None and lex_logical_line(self.buffer.lines, string_line).tokens != old_tokens:
            first = string_line
        if splice.start <= first:
            first = self.find_logical_line_start(splice.start - 1)
        stop = splice.stop
        self._discard_lexed_lines(first, stop if stop == splice.old_stop else None)
        if self._unparsed_range:
            old_first, old_stop = self._unparsed_range
            first = min(first, old_first)
            stop = max(stop, old_stop + splice.stop - splice.old_stop)
        self._unparsed_range = first, stop
        return splice

    def discard_instructions(self) -> Replacement:
        """Remove every instruction, and queue the whole text to be parsed again."""
        self._unparsed_range = 0, len(self.buffer.lines)
        self._lexed.clear()
        return self._replace_instructions(0, len(self.instructions), [])

    def parse_pending_lines(self, line_count: int) -> Replacement:
        """Parse about `line_count` of the unparsed lines."""
        assert self._unparsed_range
        first, dirty_stop = self._unparsed_range
        keys = self.buffer.order_keys
        min_line_count = max(1, min(line_count, dirty_stop - first))
        statements, stop = parse_statements(self.buffer.lines, first, min_line_count, self.symbols.intern_names)
        added = [Instruction(template, ids, keys[line] + ordinal) for template, ids, line, ordinal in statements]
        is_synchronized = stop == len(keys) or (stop >= dirty_stop and self._has_instruction_at_line(stop))
        if is_synchronized:
            self._unparsed_range = None
        elif stop < dirty_stop:
            self._unparsed_range = stop, dirty_stop
        else:
            # Past the edit, such as after a string is closed, the range doubles so that few steps are needed.
            self._unparsed_range = stop, stop + 2 * (stop - first)
        self._discard_lexed_lines(first, stop)
        return self._replace_instructions(self.get_index_at_line(first), self.get_index_at_line(stop), added)

    def _replace_instructions(self, start: int, stop: int, added: list[Instruction]) -> Replacement:
        """Replace `instructions[start:stop]` with `added`, reusing the unchanged prefix and suffix."""
        removed = self.instructions[start:stop]
        max_count = min(len(removed), len(added))
        head = next((n for n in range(max_count) if not self._reuse_instruction(removed[n], added[n])), max_count)
        tail = next(
            (n for n in range(max_count - head) if not self._reuse_instruction(removed[-1 - n], added[-1 - n])),
            max_count - head,
        )
        removed, added = removed[head : len(removed) - tail], added[head : len(added) - tail]
        self.instructions[start + head : stop - tail] = added
        self.unterminated_strings.difference_update(removed)
        self.unterminated_strings.update(
            inst for inst in added if inst.template.diagnostics and any(map(is_unterminated, inst.template.tokens))
        )
        return Replacement(start + head, removed, added)

    def _reuse_instruction(self, old: Instruction, new: Instruction) -> bool:
        """If `old` and `new` have the same tokens and ids, give `old` the order key of `new` and return True."""
        is_equal = old.template.tokens == new.template.tokens and old.ids == new.ids
        if is_equal and old.order_key != new.order_key:
            old.order_key = new.order_key
            self.move_count += 1
        return is_equal

    def append_instructions(self, added: list[Instruction]) -> Replacement:
        start = len(self.instructions)
        self.instructions += added
        return Replacement(start, [], added)

    def substitute_instruction(self, old: Instruction, new: Instruction) -> Replacement:
        """Replace `old` with another parse of the same text."""
        index = self.get_index(old)
        self.instructions[index] = new
        self._lexed.pop(self.get_line_number(new), None)
        return Replacement(index, [old], [new])

    def _has_instruction_at_line(self, line: int) -> bool:
        index = self.get_index_at_line(line)
        return index < len(self.instructions) and self.instructions[index].order_key == self.buffer.order_keys[line]

    def find_logical_line_start(self, line: int) -> int:
        """Return the first line of the logical line that contains `line`, or the first unparsed line if earlier."""
        if self._unparsed_range and line >= self._unparsed_range[0]:
            return self._unparsed_range[0]
        index = self.get_index_at_line(line + 1) if line >= 0 else 0
        return self.get_line_number(self.instructions[index - 1]) if index else 0

    def _find_unterminated_string(self, line: int) -> int | None:
        """Return the line of the last unterminated string before `line`. No string extends past a later one."""
        key = self.buffer.order_keys[line]
        nearest = max((inst for inst in self.unterminated_strings if inst.order_key < key), default=None)
        return None if nearest is None else self.get_line_number(nearest)

    def get_index_at_line(self, line: int) -> int:
        """Return the index of the first instruction whose logical line begins at or after `line`."""
        if line >= len(self.buffer.order_keys):
            return len(self.instructions)
        return bisect_left(self.instructions, self.buffer.order_keys[line], key=get_order_key)

    def get_index(self, inst: Instruction) -> int:
        return bisect_left(self.instructions, inst.order_key, key=get_order_key)

    def get_line_number(self, inst: Instruction) -> int:
        """Return the first line of the logical line that contains `inst`."""
        return self.buffer.get_line_number(inst.order_key)

    def get_logical_line(self, line: int) -> LogicalLine:
        return self._lex_line(self.find_logical_line_start(line)).logical_line

    def get_tokens(self, inst: Instruction) -> list[Token]:
        """Return the tokens of `inst`. Their positions are not stored, so this lexes its logical line."""
        return self._lex_line(self.get_line_number(inst)).tokens.get(inst, [])

    def find_instruction_at(self, position: Position) -> tuple[Instruction, int | None] | None:
        """Return the last instruction that begins at or before `position`, and the index of the token there."""
        for inst, tokens in reversed(self._lex_line(self.find_logical_line_start(position.line)).tokens.items()):
            index = bisect_right(tokens, position, key=lambda token: Position(token.line, token.column)) - 1
            if index >= 0:
                return inst, index if position <= tokens[index].range.end else None
        return None

    def _discard_lexed_lines(self, first: int, stop: int | None) -> None:
        """Drop each cached logical line that overlaps the lines from `first` up to `stop`, or to the end if None."""
        self._lexed = {
            line: lexed
            for line, lexed in self._lexed.items()
            if lexed.logical_line.stop < first or (stop is not None and line >= stop)
        }

    def _lex_line(self, line: int) -> _LexedLine:
        if line not in self._lexed:
            if len(self._lexed) > _MAX_LEXED_LINE_COUNT:
                self._lexed.clear()
            logical_line = lex_logical_line(self.buffer.lines, line)
            instructions = self.instructions[self.get_index_at_line(line) : self.get_index_at_line(line + 1)]
            tokens = iter(logical_line.tokens)
            self._lexed[line] = _LexedLine(
                logical_line, {inst: [*islice(tokens, len(inst.template.tokens))] for inst in instructions}
            )
        return self._lexed[line]
