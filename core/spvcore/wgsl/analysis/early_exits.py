"""Replaces the early exits of a region with nested `if` and `else`, so that it needs no `switch` to break out of."""

from .structure import Exit, IfNode, JumpNode, Node, get_branches, iter_descendants


def nest_early_exits(nodes: list[Node], exit: Exit, max_depth: int) -> list[Node] | None:
    """Return `nodes`, whose end falls into `exit`, without jumps through `exit`.

    Return None if that would repeat nodes, or nest them more than `max_depth` deep.
    """
    nested = _nest_sequence(nodes, exit, max_depth)
    return nested if nested and _is_within_depth(nested, max_depth) else None


def has_jump_to(exit: Exit, node: Node) -> bool:
    return any(isinstance(inner, JumpNode) and inner.exit is exit for inner in iter_descendants([node]))


def _nest_sequence(nodes: list[Node], exit: Exit, max_depth: int) -> list[Node] | None:
    index = next((index for index, node in enumerate(nodes) if has_jump_to(exit, node)), None)
    if index is None:
        return nodes
    node, rest = nodes[index], nodes[index + 1 :]
    if isinstance(node, JumpNode):
        return [*nodes[:index], node._replace(exit=None)]
    if not isinstance(node, IfNode) or max_depth <= 0:
        return None
    if _is_jump_guaranteed(node.then):
        branches = node.then, node.otherwise + rest
    elif not rest or _is_jump_guaranteed(node.otherwise):
        branches = node.then + rest, node.otherwise
    else:
        return None
    then, otherwise = (_nest_sequence(branch, exit, max_depth - 1) for branch in branches)
    return None if then is None or otherwise is None else [*nodes[:index], IfNode(node.block, then, otherwise)]


def _is_jump_guaranteed(nodes: list[Node]) -> bool:
    last = nodes[-1] if nodes else None
    if isinstance(last, IfNode):
        return _is_jump_guaranteed(last.then) and _is_jump_guaranteed(last.otherwise)
    return isinstance(last, JumpNode) and last.exit is not None


def _is_within_depth(nodes: list[Node], depth: int) -> bool:
    return depth >= 0 and all(_is_within_depth(branch, depth - 1) for node in nodes for branch in get_branches(node))
