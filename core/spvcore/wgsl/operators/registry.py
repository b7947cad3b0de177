"""The table of operators, which the other modules of this package fill in."""

from collections.abc import Callable

from ..ast.expressions import Expression

type Operator = Callable[..., Expression]
"""Takes the QueryDatabase, the translated Result Type, and the operands: an Expression for each id, or a literal."""

OPERATORS: dict[str, Operator] = {}
"""By instruction key."""


def register_operator[Function: Operator](*keys: str) -> Callable[[Function], Function]:
    def add_function(function: Function) -> Function:
        OPERATORS.update(dict.fromkeys(keys, function))
        return function

    return add_function
