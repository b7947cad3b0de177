"""The numbers that the assembler gives to ids, and the ids that raw words such as `!12` therefore refer to."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, count

from ..syntax.numbers import LiteralError, parse_immediate
from ..syntax.parser import parse_instruction
from .binary_comments import find_binary_header, read_id_comments
from .incremental.source import SourceIndex
from .nodes import Instruction, Symbol

OUT_OF_BOUNDS_PREFIX = "!"
"""The prefix of the symbol name for a raw id that is 0, or not below the id bound."""


def assign_id_numbers(symbols: Iterable[Symbol], source: SourceIndex, preserve_numeric_ids: bool) -> dict[Symbol, int]:
    """Number `symbols`, which are in binary order, by first occurrence.

    Under a binary header, id comments and then numeric names keep their numbers. Other ids are numbered from the
    header's bound, so that none takes the number of a deleted id.
    """
    unique_symbols = dict.fromkeys(symbols)
    header = find_binary_header(source)
    preserved = read_id_comments(source) if header else {}
    commented_numbers = set(preserved.values())
    if preserve_numeric_ids or header:
        for symbol in unique_symbols:
            number = None if symbol in preserved else _parse_numeric_name(symbol.name[1:])
            if number is not None and number not in commented_numbers:
                preserved[symbol] = number
    reserved_numbers = set(preserved.values())
    # A bound that leaves no 32-bit number for each id is invalid anyway.
    first_number = header.first_free_id if header and header.first_free_id < (1 << 32) - len(unique_symbols) else 1
    free_numbers = (number for number in count(first_number) if number not in reserved_numbers)
    return {symbol: preserved[symbol] if symbol in preserved else next(free_numbers) for symbol in unique_symbols}


def _parse_numeric_name(text: str) -> int | None:
    # Nearly every name is a short decimal or a word, for which the general parser is slow.
    if text.isascii() and text.isdigit() and len(text) < 10 and text[0] != "0":
        return int(text)
    with suppress(LiteralError):
        return None if text[:1].isalpha() else parse_immediate(text)
    return None


def resolve_raw_ids(
    users: Iterable[Instruction], source: SourceIndex, preserve_numeric_ids: bool
) -> Iterator[tuple[Instruction, Instruction]]:
    """Yield each of `users` whose raw ids are not bound to the right symbols, with its replacement."""
    # A syntax error shifts the numbering, so raw ids stay unresolved until the text assembles. An instruction that
    # only lacks its context may get it from a raw id.
    has_numbering = not any(
        inst.template.is_unencodable and inst.template.context_id_index is None for inst in source.instructions
    )
    named_ids = chain.from_iterable(map(_get_named_ids, source.instructions))
    numbers = assign_id_numbers(named_ids, source, preserve_numeric_ids)
    names = {number: symbol.name for symbol, number in numbers.items()}
    bound = max(names, default=0) + 1

    def get_symbol(number: int) -> Symbol:
        prefix = "%" if 0 < number < bound else OUT_OF_BOUNDS_PREFIX
        return source.symbols[names.get(number, f"{prefix}{number}")]

    for inst in users:
        template = inst.template
        resolved = {index: get_symbol(number) for index, number in template.raw_ids if has_numbering}
        named = {index: symbol for index, symbol in inst.get_id_tokens() if index not in template.resolved_words}
        ids = [symbol for _, symbol in sorted((named | resolved).items())]
        if ids != inst.ids or resolved.keys() != template.resolved_words:
            new_template = parse_instruction(template.tokens, None, frozenset(resolved))[0]
            yield inst, Instruction(new_template, ids, inst.order_key)


def _get_named_ids(inst: Instruction) -> list[Symbol]:
    """Return the named ids of `inst` in binary order, even if its encoding needs a context from a raw id."""
    template = inst.template
    encoded = [inst.ids[~token] for token in template.encoding if token < 0]
    if not template.is_unencodable:
        return encoded
    return encoded + [symbol for index, symbol in inst.get_id_tokens() if index not in template.resolved_words]
