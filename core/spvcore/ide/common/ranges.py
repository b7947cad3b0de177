"""The text ranges of instructions and ids."""

from collections.abc import Iterator
from functools import lru_cache

from ...model import Function, Instruction, Module, Symbol, get_order_key
from ...support.diagnostics import Position, Range
from ...syntax.lexer import Token, lex_logical_line


def get_id_range(token: Token, symbol: Symbol) -> Range:
    """Return the range of `symbol` in `token`: a prefix of a malformed `%a=OpLabel`, or all of a raw word."""
    return token._replace(text=symbol.name).range if token.text.startswith("%") else token.range


def iter_id_ranges(module: Module, inst: Instruction, symbol: Symbol) -> Iterator[Range]:
    """Yield the range of each occurrence of `symbol` in `inst`."""
    tokens = module.source.get_tokens(inst)
    return (get_id_range(tokens[index], symbol) for index, other in inst.get_id_tokens() if other is symbol)


def iter_occurrence_ranges(module: Module, symbol: Symbol) -> Iterator[Range]:
    """Yield the range of each occurrence of `symbol` in the module, in text order."""
    for inst in sorted(symbol.occurrences, key=get_order_key):
        yield from iter_id_ranges(module, inst, symbol)


def iter_name_ranges(module: Module, symbol: Symbol) -> Iterator[Range]:
    """Yield the ranges that a rename of `symbol` replaces. Raw words, such as `!12`, keep their numbers."""
    lines = module.source.buffer.lines
    for span in iter_occurrence_ranges(module, symbol):
        if lines[span.start.line][span.start.character] == "%":
            yield span


def get_name_range(module: Module, inst: Instruction) -> Range:
    """Return the range of the result id of `inst`, or of its first token if it has no result."""
    first, _ = _get_boundary_tokens(module, inst)
    if inst.result and first.text.startswith(inst.result.name):
        return get_id_range(first, inst.result)
    return first.range


def get_token_range(module: Module, first: Instruction, last: Instruction) -> Range:
    """Return the range from the first token of `first` to the last token of `last`."""
    return Range(_get_boundary_tokens(module, first)[0].range.start, _get_boundary_tokens(module, last)[1].range.end)


def get_start_line(module: Module, inst: Instruction) -> int:
    return _get_boundary_tokens(module, inst)[0].line


def find_own_line(module: Module, inst: Instruction) -> int | None:
    """Return the line of `inst`, if it has no string and is all of a one-line logical line.

    Such a line can be edited without the lexer, which would take most of the time of a large refactoring.
    """
    buffer, following = module.source.buffer, module.get_neighbor(inst, 1)
    line = buffer.get_line_number(inst.order_key)
    is_alone = following and buffer.order_keys[line : line + 2] == [inst.order_key, following.order_key]
    return line if is_alone and '"' not in buffer.lines[line] else None


def _get_boundary_tokens(module: Module, inst: Instruction) -> tuple[Token, Token]:
    """Return the first and last token of `inst`.

    Single lines are lexed through a cache, because the outline, folding ranges and code lenses request the same
    thousands after each keystroke.
    """
    buffer = module.source.buffer
    line = buffer.get_line_number(inst.order_key)
    if inst.order_key == buffer.order_keys[line] and '"' not in buffer.lines[line]:
        tokens = _lex_line(buffer.lines[line])
        if len(tokens) == len(inst.template.tokens):
            return Token(tokens[0].text, line, tokens[0].column), Token(tokens[-1].text, line, tokens[-1].column)
    tokens = module.source.get_tokens(inst)
    return tokens[0], tokens[-1]


@lru_cache(2048)
def _lex_line(line: str) -> list[Token]:
    return lex_logical_line([line], 0).tokens


def get_line_end(module: Module, line: int) -> Position:
    """Return the position before the terminator of `line`."""
    return Position(line, len(module.source.buffer.lines[line].rstrip("\r\n")))


def get_text(module: Module, span: Range) -> str:
    lines = module.source.buffer.lines
    complete_lines = "".join(lines[span.start.line : span.end.line])
    return (complete_lines + lines[span.end.line][: span.end.character])[span.start.character :]


def find_instructions_on_lines(module: Module, lines: range) -> list[Instruction]:
    """Return the instructions of every logical line that overlaps `lines`."""
    start = module.source.get_index_at_line(module.source.find_logical_line_start(lines.start))
    return module.instructions[start : module.source.get_index_at_line(lines.stop)]


def find_function_at_line(module: Module, line: int) -> Function | None:
    instructions = find_instructions_on_lines(module, range(line, line + 1))
    return next((inst.function for inst in instructions if inst.function), None)
