"""Moves the final `return` of a function into the branches before it, which undoes an optimizer's merging of returns.

To WGSL, a value that is returned in non-uniform control flow is not uniform. So where callers use the result, a
`return` only replaces an assignment of that result, which had the same control flow.
"""

from collections.abc import Iterator

from ..ast.expressions import Call, Constant, Identifier, Local, Storage, iter_nodes
from ..ast.statements import Assignment, Break, FunctionBody, If, Loop, Return, Statement, Switch


def restore_early_returns(function: FunctionBody) -> None:
    statements = function.statements
    if statements and type(final := statements[-1]) is Return:
        statements.pop()
        _ReturnMover(final, function.is_entry_point).append_return(statements)


class _ReturnMover:
    def __init__(self, final: Return, is_entry_point: bool) -> None:
        self._final = final
        value = final.value
        self._result: Local | None = None
        match value:
            # An output has no origin. Any other name that the author chose is kept.
            case Identifier(symbol=Local(storage=Storage.FUNCTION) as local):
                self._result = None if local.source_name and local.origin else local
        self._is_repeatable = value is None or (is_entry_point and Call not in map(type, iter_nodes(value)))

    def append_return(self, block: list[Statement]) -> None:
        """Make every path that reaches the end of `block` return."""
        while block:
            last = block[-1]
            if type(last) is Assignment and self._is_result_assignment(last):
                block[-1] = Return([*last.sources, *self._final.sources], last.value)
                return
            if type(last) is If and self._is_result_assignment(last):
                self.append_return(last.then)
                block += last.otherwise
                last.otherwise = []
            elif type(last) is Switch and self._replace_breaks(last):
                block[-1:] = last.clauses[0].body
            else:
                break
        if not block or type(block[-1]) is not Return:
            block.append(Return(self._final.sources, self._final.value))

    def _is_result_assignment(self, statement: Statement) -> bool:
        """Return whether the last thing on each path through `statement` is an assignment of the returned variable."""
        if type(statement) is If:
            return all(block and self._is_result_assignment(block[-1]) for block in statement.blocks)
        return self._result is not None and type(statement) is Assignment and statement.local is self._result

    def _replace_breaks(self, switch: Switch) -> bool:
        """If `switch` exists only to be left early, replace its `break` statements with returns and return True."""
        if len(switch.clauses) > 1 or type(switch.selector) is not Constant:
            return False
        blocks = list(_iter_breaking_blocks(switch.clauses[0].body))
        if not self._is_repeatable and not all(
            len(block) > 1 and self._is_result_assignment(block[-2]) for block in blocks
        ):
            return False
        for block in blocks:
            jump = block.pop()
            self.append_return(block)
            block[-1].sources = [*block[-1].sources, *jump.sources]
        return True


def _iter_breaking_blocks(block: list[Statement]) -> Iterator[list[Statement]]:
    """Yield the blocks that end with a `break` out of the switch whose clause is `block`."""
    for statement in block:
        if type(statement) is Break:
            yield block
        elif not isinstance(statement, Loop | Switch):
            for inner in statement.blocks:
                yield from _iter_breaking_blocks(inner)
