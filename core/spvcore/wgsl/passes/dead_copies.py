"""Removes unnamed values that are only a copy of something, and that nothing uses."""

from collections import Counter

from ..ast.expressions import Global, Identifier, iter_nodes
from ..ast.statements import Assignment, FunctionBody, Statement, iter_blocks
from .editing import remove_statements
from .uses import UseCounts


def remove_dead_copies(function: FunctionBody, use_counts: UseCounts) -> None:
    """Also update `use_counts`."""
    if not [local for local in function.locals if local.is_inlinable and use_counts.get(local) == 1]:
        return
    # Uses come after definitions, so this order removes a whole chain of copies.
    for block in reversed(list(iter_blocks(function.statements))):
        dead: set[Statement] = set()
        for statement in reversed(block):
            if type(statement) is not Assignment or not statement.value.is_simple:
                continue
            if (local := statement.local) and local.is_inlinable and use_counts[local] == 1:
                symbols = Counter(node.symbol for node in iter_nodes(statement.value) if type(node) is Identifier)
                # The last use of a resource keeps it in the interface of the entry point.
                if all(type(symbol) is not Global or use_counts[symbol] > count for symbol, count in symbols.items()):
                    use_counts.subtract(symbols)
                    dead.add(statement)
        remove_statements(block, dead)
