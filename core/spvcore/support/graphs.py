"""Postorder traversal and dominator trees. Both are iterative, so a deep graph cannot overflow the stack."""

from collections.abc import Callable, Hashable, Iterable


def compute_postorder[Node: Hashable](entry: Node, successors: Callable[[Node], Iterable[Node]]) -> list[Node]:
    order: list[Node] = []
    visited = {entry}
    stack = [(entry, iter(successors(entry)))]
    while stack:
        node, children = stack[-1]
        for child in children:
            if child not in visited:
                visited.add(child)
                stack.append((child, iter(successors(child))))
                break
        else:
            stack.pop()
            order.append(node)
    return order


def compute_immediate_dominators[Node: Hashable](
    entry: Node, successors: Callable[[Node], Iterable[Node]], predecessors: Callable[[Node], Iterable[Node]]
) -> dict[Node, Node]:
    """Return the immediate dominator of each node reachable from `entry`, in reverse postorder.

    `entry` maps to itself. This is the iterative algorithm of Cooper, Harvey and Kennedy.
    """
    order = compute_postorder(entry, successors)
    order.reverse()
    rank = {node: index for index, node in enumerate(order)}
    # Deepest first: each walk up the tree then starts where the last one ended.
    predecessor_ranks = [sorted([rank[p] for p in predecessors(node) if p in rank], reverse=True) for node in order]
    # By rank, the rank of the immediate dominator, or -1 until one is known.
    parent = [0] + [-1] * (len(order) - 1)
    changed = True
    while changed:
        changed = False
        for index in range(1, len(order)):
            common = -1
            for other in predecessor_ranks[index]:
                if parent[other] >= 0:
                    common = other if common < 0 else common
                    while common != other:
                        if common > other:
                            common = parent[common]
                        else:
                            other = parent[other]
            if parent[index] != common:
                parent[index] = common
                changed = True
    return {node: order[dominator] for node, dominator in zip(order, parent, strict=True)}


def compute_dominator_intervals[Node: Hashable](dominators: dict[Node, Node]) -> dict[Node, tuple[int, int]]:
    """Return a preorder interval `[start, stop)` for each node of the tree `dominators`, numbered from 1.

    A node dominates exactly the nodes whose `start` is in its interval.
    """
    subtree_size = dict.fromkeys(dominators, 1)
    for node, dominator in reversed(dominators.items()):
        if dominator is not node:
            subtree_size[dominator] += subtree_size[node]
    intervals: dict[Node, tuple[int, int]] = {}
    next_child_start: dict[Node, int] = {}
    for node, dominator in dominators.items():
        start = 1 if dominator is node else next_child_start[dominator]
        next_child_start[dominator] = start + subtree_size[node]
        next_child_start[node] = start + 1
        intervals[node] = start, start + subtree_size[node]
    return intervals
