"""How control can leave a block, and how deeply it nests: the properties that WGSL's statement rules test."""

from .statements import Break, Continue, If, Loop, Return, Statement, Switch

MAX_NESTING_DEPTH = 127
"""WGSL's limit. A statement with a block counts once for itself, and once for each pair of braces."""


def has_break(block: list[Statement]) -> bool:
    """Return whether `block` has a `break` that leaves the loop or switch around it."""
    return _has_jump(block, Break, (Loop, Switch))


def has_continue(block: list[Statement]) -> bool:
    """Return whether `block` has a `continue` for the loop around it."""
    return _has_jump(block, Continue, (Loop,))


def has_return(block: list[Statement]) -> bool:
    return _has_jump(block, Return, ())


def _has_jump(block: list[Statement], jump_type: type, target_types: tuple[type, ...]) -> bool:
    """Return whether `block` has a statement of `jump_type` outside every statement of `target_types`."""
    worklist = [block]
    for current in worklist:
        for statement in current:
            if type(statement) is jump_type:
                return True
            if statement.has_blocks and type(statement) not in target_types:
                worklist += statement.blocks
    return False


def is_return_guaranteed(block: list[Statement]) -> bool:
    """Return whether every WGSL compiler can see that `block` always returns. naga does not look into loops."""
    last = block[-1] if block else None
    if isinstance(last, (If, Switch)):
        return all(is_return_guaranteed(inner) and not has_break(inner) for inner in last.blocks)
    return isinstance(last, Return)


def find_too_deep_statement(block: list[Statement], depth: int = 1) -> Statement | None:
    """Return the first statement that exceeds MAX_NESTING_DEPTH, given that `block` is at `depth`."""
    for statement in block:
        for index, inner in enumerate(statement.blocks) if statement.has_blocks else ():
            inner_depth = depth + _get_depth_increment(statement, inner)
            if inner_depth > MAX_NESTING_DEPTH and (inner or index == 0):
                return statement
            if found := find_too_deep_statement(inner, inner_depth):
                return found
    return None


def _get_depth_increment(statement: Statement, block: list[Statement]) -> int:
    if isinstance(statement, If) and statement.else_if and block is statement.otherwise:
        return 1
    has_two_braces = isinstance(statement, Switch) or (isinstance(statement, Loop) and block is statement.continuing)
    return 3 if has_two_braces else 2
