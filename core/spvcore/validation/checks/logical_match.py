"""Compares types for a *logical match*: equal array lengths and members, ignoring decorations such as Offset."""

from collections.abc import Iterator

from ...grammar import Op
from ...model import Symbol, Type
from ..views import RuleContext


def iter_type_differences(first: Type, second: Type, context: RuleContext) -> Iterator[tuple[Type, Type, bool]]:
    """Yield each pair of corresponding nested types that differ, and whether the two have the same structure."""
    worklist = [(first, second)]
    visited: set[tuple[Type, Type]] = set()
    while worklist:
        pair = left, right = worklist.pop()
        if left == right or pair in visited:
            continue
        visited.add(pair)
        has_same_structure = _has_same_structure(left, right, context)
        yield left, right, has_same_structure
        if has_same_structure and left.is_struct:
            worklist += zip(left.members, right.members, strict=True)
        elif has_same_structure:
            worklist.append((left.element, right.element))


def _has_same_structure(left: Type, right: Type, context: RuleContext) -> bool:
    if (left.op, left.count) != (right.op, right.count):
        return False
    if left.op == Op.TypeArray:
        return _get_length_id(left, context) is _get_length_id(right, context)
    return left.is_struct


def _get_length_id(array: Type, context: RuleContext) -> Symbol:
    """Return the Length operand of `array`. Two lengths match only if they are the same id."""
    return context.get_id(array).definition.operands[1].symbol
