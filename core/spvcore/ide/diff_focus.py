"""Focuses the listings of a comparison on the cursor: finds its line in each, and omits distant code if need be.

This works on the text of the listings, because only there do the two modules share their ids.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from typing import NamedTuple

from .common.ranges import find_instructions_on_lines
from .document import Document

_STRING = r'"(?:\\.|[^"\\])*+"'
_STATEMENT = re.compile(rf'(?:[^\n"]++|{_STRING})*+\n', re.S)
"""A comment or an instruction, which only a string literal continues on another line."""
_ID = re.compile(rf"{_STRING}|(%\S+)", re.S)
_FUNCTION_START = re.compile(r" *(%\S+) = OpFunction ")


class FocusedListings(NamedTuple):
    old: str
    new: str
    cursor_lines: tuple[int, int] | None = None
    scope: str | None = None
    """What the listings are limited to, as in "%main" or "part of %main". They also have what that refers to."""


class _Statements(NamedTuple):
    old: list[str]
    new: list[str]
    cursor_index: int
    """An index into `old`."""

    def count_differences(self) -> int:
        return (Counter(self.old) ^ Counter(self.new)).total()

    def list_anchors(self) -> list[tuple[int, int]]:
        """Return the index on each side of every statement that occurs once on both, in the order of `old`."""
        old_counts, new_counts = Counter(self.old), Counter(self.new)
        new_indexes = {text: index for index, text in enumerate(self.new) if old_counts[text] == new_counts[text] == 1}
        return [(index, new_indexes[text]) for index, text in enumerate(self.old) if text in new_indexes]

    def select_indexes(self, old_indexes: list[int], new_indexes: list[int]) -> _Statements:
        old, new = [self.old[index] for index in old_indexes], [self.new[index] for index in new_indexes]
        return _Statements(old, new, bisect_left(old_indexes, self.cursor_index))


def focus_listings(
    old: Document, line: int, old_listing: str, new_listing: str, max_difference_count: int | None
) -> FocusedListings:
    """`line` is the cursor line in `old`. If over `max_difference_count` lines differ, omit what is far from it."""
    module = old.module
    if not 0 <= line < old.line_count or not (found := find_instructions_on_lines(module, range(line, line + 1))):
        return FocusedListings(old_listing, new_listing)
    old_statements = _STATEMENT.findall(old_listing)
    index = len(old_statements) - len(module.instructions) + module.source.get_index(found[0])
    statements, scope = _Statements(old_statements, _STATEMENT.findall(new_listing), index), None
    if max_difference_count is not None and (function := found[0].function) and function.header.result:
        statements, scope = _limit_differences(statements, function.header.result.name, max_difference_count)
    index = statements.cursor_index
    new_index = next((new for old, new in reversed(statements.list_anchors()) if old <= index), 0)
    cursor_lines = "".join(statements.old[:index]).count("\n"), "".join(statements.new[:new_index]).count("\n")
    return FocusedListings("".join(statements.old), "".join(statements.new), cursor_lines, scope)


def _limit_differences(statements: _Statements, function_name: str, max_count: int) -> tuple[_Statements, str | None]:
    """Omit the other functions, and then the ends of this one, until at most about `max_count` statements differ."""
    scope = None
    for step_scope, select in ((function_name, _select_dependencies), (f"part of {function_name}", _select_window)):
        if statements.count_differences() <= max_count:
            break
        old_indexes, new_indexes = select(statements, function_name, max_count)
        if (len(old_indexes), len(new_indexes)) != (len(statements.old), len(statements.new)):
            statements, scope = statements.select_indexes(old_indexes, new_indexes), step_scope
    return statements, scope


def _select_window(statements: _Statements, function_name: str, max_count: int) -> list[list[int]]:
    """Return, for each side, the indexes without the ends of the function's body, which are cut at anchors."""
    # A line of optimized code corresponds to several on the other side, and all of them may differ.
    radius = max_count // 8
    sides = statements.old, statements.new
    old_body, new_body = bodies = [_find_body(side, function_name) for side in sides]
    anchors = [(old, new) for old, new in statements.list_anchors() if old in old_body and new in new_body]
    earlier = [anchor for anchor in anchors if anchor[0] < statements.cursor_index - radius]
    starts = earlier[-1] if earlier else (old_body.start, new_body.start)
    later = ((old, new) for old, new in anchors if old > statements.cursor_index + radius and new > starts[1])
    stops = next(later, (old_body.stop, new_body.stop))
    return [
        [index for index in range(len(side)) if index not in body or start <= index < stop]
        for side, body, start, stop in zip(sides, bodies, starts, stops, strict=True)
    ]


def _find_body(statements: list[str], function_name: str) -> range:
    """Return the indexes between the function's OpFunction and OpFunctionEnd."""
    owners = _assign_owners(statements, defaultdict(set))
    starts = (index for index, text in enumerate(statements) if _FUNCTION_START.match(text))
    start = next((index for index in starts if owners[index] == function_name), len(statements))
    return range(start + 1, start + owners[start:].count(function_name) - 1)


def _select_dependencies(statements: _Statements, root: str, _: int) -> list[list[int]]:
    """Return, for each side, the indexes of the statements that the id `root` refers to, directly or not.

    What either side refers to is kept on both, since it would otherwise show as a difference.
    """
    references: defaultdict[str, set[str]] = defaultdict(set)
    owners_by_side = [_assign_owners(side, references) for side in (statements.old, statements.new)]
    worklist, selected = [root], {"", root}
    for name in worklist:
        worklist += references[name] - selected
        selected |= references[name]
    return [[index for index, owner in enumerate(owners) if owner in selected] for owners in owners_by_side]


def _assign_owners(statements: list[str], references: defaultdict[str, set[str]]) -> list[str]:
    """Return each statement's function, or else its first id or "". Add its ids to the `references` of that owner."""
    owners, function_name = [], ""
    for statement in statements:
        if start := _FUNCTION_START.match(statement):
            function_name = start[1]
        ids = [name for name in _ID.findall(statement) if name]
        owners.append(function_name or next(iter(ids), ""))
        references[owners[-1]].update(ids)
    return owners
