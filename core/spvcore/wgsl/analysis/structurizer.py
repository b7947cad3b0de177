"""Builds the structured control flow of a function from its CFG. It knows nothing of WGSL statements.

A block with one predecessor is placed at its branch. A join block, which has several, is placed after the construct
that dominates it and becomes an Exit.
"""

from collections import Counter, defaultdict
from itertools import pairwise
from operator import attrgetter

from ...grammar import Op
from ...model import Block, Function, Instruction
from ...support.diagnostics import Code
from ...support.graphs import compute_postorder
from ..ast.behaviors import MAX_NESTING_DEPTH
from ..errors import LIMIT, TranslationError, make_malformed_error
from ..opcodes import KILL_OPS
from ..query import QueryDatabase, query
from .discard import may_return_on_kill
from .early_exits import has_jump_to, nest_early_exits
from .structure import (
    BlockNode,
    CaseNode,
    Exit,
    IfNode,
    JumpNode,
    LoopNode,
    Node,
    RegionNode,
    SwitchNode,
    TerminatorNode,
    get_branches,
    get_own_exits,
    get_terminator,
    iter_descendants,
)
from .usage import collect_callers

UNSTRUCTURED = Code("wgsl-control-flow", "The control flow is not structured, or an OpSwitch repeats a literal.")

_MAX_OPTIONAL_DEPTH = 24
"""Past this depth, a branch that may either nest or leave early does the latter."""


def structurize_cfg(database: QueryDatabase, function: Function) -> list[Node]:
    structurizer = _Structurizer(database, function)
    return structurizer.build_sequence(structurizer.cfg.blocks[0], None)


def make_nesting_error(inst: Instruction | None) -> TranslationError:
    message = f"WGSL nests statements at most {MAX_NESTING_DEPTH} deep, counting an `if` as two and an `else if` as one"
    return TranslationError(LIMIT, f"{message}; move the inner code into a function", inst)


def _make_unstructured_error(subject: str, inst: Instruction | None) -> TranslationError:
    return TranslationError(UNSTRUCTURED, f"{subject}; follow SPIR-V's rules for structured control flow", inst)


@query
def _find_barrier_functions(database: QueryDatabase) -> frozenset[Function]:
    return collect_callers(database, database.find_by_opcode(Op.ControlBarrier))


class _Structurizer:
    def __init__(self, database: QueryDatabase, function: Function) -> None:
        self.cfg = database.get_cfg(function)
        if not self.cfg.is_well_formed:
            raise make_malformed_error("This function has an incomplete block", function.header)
        self._instructions: dict[Block, list[Instruction]] = defaultdict(list)
        callees: dict[Instruction, Function] = {}
        barriers = []
        for inst in database.get_body(function):
            op, block, is_malformed = inst.op, inst.block, inst.template.is_malformed
            if block and inst is not block.terminator and op != Op.FunctionEnd and (op != Op.Phi or is_malformed):
                self._instructions[block].append(inst)
            if op == Op.FunctionCall and not is_malformed and (callee := database.find_function(inst.operands[0])):
                callees[inst] = callee
            elif op == Op.ControlBarrier:
                barriers.append(inst)
        barrier_functions = _find_barrier_functions(database)
        barriers += [call for call, callee in callees.items() if callee in barrier_functions]
        self._barrier_blocks = {inst.block for inst in barriers}

        returns_on_kill = may_return_on_kill(database, function)
        self._returning_ops = {Op.Return, Op.ReturnValue, *(KILL_OPS if returns_on_kill else ())}
        self._may_return_after_call = returns_on_kill and any(
            may_return_on_kill(database, callee) for callee in callees.values()
        )
        self._open_exits: dict[Block, Exit] = {}
        self._placed_blocks: set[Block] = set()
        self._depth = 0
        self._joins: dict[Block | None, list[Block]] = defaultdict(list)
        """The join blocks by immediate dominator, in reverse postorder."""
        for block in reversed(compute_postorder(self.cfg.blocks[0], attrgetter("successors"))):
            sources = block.predecessors
            if len(sources) > 1 and sum(source.is_reachable and not block.dominates(source) for source in sources) > 1:
                self._joins[block.dominator].append(block)

    def build_sequence(self, first: Block, follow: Block | None, is_in_loop: bool = False) -> list[Node]:
        """Return the nodes from `first` on, whose end falls into `follow`.

        `is_in_loop` says that `first` is the header of the loop being built.
        """
        self._depth += 1
        if self._depth > MAX_NESTING_DEPTH:
            raise make_nesting_error(first.label)
        nodes: list[Node] = []
        block = self._add_block(first, follow, nodes) if is_in_loop else first
        while block:
            is_loop = block.merge is not None and block.merge.op == Op.LoopMerge
            block = self._add_loop(block, nodes) if is_loop else self._add_block(block, follow, nodes)
        self._depth -= 1
        return nodes

    def _open_exit(self, target: Block | None) -> Exit | None:
        """Return None if `target` is unreachable, or if an enclosing construct places it."""
        if target is None or not target.is_reachable or target in self._open_exits:
            return None
        exit = self._open_exits[target] = Exit(target)
        return exit

    def _close_exit(self, exit: Exit | None, body: list[Node] | None = None) -> list[Node]:
        """Return `body`, in a node that can be left through `exit` if that is used."""
        if exit:
            del self._open_exits[exit.target]
        if not (exit and exit.is_used and body):
            return body or []
        if len(body) == 1 and isinstance(body[0], SwitchNode):
            return [body[0]._replace(exit=exit)]
        # A region that is left only to return becomes early returns instead.
        is_return = get_terminator(exit.target).op == Op.Return and len(self._instructions[exit.target]) <= 1
        return [RegionNode(exit, body)] if is_return and self._depth == 1 else self._build_region(exit, body)

    def _build_region(self, exit: Exit, body: list[Node]) -> list[Node]:
        return nest_early_exits(body, exit, _MAX_OPTIONAL_DEPTH - self._depth) or [RegionNode(exit, body)]

    # Each `_add_` method appends to `nodes`, and returns the block that comes next in the same sequence.

    def _add_loop(self, header: Block, nodes: list[Node]) -> Block | None:
        target = self.cfg.get_continue_target(header)
        exit, continue_exit = self._open_exit(self.cfg.get_merge_block(header)), self._open_exit(target)
        body = self.build_sequence(header, target if continue_exit else None, is_in_loop=True)
        loop = LoopNode(header, exit, continue_exit, body)
        self._close_exit(continue_exit)
        if continue_exit and continue_exit.target is not header:
            back_edge = self._open_exit(header)
            continuing = self._close_exit(back_edge, self.build_sequence(continue_exit.target, header))
            self._place_continue_construct(loop, continue_exit, continuing)
        self._close_exit(exit)
        nodes.append(loop)
        return exit.target if exit else None

    def _place_continue_construct(self, loop: LoopNode, exit: Exit, continuing: list[Node]) -> None:
        body = loop.body
        if exit.is_used and self._has_barrier([*body, *continuing]):
            # To WGSL, invocations that diverge at a `continue` never reconverge, but they do after a `switch`.
            first = next(index for index, node in enumerate(body) if has_jump_to(exit, node))
            body = [*body[:first], *self._build_region(exit, body[first:])]
        elif exit.is_used:
            # WGSL's `continuing` cannot be left early, so a construct that can is the end of the body instead.
            if not self._may_return_after_call and not self._can_escape(continuing, set()):
                loop.continuing = continuing
                return
            body = self._build_region(exit, body)
        loop.continue_exit, loop.body = None, [*body, *continuing]

    def _has_barrier(self, nodes: list[Node]) -> bool:
        return bool(self._barrier_blocks) and any(
            isinstance(node, BlockNode) and node.block in self._barrier_blocks for node in iter_descendants(nodes)
        )

    def _add_block(self, block: Block, follow: Block | None, nodes: list[Node]) -> Block | None:
        """Add `block` and any selection construct that it heads."""
        if block in self._placed_blocks:
            raise _make_unstructured_error("This block is reached in a way that no construct allows", block.label)
        self._placed_blocks.add(block)
        nodes.append(BlockNode(block, self._instructions[block]))
        is_selection = block.merge is not None and block.merge.op == Op.SelectionMerge
        if not is_selection and block not in self._joins:
            return self._add_terminator(block, follow, nodes)

        merge = self.cfg.get_merge_block(block) if is_selection else None
        cases = set(block.successors) if get_terminator(block).op == Op.Switch else set()
        joins = [join for join in self._joins.get(block, ()) if join is not merge and join not in cases]
        exits = [exit for exit in map(self._open_exit, [*joins, merge]) if exit]
        if not exits:
            return self._add_terminator(block, follow, nodes)
        inner: list[Node] = []
        if next_block := self._add_terminator(block, exits[0].target, inner):
            inner += self.build_sequence(next_block, exits[0].target)
        for exit, next_exit in pairwise(exits):
            inner = self._close_exit(exit, inner) + self.build_sequence(exit.target, next_exit.target)
        nodes += self._close_exit(exits[-1], inner)
        return exits[-1].target

    def _add_terminator(self, block: Block, follow: Block | None, nodes: list[Node]) -> Block | None:
        terminator, targets = get_terminator(block), block.successors
        if len(targets) == 1:
            return self._add_jump(block, targets[0], follow, nodes)
        if not targets:
            nodes.append(TerminatorNode(terminator))
        elif terminator.op == Op.Switch:
            nodes.append(self._build_switch(block, follow))
        else:
            return self._add_conditional_branch(block, follow, nodes)
        return None

    def _add_jump(self, source: Block, target: Block, follow: Block | None, nodes: list[Node]) -> Block | None:
        exit = None if target is follow else self._open_exits.get(target)
        if exit:
            exit.is_used = True
        nodes.append(JumpNode(source, target, exit))
        return None if exit or target is follow else target

    def _build_branch(self, source: Block, target: Block, follow: Block | None) -> list[Node]:
        nodes: list[Node] = []
        if self._add_jump(source, target, follow, nodes):
            nodes += self.build_sequence(target, follow)
        return nodes

    def _add_conditional_branch(self, block: Block, follow: Block | None, nodes: list[Node]) -> Block | None:
        """After a branch that leaves, the other needs no `else`."""
        first, second = block.successors
        # Hundreds of early exits in a row would nest too deeply.
        implicit_target = follow if self._depth < _MAX_OPTIONAL_DEPTH or block.merge else None
        for leaving, staying in ((first, second), (second, first)):
            if leaving in self._open_exits and leaving is not implicit_target:
                branch = self._build_branch(block, leaving, None)
                nodes.append(IfNode(block, branch, []) if leaving is first else IfNode(block, [], branch))
                return self._add_jump(block, staying, follow, nodes)
        then, otherwise = self._build_branch(block, first, follow), self._build_branch(block, second, follow)
        if self._is_leaving(then[-1]):
            nodes += [IfNode(block, then, []), *otherwise]
        elif self._is_leaving(otherwise[-1]):
            nodes += [IfNode(block, [], otherwise), *then]
        else:
            nodes.append(IfNode(block, then, otherwise))
        return None

    def _is_leaving(self, node: Node) -> bool:
        """Return whether `node` is a return or a jump through an exit."""
        if isinstance(node, JumpNode):
            return node.exit is not None
        return isinstance(node, TerminatorNode) and node.terminator.op in self._returning_ops

    def _can_escape(self, nodes: list[Node], own_exits: set[Exit]) -> bool:
        """Return whether any of `nodes` returns, or jumps through an exit that is not theirs or in `own_exits`."""
        for node in nodes:
            if self._is_leaving(node) and not (isinstance(node, JumpNode) and node.exit in own_exits):
                return True
            if any(self._can_escape(branch, own_exits | get_own_exits(node)) for branch in get_branches(node)):
                return True
        return False

    def _build_switch(self, block: Block, follow: Block | None) -> SwitchNode:
        _, default_label, *pairs = get_terminator(block).operands
        for literal, count in Counter(pairs[::2]).most_common(1):
            if count > 1:
                message = f"OpSwitch has the literal {literal} more than once, so its target is undefined; remove one"
                raise TranslationError(UNSTRUCTURED, message, block.terminator)
        default = self.cfg.get_block(default_label)
        literals: dict[Block | None, list[int]] = defaultdict(list)
        for literal, label in zip(pairs[::2], pairs[1::2], strict=True):
            literals[self.cfg.get_block(label)].append(literal)
        targets = sorted(block.successors, key=lambda target: (not literals[target], target.label.order_key))
        fallthroughs = _find_fallthroughs(block, {target for target in targets if target not in self._open_exits})
        fallthrough_targets = set(fallthroughs.values())

        chains: list[list[CaseNode]] = []
        for target in (target for target in targets if target not in fallthrough_targets):
            chains.append([])
            case: Block | None = target
            while case:
                next_case = fallthroughs.get(case)
                exit = self._open_exit(next_case)
                body = self._close_exit(exit, self._build_branch(block, case, next_case or follow))
                chains[-1].append(CaseNode(case, literals[case], case is default, body))
                case = next_case
        if sum(map(len, chains)) != len(targets):
            raise _make_unstructured_error("These cases fall through to each other in a cycle", block.terminator)
        return SwitchNode(block, chains)


def _find_fallthroughs(header: Block, cases: set[Block]) -> dict[Block, Block]:
    """Return the case that each of `cases` falls through to, if any."""
    fallthroughs: dict[Block, Block] = {}
    for target in sorted(cases, key=attrgetter("label.order_key")):
        for source in target.predecessors:
            case: Block | None = source
            while case and case is not header and case not in cases:
                case = case.dominator
            if case and case in cases and case is not target and fallthroughs.setdefault(case, target) is not target:
                raise _make_unstructured_error("This case falls through to two others", case.label)
    return fallthroughs
