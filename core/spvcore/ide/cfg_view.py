"""A function's control-flow graph, as data and in Graphviz's DOT language."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Literal, NamedTuple

from ..grammar import Op
from ..model import Block, ControlFlowGraph, Function, Instruction, Module
from ..model.constructs import Construct, ConstructKind
from ..support.messages import escape_unprintable
from .common.ranges import find_function_at_line, get_start_line
from .document import Document, OperationRejected

_EDGE_STYLES = {"branch": "", "merge": ", style=dashed, color=blue", "continue": ", style=dotted, color=darkgreen"}
_CLUSTER_COLORS = {"selection": "blue", "switch": "purple", "case": "purple", "loop": "orange", "continue": "darkgreen"}
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;", "\n": "\\l"})


class CfgBlock(NamedTuple):
    name: str
    line: int
    instructions: list[str]
    is_reachable: bool


class CfgEdge(NamedTuple):
    source: str
    target: str
    kind: Literal["branch", "merge", "continue"]
    label: str


class CfgConstruct(NamedTuple):
    """`parent` is the index of an earlier construct. The other numbers are indices of blocks."""

    kind: ConstructKind
    parent: int | None
    entry: int
    merge: int
    blocks: list[int]
    """Excludes the blocks of nested constructs."""


class CfgView(NamedTuple):
    function_name: str
    blocks: Iterator[CfgBlock]
    """Lazy, because it formats every instruction. An edit invalidates it."""
    edges: list[CfgEdge]
    constructs: list[CfgConstruct]
    """Empty if the graph is not well formed."""


def get_cfg_view(document: Document, line: int) -> CfgView:
    """Return the graph of the function at `line`, or else of the first function. Raises OperationRejected."""
    module = document.module
    functions = (inst.function for inst in module.find_by_opcode(Op.Function))
    function = find_function_at_line(module, line) or next(functions, None)
    if function is None:
        raise OperationRejected("The module has no functions")
    name = escape_unprintable(str(function.header.result or function.header))
    cfg = module.get_cfg(function)
    edges = [edge for block in cfg.blocks for edge in _iter_edges(cfg, block)]
    return CfgView(name, _iter_blocks(module, function), edges, _list_constructs(cfg))


def format_dot(view: CfgView, blocks: Sequence[CfgBlock]) -> str:
    """`blocks` are the items of `view.blocks`. Each construct is a cluster."""
    statements = ["node [shape=box, fontname=monospace]", "labeljust=l"]
    for block in blocks:
        label = _quote_dot("".join(f"{line}\n" for line in [f"{block.name}:", *block.instructions]))
        style = "" if block.is_reachable else ", color=gray"
        statements.append(f"{_quote_dot(block.name)} [label={label}{style}]")
    branch_targets = {edge.target for edge in view.edges if edge.kind == "branch"}
    for edge in view.edges:
        # A cluster replaces the merge and continue edges, unless nothing else connects their target.
        if edge.kind == "branch" or not view.constructs or edge.target not in branch_targets:
            attributes = f"label={_quote_dot(edge.label)}{_EDGE_STYLES[edge.kind]}"
            statements.append(f"{_quote_dot(edge.source)} -> {_quote_dot(edge.target)} [{attributes}]")
    lines = [*(f"{statement};" for statement in statements), *_iter_clusters(view.constructs, blocks)]
    body = "".join(f"  {line}\n" for line in lines)
    return f"digraph {_quote_dot(view.function_name)} {{\n{body}}}\n"


def _iter_clusters(constructs: Sequence[CfgConstruct], blocks: Sequence[CfgBlock]) -> Iterator[str]:
    """Iterative and not indented, because the nesting depth is unbounded."""
    children: defaultdict[int | None, list[int]] = defaultdict(list)
    for child, construct in enumerate(constructs):
        children[construct.parent].append(child)
    # None closes a cluster.
    stack: list[int | None] = [*reversed(children[None])]
    while stack:
        if (index := stack.pop()) is None:
            yield "}"
            continue
        construct = constructs[index]
        label = _quote_dot(f"{construct.kind} {blocks[construct.entry].name}")
        members = "".join(f" {_quote_dot(blocks[member].name)};" for member in construct.blocks)
        yield f"subgraph cluster_{index} {{ label={label}; color={_CLUSTER_COLORS[construct.kind]};{members}"
        stack += None, *reversed(children[index])


def _list_constructs(cfg: ControlFlowGraph) -> list[CfgConstruct]:
    if not cfg.is_well_formed or not cfg.blocks:
        return []
    block_indices = {block: index for index, block in enumerate(cfg.blocks)}
    construct_indices: dict[Construct | None, int] = {}
    constructs: list[CfgConstruct] = []
    for block, innermost in cfg.constructs.innermost.items():
        # A block can begin two constructs, such as a case and a loop.
        for construct in (innermost and innermost.parent, innermost):
            if construct and construct not in construct_indices:
                construct_indices[construct] = len(constructs)
                entry, merge = block_indices[construct.entry], block_indices[construct.merge]
                constructs.append(
                    CfgConstruct(construct.kind, construct_indices.get(construct.parent), entry, merge, [])
                )
        if innermost:
            constructs[construct_indices[innermost]].blocks.append(block_indices[block])
    return constructs


def _iter_blocks(module: Module, function: Function) -> Iterator[CfgBlock]:
    for block, instructions in groupby(module.get_body(function), attrgetter("block")):
        if block:
            body = (inst for inst in instructions if inst is not block.label and inst.op != Op.FunctionEnd)
            lines = [escape_unprintable(str(inst)) for inst in body]
            yield CfgBlock(str(block), get_start_line(module, block.label), lines, block.is_reachable)


def _iter_edges(cfg: ControlFlowGraph, block: Block) -> Iterator[CfgEdge]:
    conditions: dict[Block | None, list[str]] = {}
    if (terminator := block.terminator) and block.successors:
        for label, condition in zip(terminator.ids[1:], _list_conditions(terminator), strict=False):
            conditions.setdefault(cfg.get_block(label), []).append(condition)
    for target in block.successors:
        yield CfgEdge(str(block), str(target), "branch", ", ".join(conditions.get(target, ())))
    if merge_block := cfg.get_merge_block(block):
        yield CfgEdge(str(block), str(merge_block), "merge", "merge")
    if continue_target := cfg.get_continue_target(block):
        yield CfgEdge(str(block), str(continue_target), "continue", "continue")


def _list_conditions(terminator: Instruction) -> list[str]:
    """Return the condition of each target of an OpSwitch or OpBranchConditional."""
    return ["default", *map(str, terminator.operands[2::2])] if terminator.op == Op.Switch else ["true", "false"]


def _quote_dot(text: str) -> str:
    return f'"{text.translate(_DOT_ESCAPES)}"'
