"""Finds and orders the declarations that functions use.

The search reads only summaries, so its result is reused after an edit that changes none, as most in a function do.
"""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cache, lru_cache
from typing import NamedTuple

from ...model import Instruction
from ..ast.declarations import (
    ConstantDeclaration,
    Declaration,
    FunctionDeclaration,
    StructDeclaration,
    VariableDeclaration,
)
from ..interface import is_pipeline_declaration
from ..printer import print_declaration
from ..query import QueryDatabase, ResultCache

_SECTION_ORDER: dict[type, int] = {ConstantDeclaration: 0, StructDeclaration: 1, VariableDeclaration: 2}
"""Polyfills and generated functions follow these."""


class ResolvedReferences(NamedTuple):
    names: list[str]
    """The needed declarations other than translated functions, in the order in which they are printed."""
    pipeline_names: dict[str, list[str]]
    """For each entry point, by name, those of `names` that it uses and that are pipeline declarations."""


class _Summary(NamedTuple):
    references: frozenset[str]
    """Without predeclared names."""
    section: int
    origin: Instruction | None
    is_entry_point: bool
    is_pipeline_declaration: bool


def resolve_references(
    database: QueryDatabase,
    functions: Sequence[FunctionDeclaration],
    available: Mapping[str, Declaration],
    roots: frozenset[str],
    results: ResultCache,
) -> ResolvedReferences:
    """Find the declarations in `available` that `functions` and `roots` need."""
    functions_by_name = {function.name: function for function in functions}
    by_name = {**available, **functions_by_name}
    summaries = results.map_results(_summarize_declaration, list(by_name.values()), set(by_name), database)
    summaries_by_name = dict(zip(by_name, summaries, strict=True))
    return results.get_result(_search_references, summaries_by_name, frozenset(functions_by_name), roots)


def _summarize_declaration(declaration: Declaration, declared_names: Set[str], database: QueryDatabase) -> _Summary:
    database.check_cancelled()
    return _Summary(
        print_declaration(declaration).references & declared_names,
        _SECTION_ORDER.get(type(declaration), len(_SECTION_ORDER)),
        declaration.origin,
        isinstance(declaration, FunctionDeclaration) and bool(declaration.interface),
        is_pipeline_declaration(declaration),
    )


def _search_references(
    summaries: Mapping[str, _Summary], function_names: frozenset[str], roots: frozenset[str]
) -> ResolvedReferences:
    needed = _collect_reachable(summaries, function_names | (summaries.keys() & roots)) - function_names
    names = sorted(needed, key=lambda name: _get_sort_key(name, summaries[name]))
    ranks = {name: rank for rank, name in enumerate(names) if summaries[name].is_pipeline_declaration}

    @cache
    def find_pipeline_names(references: frozenset[str]) -> set[str]:
        return ranks.keys() & _collect_reachable(summaries, references)

    pipeline_names = {}
    for name, summary in summaries.items():
        if summary.is_entry_point:
            # Entry points with the same callees share the search of their call tree.
            callees = summary.references & function_names
            used = find_pipeline_names(callees) | find_pipeline_names(summary.references - callees)
            pipeline_names[name] = sorted(used, key=ranks.__getitem__)
    return ResolvedReferences(names, pipeline_names)


def _collect_reachable(summaries: Mapping[str, _Summary], roots: Iterable[str]) -> set[str]:
    visited = set(roots)
    worklist = list(visited)
    for name in worklist:
        if new_names := summaries[name].references - visited:
            visited |= new_names
            worklist += new_names
    return visited


def _get_sort_key(name: str, summary: _Summary) -> tuple[int, int, tuple[int | str, ...]]:
    """Within a section, declarations are in text order, and then by name with numbers compared by value."""
    return summary.section, summary.origin.order_key if summary.origin else -1, _split_numbers(name)


@lru_cache(maxsize=2**14)
def _split_numbers(name: str) -> tuple[int | str, ...]:
    return tuple(int(part) if part.isdecimal() else part for part in re.split(r"(\d{1,9})", name))
