"""Structured control flow (SPIR-V 2.11): how constructs nest, and how branches may enter and exit them.

A *latch* is a block with a back edge. A block's *rank* is its index in a reverse postorder of the structural graph,
which also has an edge from each header to its merge block and continue target.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, groupby, zip_longest
from typing import NamedTuple

from ...grammar import Op
from ...model import Block, ControlFlowGraph, TokenSpan
from ...model.constructs import Construct
from ...support.diagnostics import Code
from ...support.graphs import compute_postorder
from ...support.messages import format_list
from ..specification import report_violation
from ..views import DiagnosticSite, RuleContext
from .block_sites import get_label_site, make_block_note
from .limits import check_limit

BACK_EDGE = Code(
    "back-edge",
    "A back edge does not target a loop header, or a loop does not have exactly one back edge from its continue "
    "construct. Structured control flow permits cycles only in loops declared by OpLoopMerge.",
)
CONSTRUCT_ENTRY = Code(
    "construct-entry",
    "A block of a construct, or its merge block, is not structurally dominated by the construct's header. A "
    "construct must have a single entry for constructs to nest.",
)
CONSTRUCT_EXIT = Code(
    "construct-exit",
    "A branch exits a construct other than to its merge block, or by a break or continue of the innermost loop or "
    "switch. Structured control flow has no general goto.",
)
MISSING_MERGE = Code(
    "missing-merge",
    "A conditional branch or switch in a shader is not preceded by OpSelectionMerge. The merge block declares where "
    "the divergent paths reconverge.",
)
CASE_FALLTHROUGH = Code(
    "case-fallthrough",
    "A case construct falls through to a case that does not directly follow it in OpSwitch, or to several cases, or "
    "shares its target with another. Fallthrough must be expressible as consecutive cases.",
)


class _Fallthrough(NamedTuple):
    """A branch from `source`, in the case construct that begins at `case`, to the case `target`."""

    case: Block
    source: Block
    target: Block


class StructuredCfgChecker:
    def __init__(self, cfg: ControlFlowGraph, context: RuleContext) -> None:
        self._cfg = cfg
        self._context = context
        self._constructs = cfg.constructs
        self._ranks = {block: rank for rank, block in enumerate(self._constructs.dominators)}
        self._latches: defaultdict[Block, list[Block]] = defaultdict(list)
        """The sources of the back edges to each block."""
        self._fallthroughs: defaultdict[Construct, list[_Fallthrough]] = defaultdict(list)
        """By switch construct."""
        self._first_unmerged: Block | None = None
        """The first block that lacks a merge instruction. Errors in edges then share the cause of that error."""
        self._is_valid = True

    def run_checks(self) -> bool:
        """Return whether the graph is structured. A phase that fails is the last, as its errors would cascade."""
        phases = (
            [self._check_back_edge_targets],
            [self._check_header_dominance],
            [self._check_merge_instructions, self._check_edges],
            [self._check_fallthroughs],
        )
        for phase in phases:
            for check in phase:
                check()
            if not self._is_valid:
                return False
        return True

    def _report(
        self, site: DiagnosticSite, code: Code, message: str, related: Iterable[tuple[DiagnosticSite, str]]
    ) -> None:
        self._is_valid = False
        cause = None
        if self._first_unmerged and (code is not MISSING_MERGE or site is self._first_unmerged.terminator):
            cause = MISSING_MERGE, self._first_unmerged
        self._context.report(site, code, message, related=related, cause=cause)

    def _report_edge(self, source: Block, target: Block, code: Code, message: str, *others: Block) -> None:
        related = map(make_block_note, dict.fromkeys((source, target, *others)))
        self._report(get_label_site(source.terminator, target, self._context), code, message, related)

    def _is_loop_header(self, block: Block) -> bool:
        return len(self._constructs.merge_targets.get(block, ())) > 1

    def _rank_unreachable_blocks(self) -> dict[Block, int]:
        """Return ranks for the structurally unreachable blocks, searching first from those without predecessors."""
        if len(self._ranks) == len(self._cfg.blocks):
            return {}
        unreachable = [block for block in self._cfg.blocks if block not in self._ranks]
        successors = {
            block: [successor for successor in self._constructs.successors[block] if successor not in self._ranks]
            for block in unreachable
        }
        targeted = set(chain.from_iterable(successors.values()))
        # The entry block serves as a virtual root, and is dropped from the result.
        root = self._cfg.blocks[0]
        successors[root] = sorted(unreachable, key=lambda block: block in targeted)
        postorder = compute_postorder(root, successors.__getitem__)[:-1]
        return {block: rank for rank, block in enumerate(reversed(postorder))}

    def _check_back_edge_targets(self) -> None:
        """Collect the latches. Each back edge must target a loop header, and each loop must have exactly one."""
        for ranks in (self._ranks, self._rank_unreachable_blocks()):
            for source, source_rank in ranks.items():
                for target in source.successors:
                    if target not in ranks or ranks[target] > source_rank:
                        continue
                    self._latches[target].append(source)
                    if not self._is_loop_header(target):
                        message = f"A back edge must target a loop header, but {target} has no OpLoopMerge"
                        self._report_edge(source, target, BACK_EDGE, message)
        if not self._is_valid:
            return
        for header, targets in self._constructs.merge_targets.items():
            if len(targets) > 1 and header in self._ranks and len(latches := self._latches[header]) != 1:
                message = f"The loop header {header} must have exactly one back edge, but it has {len(latches)}"
                related = [
                    (get_label_site(latch.terminator, header, self._context), "a back edge") for latch in latches
                ]
                related.append(make_block_note(targets[1], "its continue target"))
                self._report(TokenSpan.from_result(header.label), BACK_EDGE, message, related)

    def _check_header_dominance(self) -> None:
        """A header must structurally dominate its merge block, continue target and cases.

        The structural graph has an edge to each of them, so dominance is equivalent to immediate dominance.
        """
        dominators = self._constructs.dominators
        max_depth = self._context.options.max_control_flow_nesting_depth
        for header, targets in self._constructs.merge_targets.items():
            construct = self._constructs.innermost.get(header)
            if construct is None:
                if len(targets) > 1 and targets[1] in dominators:
                    self._report_unreachable_loop(header, targets[1])
                continue
            dominated_blocks = targets + header.successors if construct.kind == "switch" else targets
            for block in dominated_blocks:
                # A header may be its own continue target, but not its own merge block.
                is_valid = block is not construct.merge if block is header else dominators[block] is header
                if not is_valid:
                    self._report_undominated_block(construct, block)
                    break
            if construct.depth == max_depth + 1 and header.merge:
                related = [make_block_note(block) for block in header.successors]
                description = "nested selections and loops"
                check_limit(
                    header.merge, self._context, construct.depth, description, "control-flow-nesting-depth", related
                )

    def _report_unreachable_loop(self, header: Block, target: Block) -> None:
        message = f"The continue target {target} is reachable, but its loop header {header} is unreachable"
        related = [make_block_note(block) for block in (header, target, *self._latches[header])]
        self._report(get_label_site(header.merge, target, self._context), CONSTRUCT_ENTRY, message, related)

    def _report_undominated_block(self, construct: Construct, block: Block) -> None:
        header = construct.header
        role = {construct.continue_target: "continue target", construct.merge: "merge block"}.get(block, "case")
        message = f"The {role} {block} is not structurally dominated by its header {header}"
        related = [make_block_note(header, "the header"), make_block_note(block)]
        sources = [source for source in block.predecessors if source in self._ranks]
        for source in sources:
            if not self._is_within(source, construct):
                related += (
                    (get_label_site(source.terminator, block, self._context), "this branch is outside the construct"),
                    make_block_note(source),
                )
                break
        declaring_inst = header.terminator if role == "case" else header.merge
        self._report(get_label_site(declaring_inst, block, self._context), CONSTRUCT_ENTRY, message, related)

    def _is_within(self, block: Block, construct: Construct) -> bool:
        ancestor = self._constructs.innermost[block]
        while ancestor and ancestor is not construct and ancestor.depth >= construct.depth:
            ancestor = ancestor.parent
        return ancestor is construct

    def _check_merge_instructions(self) -> None:
        """A conditional branch needs OpSelectionMerge, unless an earlier header or branch declares a target."""
        merge_targets = self._constructs.merge_targets
        declared_targets: set[Block] = set()
        for block in self._ranks:
            targets = merge_targets.get(block, ())
            terminator = block.terminator
            declared_targets.update(targets)
            if terminator is None or terminator.op == Op.Branch or not block.successors:
                continue
            is_divergent = len(block.successors) > 1 and declared_targets.isdisjoint(block.successors)
            if len(targets) != 1 and (is_divergent or terminator.op == Op.Switch):
                if targets:
                    message = f"A loop header cannot also be a selection header: move {terminator.op} to a new block"
                else:
                    message = f"{terminator.op} must be preceded by an OpSelectionMerge that declares its merge block"
                self._first_unmerged = self._first_unmerged or block
                self._report(terminator, MISSING_MERGE, message, [make_block_note(block)])
            declared_targets.update(block.successors)

    def _check_edges(self) -> None:
        enclosing = self._constructs.enclosing
        ranks = self._ranks
        for source, construct in self._constructs.innermost.items():
            if construct and construct.continuing:
                self._check_continue_construct(source, construct.continuing)
            for target in source.successors:
                if ranks[target] <= ranks[source]:
                    self._check_back_edge(source, target, construct)
                elif enclosing[target] is not construct and not (construct and target in construct.exits):
                    self._check_edge_between_constructs(source, target, construct)

    def _check_back_edge(self, latch: Block, header: Block, construct: Construct | None) -> None:
        """`latch` must end the continue construct of `header`, and branch only to `header` and its merge block."""
        merge, continue_target = self._constructs.merge_targets[header]
        if continue_target is header:
            # spirv-val also accepts a back edge from the merge block, or from a block after it.
            loop = self._constructs.innermost[header]
            is_valid_latch = latch is header or not (loop and self._is_within(latch, loop))
        else:
            is_valid_latch = construct is not None and construct.kind == "continue" and construct.header is header
        if not is_valid_latch:
            message = f"The back edge to {header} must come from the continue construct at {continue_target}"
            if continue_target is header:
                message = f"{header} is its own continue target, so the back edge must come from {header} itself"
            self._report_edge(latch, header, BACK_EDGE, message, continue_target)
        elif other := next((block for block in latch.successors if block not in (header, merge)), None):
            message = f"The back-edge block {latch} may branch only to the header {header} and the merge block {merge}"
            self._report_edge(latch, other, CONSTRUCT_EXIT, message)
        elif continue_target is header and latch is not header:
            message = f"{header} is its own continue target, so its back edge must come from {header}, not {latch}"
            site = get_label_site(latch.terminator, header, self._context)
            report_violation(self._context, site, message, "SPIR-V 2.11.3", related=[make_block_note(header)])

    def _check_continue_construct(self, block: Block, continuing: Construct) -> None:
        """The latch must structurally post-dominate `block`, which is in the continue construct `continuing`."""
        latch = self._latches[continuing.header][0]
        is_break = continuing.merge in block.successors and block is not latch
        if block.terminator and (is_break or not block.successors):
            site = get_label_site(block.terminator, continuing.merge, self._context) if is_break else block.terminator
            message = f"Every path through {continuing} must reach the back-edge block {latch}"
            self._report(site, CONSTRUCT_EXIT, message, [make_block_note(block), make_block_note(latch)])

    def _check_edge_between_constructs(self, source: Block, target: Block, construct: Construct | None) -> None:
        """A forward edge that is not a structured exit of `construct` is valid only as a case fallthrough."""
        entered = self._constructs.enclosing[target]
        if construct and construct.kind == "case" and entered is construct.parent and entered:
            if entered.header in target.predecessors:
                if source.is_reachable or source is construct.entry:
                    self._fallthroughs[entered].append(_Fallthrough(construct.entry, source, target))
                return
        elif entered and not self._is_within(source, entered):
            message = f"{target} is inside {entered}, which can be entered only through {entered.entry}"
            self._report_edge(source, target, CONSTRUCT_ENTRY, message, entered.entry)
            return
        if construct and source not in self._latches[construct.header]:
            exits = [construct.header, construct.merge] if construct.kind == "continue" else construct.exits
            allowed_targets = [str(block) for block in dict.fromkeys(exits)]
            if construct.kind == "case":
                allowed_targets.append("the next case")
            message = f"A branch out of {construct} must target {format_list(allowed_targets)}, not {target}"
            self._report_edge(source, target, CONSTRUCT_EXIT, message, construct.entry)

    def _check_fallthroughs(self) -> None:
        """Each case may be the source of at most one fallthrough, and the target of at most one."""
        for switch, edges in self._fallthroughs.items():
            target_by_case: dict[Block, Block] = {}
            case_by_target: dict[Block, Block] = {}
            for case, source, target in edges:
                if (other := target_by_case.setdefault(case, target)) is not target:
                    message = f"Case {case} may fall through to only one case, but it branches to {other} and {target}"
                elif (other := case_by_target.setdefault(target, case)) is not case:
                    message = f"Only one case may fall through to {target}, but {other} and {case} both do"
                else:
                    continue
                self._report_edge(source, target, CASE_FALLTHROUGH, message, case, other)
                break
            else:
                self._check_case_order(switch.header, target_by_case)

    def _check_case_order(self, header: Block, target_by_case: dict[Block, Block]) -> None:
        """A case must immediately precede its fallthrough target in OpSwitch, ignoring a separate Default."""
        assert header.terminator
        labels = self._context.get_view(header.terminator).ids[1:]
        default, *cases = filter(None, (self._cfg.get_block(label.symbol) for label in labels))
        is_default_also_case = default in cases
        distinct_cases = [case for case, _ in groupby(cases)]
        for case, next_case in zip_longest(distinct_cases, distinct_cases[1:]):
            target = target_by_case.get(case)
            if target is default and not is_default_also_case:
                target = target_by_case.get(default)
            if target and target is not next_case:
                message = f"Case {case} falls through to {target}, so OpSwitch must list {target} immediately after it"
                site = get_label_site(header.terminator, case, self._context, last=True)
                self._report(site, CASE_FALLTHROUGH, message, [make_block_note(case), make_block_note(target)])
                return
