"""WGSL has no arrays of buffers, textures or samplers, so each element is a variable or parameter of its own."""

from collections.abc import Callable
from itertools import batched
from math import prod

from ...model import Type
from ..ast.types import make_array_type
from ..globals.bindings import get_resource_array_lengths
from ..query import QueryDatabase
from .lvalues import LValue, SplitLValue


def split_resource_array(database: QueryDatabase, type: Type, create_element: Callable[[int | None], LValue]) -> LValue:
    """`create_element` takes an index into the flattened array, or None if `type` is not an array."""
    lengths = get_resource_array_lengths(database, type)
    level = [create_element(index) for index in range(prod(lengths))] if lengths else [create_element(None)]
    for length in reversed(lengths):
        level = [SplitLValue(make_array_type(row[0].type, length), row) for row in batched(level, length, strict=True)]
    return level[0]
