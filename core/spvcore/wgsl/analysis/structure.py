"""Structured control flow: a function's basic blocks as a tree of nodes, which `structurizer` builds.

Terms:
    exit: a block that follows a construct and that code inside the construct may branch to.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ...model import Block, Instruction


@dataclass(eq=False)
class Exit:
    target: Block
    is_used: bool = False
    """Some branch to it needs a `break` or `continue`, as it is not the last node before `target`."""


class BlockNode(NamedTuple):
    block: Block
    instructions: list[Instruction]
    """Those of `block` but for its phis and its terminator."""


class JumpNode(NamedTuple):
    source: Block
    target: Block
    exit: Exit | None
    """None if `target` comes next anyway."""


class TerminatorNode(NamedTuple):
    """A terminator that has no target."""

    terminator: Instruction


class IfNode(NamedTuple):
    block: Block
    then: list[Node]
    otherwise: list[Node]


class CaseNode(NamedTuple):
    target: Block
    literals: list[int]
    is_default: bool
    body: list[Node]


class SwitchNode(NamedTuple):
    block: Block
    chains: list[list[CaseNode]]
    """Within a chain, each case falls through to the next."""
    exit: Exit | None = None


@dataclass
class LoopNode:
    header: Block
    exit: Exit | None
    continue_exit: Exit | None
    """What `continue` reaches."""
    body: list[Node]
    continuing: list[Node] = field(default_factory=list)


class RegionNode(NamedTuple):
    """Nodes that can be left early, through `exit`."""

    exit: Exit
    body: list[Node]


type Node = BlockNode | JumpNode | TerminatorNode | IfNode | SwitchNode | LoopNode | RegionNode


def get_terminator(block: Block) -> Instruction:
    assert block.terminator
    return block.terminator


def get_branches(node: Node) -> list[list[Node]]:
    """Return the sequences of nodes within `node`, of which at most one runs."""
    match node:
        case IfNode():
            return [node.then, node.otherwise]
        case SwitchNode():
            return [[child for case in chain for child in case.body] for chain in node.chains]
        case LoopNode():
            return [node.body + node.continuing]
        case RegionNode():
            return [node.body]
    return []


def iter_descendants(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        for branch in get_branches(node):
            yield from iter_descendants(branch)


def get_own_exits(node: Node) -> set[Exit]:
    """Return the exits that lead to just after `node`, or to its next iteration."""
    if isinstance(node, LoopNode):
        return set(filter(None, (node.exit, node.continue_exit)))
    return {node.exit} if isinstance(node, SwitchNode | RegionNode) and node.exit else set()
