"""Names the locals of a function."""

from collections.abc import Iterator

from ...model import Symbol
from ..ast.expressions import Local
from ..ast.statements import FunctionBody, Loop, Statement
from ..globals.names import LocalNames
from .declarations import Lifetimes
from .loops import find_counter_update

_COUNTER_NAMES = "ijklmn"


def assign_variable_names(function: FunctionBody, names: LocalNames) -> None:
    """Name each local that cannot be inlined, and set its `source_name`."""
    for local in function.locals:
        if not local.is_inlinable:
            local.name = _get_name(local, names)
            if not isinstance(local.origin, str):
                local.source_name = names.get_source_name(local.origin) if local.origin else local.name


def assign_value_names(function: FunctionBody, names: LocalNames) -> None:
    for local in function.locals:
        local.name = local.name or _get_name(local, names)


def _get_name(local: Local, names: LocalNames) -> str:
    """A local that translates an id has the name of that id. A temporary has its prefix, for the time being."""
    return names.get_name(local.origin) if isinstance(local.origin, Symbol) else local.origin or local.name


def assign_counter_names(function: FunctionBody, names: LocalNames) -> None:
    """Name the unnamed counters of loops `i`, `j`, `k` and so on."""
    counters = list(_iter_unnamed_counters(function.statements, 0))
    available = (name for name in _COUNTER_NAMES if names.is_available(name))
    names_by_depth: list[str] = []
    # A `for` loop is the scope of its counter, so loops at one depth share a name. Any other counter needs its own.
    for counter, depth in sorted(counters, key=lambda pair: pair[1] is None):
        if counter.origin is None:
            continue
        if depth is None or depth == len(names_by_depth):
            names_by_depth.append(names.allocate_name(next(available, _COUNTER_NAMES[0])))
        counter.name, counter.origin = names_by_depth[-1 if depth is None else depth], None


def _iter_unnamed_counters(block: list[Statement], depth: int) -> Iterator[tuple[Local, int | None]]:
    """Yield each with the number of unnamed `for` counters in scope, or with None if its loop does not declare it."""
    for statement in block:
        if not statement.has_blocks:
            continue
        inner_depth = depth
        if type(statement) is Loop:
            update = statement.update or find_counter_update(statement.continuing or statement.body)
            counter = update and update.local
            if counter and not counter.source_name and counter.type.is_integer and counter.type.length == 1:
                yield counter, depth if statement.initializer else None
                inner_depth += statement.initializer is not None
        for inner in statement.blocks:
            yield from _iter_unnamed_counters(inner, inner_depth)


def assign_temporary_names(function: FunctionBody, names: LocalNames, lifetimes: Lifetimes) -> None:
    """Give each temporary that is still declared its prefix, with a number if that is needed to make it unique."""
    for local in function.locals:
        if isinstance(local.origin, str) and (local.is_declared or local in lifetimes.placements):
            local.name = names.allocate_name(local.origin)
