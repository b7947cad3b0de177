"""Abstract values: what an analysis knows about a value, separately for each of its parts.

Terms:
    fact: any hashable that an analysis gives to a scalar. Given to a composite, it holds for every part.
    path: the indexes that lead to a part, with None for one that is computed.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

type AbstractValue = Hashable
"""A fact, or Parts."""
type Path = Sequence[int | None]

UNKNOWN = "unknown"
"""The fact that holds for every value."""

_MAX_FACT_COUNT = 256
"""In one value. Nested composites can make the count exponential in the size of the module."""


@dataclass(frozen=True)
class Parts:
    """A composite whose parts have different facts."""

    by_index: frozendict[int, AbstractValue]
    default: AbstractValue
    """Of the parts that are not in `by_index`."""
    fact_count: int


def make_parts(by_index: Mapping[int, AbstractValue], default: AbstractValue) -> AbstractValue:
    distinct = frozendict({index: part for index, part in by_index.items() if part != default})
    fact_count = sum(part.fact_count if isinstance(part, Parts) else 1 for part in (default, *distinct.values()))
    if fact_count > _MAX_FACT_COUNT:
        return UNKNOWN
    return Parts(distinct, default, fact_count) if distinct or isinstance(default, Parts) else default


def list_parts(parts: Sequence[AbstractValue]) -> AbstractValue:
    """Return the composite that has exactly `parts`."""
    return make_parts(dict(enumerate(parts)), parts[0] if parts else UNKNOWN)


def _split_value(value: AbstractValue) -> tuple[Mapping[int, AbstractValue], AbstractValue]:
    return (value.by_index, value.default) if isinstance(value, Parts) else ({}, value)


def join_values(left: AbstractValue, right: AbstractValue) -> AbstractValue:
    """Return what is known about a value that may be either `left` or `right`."""
    if left is right or left == right:
        return left
    if not isinstance(left, Parts) and not isinstance(right, Parts):
        return UNKNOWN
    (left_parts, left_default), (right_parts, right_default) = _split_value(left), _split_value(right)
    joined = {
        index: join_values(left_parts.get(index, left_default), right_parts.get(index, right_default))
        for index in {*left_parts, *right_parts}
    }
    return make_parts(joined, join_values(left_default, right_default))


def join_all(values: Iterable[AbstractValue]) -> AbstractValue:
    return reduce(join_values, values)


def extract_path(value: AbstractValue, path: Path) -> AbstractValue:
    for index in path:
        parts, default = _split_value(value)
        value = join_all([default, *parts.values()]) if index is None else parts.get(index, default)
    return value


def insert_at_path(value: AbstractValue, path: Path, inserted: AbstractValue) -> AbstractValue:
    if not path:
        return inserted
    (parts, default), index = _split_value(value), path[0]
    if index is not None:
        return make_parts({**parts, index: insert_at_path(parts.get(index, default), path[1:], inserted)}, default)

    def update_part(part: AbstractValue) -> AbstractValue:
        return join_values(part, insert_at_path(part, path[1:], inserted))

    return make_parts({index: update_part(part) for index, part in parts.items()}, update_part(default))
