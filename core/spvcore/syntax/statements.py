"""Parses lines into statements, with a cache that lets most lines skip the lexer and the parser.

A *statement* is the text of one instruction, parsed into an `InstructionTemplate` and the ids that fill its
placeholders. A *normalized line* has `ID_PLACEHOLDER` for each id, and no comment or surrounding whitespace:
`%sum = OpIAdd %int %a %b ; total` becomes `%0 = OpIAdd %0 %0 %0`. Compiled shaders repeat a few hundred normalized
lines, so templates are cached by normalized line.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, count, repeat

from ..grammar import grammar_listeners
from .buffer import split_lines
from .lexer import Token, lex_logical_line, match_logical_line_start
from .parser import parse_instruction
from .statement_boundaries import find_statement_starts, is_id_at_line_start
from .templates import ID_PLACEHOLDER, InstructionTemplate

type Statement[Id] = tuple[InstructionTemplate, list[Id], int, int]
"""The template, the ids, the first line number of the logical line, and the statement's index in that logical line."""

type _ParsedStatement = tuple[InstructionTemplate, list[str]]
"""The template and the names of the ids."""

_ID = re.compile(r"(%\w+)", re.A)
_COMMENT = re.compile(r";[^\r\n]*")
_UNSPACED_RESULT = re.compile(r"(%\w+)=", re.A)
_match_blank_line = re.compile(r"[ \t]*(?:[;\r\n]|$)").match
_search_plain_string = re.compile(r'"[^"%;\\]*"').search
_search_lossy_character = re.compile(r"[%;\\\r\n]").search

_MAX_CACHE_SIZE = 1 << 13
_MAX_CACHED_LINE_LENGTH = 400

_template_cache: dict[str, InstructionTemplate] = {}
"""By normalized line. Each key starts a logical line and holds exactly one statement."""
_string_prototypes: dict[tuple[str, str], InstructionTemplate] = {}
"""The cached templates that have one string, by the text before and after it."""

_parse_memoized = lru_cache(_MAX_CACHE_SIZE)(parse_instruction)

grammar_listeners.extend((_template_cache.clear, _string_prototypes.clear, _parse_memoized.cache_clear))


def parse_statements[Id](
    lines: Sequence[str], start: int, min_line_count: int, intern: Callable[[list[str]], list[Id]]
) -> tuple[list[Statement[Id]], int]:
    """Parse the logical lines that start in `lines[start : start + min_line_count]`.

    Return their statements and the number of the first line after them. `intern` converts names to ids; it may also
    receive names that turn out to be inside a string.
    """
    # Each step covers the whole batch in one call, which is far faster than a Python loop over the lines.
    normalized_lines, names = _normalize_lines(lines[start : start + min_line_count])
    ids = intern(names)
    id_counts = map(str.count, normalized_lines, repeat(ID_PLACEHOLDER))
    id_offsets = [0, *accumulate(id_counts)]
    templates = [*map(_template_cache.get, normalized_lines)]
    next_templates = [*templates[1:], None]

    statements: list[Statement[Id]] = []
    parsed_stop = start
    rows = zip(count(start), normalized_lines, templates, next_templates, id_offsets, id_offsets[1:])
    for line_number, normalized_line, template, next_template, id_start, id_stop in rows:
        if line_number < parsed_stop:
            continue
        if template and next_template:
            # The next line is cached, so it starts a logical line and cannot continue this one.
            statements.append((template, ids[id_start:id_stop], line_number, 0))
            continue
        parsed, parsed_stop = _parse_logical_line(lines, line_number, normalized_line, names[id_start:id_stop])
        for index, (parsed_template, id_names) in enumerate(parsed):
            statements.append((parsed_template, intern(id_names), line_number, index))
    return statements, max(parsed_stop, start + len(normalized_lines))


def _normalize_lines(lines: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the normalized form of each of `lines`, and the names of all their ids in order."""
    text = "".join(lines)
    if ";" in text:
        text = _COMMENT.sub(" ", text)
    # The pieces alternate between other text and an id.
    pieces = _ID.split(text)
    normalized_lines = split_lines(ID_PLACEHOLDER.join(pieces[::2]))[: len(lines)]
    return [*map(str.strip, normalized_lines, repeat(" \t\r\n"))], pieces[1::2]


def _parse_logical_line(
    lines: Sequence[str], start: int, normalized_line: str, id_names: list[str]
) -> tuple[list[_ParsedStatement], int]:
    """Return the statements of the logical line at `start`, and the number of the first line after it.

    `normalized_line` and `id_names` are those of `lines[start]`.
    """
    stop = start + 1
    while stop < len(lines) and _match_blank_line(lines[stop]):
        stop += 1
    is_single_line = stop == len(lines) or match_logical_line_start(lines[stop])
    if is_single_line and (template := _template_cache.get(normalized_line) or _derive_template(normalized_line)):
        return [(template, id_names)], stop

    logical_line = lex_logical_line(lines, start)
    parsed = list(_parse_tokens(logical_line.tokens))
    if is_single_line and logical_line.stop == stop and len(parsed) == 1 and match_logical_line_start(lines[start]):
        template, parsed_id_names = parsed[0]
        if parsed_id_names == id_names and _is_cacheable(normalized_line, template):
            _cache_template(normalized_line, template)
            if template.has_replaceable_string and (string := _search_plain_string(normalized_line)):
                _string_prototypes[_get_surrounding_text(string)] = template
    return parsed, logical_line.stop


def _derive_template(normalized_line: str) -> InstructionTemplate | None:
    """Return the template of a line that differs from a cached one only in its string, as most names do."""
    string = len(normalized_line) < _MAX_CACHED_LINE_LENGTH and _search_plain_string(normalized_line)
    if string and (prototype := _string_prototypes.get(_get_surrounding_text(string))):
        return _cache_template(normalized_line, prototype.replace_string(string[0]))
    return None


def _get_surrounding_text(match: re.Match[str]) -> tuple[str, str]:
    return match.string[: match.start()], match.string[match.end() :]


def _cache_template(normalized_line: str, template: InstructionTemplate) -> InstructionTemplate:
    if len(_template_cache) > _MAX_CACHE_SIZE:
        _template_cache.clear()
        _string_prototypes.clear()
    _template_cache[normalized_line] = template
    return template


def _is_cacheable(normalized_line: str, template: InstructionTemplate) -> bool:
    """Return whether every line that normalizes to `normalized_line` parses to `template`."""
    if len(normalized_line) >= _MAX_CACHED_LINE_LENGTH:
        return False
    non_id_text = "".join(token for token in template.tokens if token != ID_PLACEHOLDER)
    # Normalization ignores quotes and escapes, so it can mistake part of a string for an id or a comment.
    if _search_lossy_character(non_id_text):
        return False
    can_continue_on_next_line = template.tokens[-1] == "=" or non_id_text.count('"') % 2 == 1
    return not can_continue_on_next_line


def _parse_tokens(tokens: list[Token]) -> Iterator[_ParsedStatement]:
    """Yield the statements in the `tokens` of one logical line."""
    starts = find_statement_starts(tokens)
    stops = [*starts[1:], len(tokens)]
    for start, stop in zip(starts, stops, strict=False):
        texts = [token.text for token in tokens[start:stop]]
        # Raw words can encode several instructions with no opcode token between them.
        while texts:
            normalized = [ID_PLACEHOLDER if text[0] == "%" and _ID.fullmatch(text) else text for text in texts]
            id_names = []
            if unspaced_result := _UNSPACED_RESULT.match(texts[0]):
                # `%a=OpName` is one token and an error, but it still defines %a.
                id_names.append(unspaced_result[1])
                normalized[0] = ID_PLACEHOLDER + texts[0].removeprefix(unspaced_result[1])

            template, token_count = _parse_normalized_tokens(tuple(normalized))
            if template.is_unencodable and len(texts) > 1 and is_id_at_line_start(tokens, stop - 1):
                # A final id on its own line is probably the next instruction being typed, if the rest parses.
                shorter_template, shorter_count = _parse_normalized_tokens(tuple(normalized[:-1]))
                if not shorter_template.diagnostics:
                    template, token_count = shorter_template, shorter_count

            id_names += [text for text, token in zip(texts, template.tokens, strict=False) if token == ID_PLACEHOLDER]
            yield template, id_names
            del texts[:token_count]


def _parse_normalized_tokens(tokens: tuple[str, ...]) -> tuple[InstructionTemplate, int]:
    if sum(map(len, tokens)) < _MAX_CACHED_LINE_LENGTH:
        return _parse_memoized(tokens)
    return parse_instruction(tokens)
