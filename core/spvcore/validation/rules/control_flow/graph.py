"""Rules on a function's control-flow graph. `checks.structured_cfg` has those for structured control flow."""

from ....grammar import Op
from ....model import Block, ControlFlowGraph, TokenSpan
from ....support.diagnostics import Code
from ...checks.block_sites import get_label_site, make_block_note
from ...checks.foreign_labels import iter_foreign_labels
from ...checks.structured_cfg import StructuredCfgChecker
from ...registry import rule
from ...views import InstructionView, RuleContext

BRANCH_TO_ENTRY = Code(
    "branch-to-entry",
    "A branch targets the first block of its function. The entry block must have no predecessors, so a loop needs a "
    "separate header block.",
)
BLOCK_BEFORE_DOMINATOR = Code(
    "block-before-dominator",
    "A block appears before a block that dominates it. Blocks are ordered by dominance, so that definitions precede "
    "their uses in the text.",
)
FOREIGN_LABEL = Code(
    "foreign-label",
    "A branch or merge instruction names a block of another function. Control can pass between functions only "
    "through calls and returns.",
)
SAME_TARGETS = Code(
    "same-targets",
    "The True Label and False Label of OpBranchConditional are the same block, which SPIR-V 1.6 and "
    "MaximallyReconvergesKHR forbid. Use OpBranch instead.",
)
MERGE_BLOCK = Code(
    "merge-block",
    "A merge block is also its own loop header, its loop's continue target, or the merge block of another header. "
    "Each construct needs its own merge block for constructs to nest.",
)
RECONVERGENCE = Code(
    "reconvergence",
    "With MaximallyReconvergesKHR, paths join at a block that no header declares, or an instruction may repack "
    "invocations. Either would leave it undefined which invocations execute together.",
)

_REPACKING_OPS = (
    *(Op.TraceRayKHR, Op.TraceRayMotionNV, Op.ExecuteCallableKHR, Op.ReportIntersectionKHR),
    *(Op.ReorderThreadWithHintNV, Op.ReorderThreadWithHitObjectNV),
    *(Op.ReorderThreadWithHintEXT, Op.ReorderThreadWithHitObjectEXT),
    *(Op.HitObjectTraceRayEXT, Op.HitObjectTraceRayMotionEXT, Op.HitObjectReorderExecuteShaderEXT),
    *(Op.HitObjectTraceReorderExecuteEXT, Op.HitObjectTraceMotionReorderExecuteEXT),
)


@rule(_REPACKING_OPS)
def check_invocation_repacking(inst: InstructionView, context: RuleContext) -> None:
    """An entry point with MaximallyReconvergesKHR must not reach an invocation repack instruction."""
    if not context.has_extension("SPV_KHR_maximal_reconvergence"):
        return
    for entry in inst.entry_points:
        if mode := entry.modes.get("MaximallyReconvergesKHR"):
            message = f"{inst.op} may repack invocations, but {entry} reaches it and has MaximallyReconvergesKHR"
            vuid = "StandaloneSpirv-MaximallyReconvergesKHR-09565"
            inst.fail(RECONVERGENCE, message, related=[(mode, "the execution mode is declared here")], vuid=vuid)


@rule(Op.Function)
def check_control_flow_graph(function: InstructionView, context: RuleContext) -> None:
    """Check the edges, merge blocks and block order of `function`, and in a shader its structured control flow."""
    cfg = function.partial_cfg
    if not cfg.is_well_formed:
        _check_labels_are_local(function, cfg, context)
        return
    if not cfg.blocks or (len(cfg.blocks) == 1 and not cfg.blocks[0].successors):
        return
    is_maximally_reconvergent = context.has_extension("SPV_KHR_maximal_reconvergence") and any(
        "MaximallyReconvergesKHR" in entry.modes for entry in function.entry_points
    )
    if is_maximally_reconvergent or context.version >= (1, 6):
        _check_distinct_targets(cfg, is_maximally_reconvergent, context)
    # Each of the following checks assumes that the earlier ones passed.
    if not _check_entry_block(function, cfg, context) or not _check_merge_blocks(function, cfg, context):
        return
    _check_block_order(cfg, context)
    if context.has_capability("Shader") and not StructuredCfgChecker(cfg, context).run_checks():
        return
    if is_maximally_reconvergent:
        _check_join_blocks(cfg, context)


def _check_labels_are_local(function: InstructionView, cfg: ControlFlowGraph, context: RuleContext) -> None:
    for label in iter_foreign_labels(cfg, context):
        with context.isolate_failure():
            if label.op == Op.Label:
                owner = label.definition.function
                requirement = f"be a block of {function.result}"
                actual = f"{label} is in {owner.result}"
                related = [(function, "this function begins here")]
                label.require_condition(
                    owner.raw is function.raw, requirement, FOREIGN_LABEL, actual=actual, related=related
                )


def _check_distinct_targets(cfg: ControlFlowGraph, is_maximally_reconvergent: bool, context: RuleContext) -> None:
    for block in cfg.blocks:
        if len(block.successors) == 1 and block.terminator and block.terminator.op == Op.BranchConditional:
            target = block.successors[0]
            condition = "with MaximallyReconvergesKHR" if is_maximally_reconvergent else "in SPIR-V 1.6 and later"
            message = f"The two targets of OpBranchConditional must differ {condition}, but both are {target}"
            context.report(get_label_site(block.terminator, target, context, last=True), SAME_TARGETS, message)


def _check_entry_block(function: InstructionView, cfg: ControlFlowGraph, context: RuleContext) -> bool:
    """Report each branch to the entry block. Return whether there is none."""
    entry = cfg.blocks[0]
    for source in entry.predecessors:
        message = f"A branch cannot target {entry}, the entry block of {function.result}"
        related = [make_block_note(entry), (function, "in this function")]
        context.report(get_label_site(source.terminator, entry, context), BRANCH_TO_ENTRY, message, related=related)
    return not entry.predecessors


def _check_merge_blocks(function: InstructionView, cfg: ControlFlowGraph, context: RuleContext) -> bool:
    """Report each header that does not have its own merge block. Return whether there is none."""
    header_by_merge: dict[Block, Block] = {}
    is_valid = True
    for header, (merge, *continue_targets) in cfg.constructs.merge_targets.items():
        first_header = header_by_merge.setdefault(merge, header)
        if first_header is not header:
            role = f"already the merge block of {first_header}"
            first_site = get_label_site(first_header.merge, merge, context)
            related = [(first_site, "first declared here"), (function, "in this function")]
        elif continue_targets and merge is header:
            role = "the header itself"
            related = [make_block_note(merge)]
        elif merge in continue_targets:
            role = "also its continue target"
            related = [make_block_note(merge)]
        else:
            continue
        is_valid = False
        message = f"The header {header} requires its own merge block, but {merge} is {role}"
        context.report(get_label_site(header.merge, merge, context), MERGE_BLOCK, message, related=related)
    return is_valid


def _check_block_order(cfg: ControlFlowGraph, context: RuleContext) -> None:
    for block in cfg.blocks:
        dominator = block.dominator
        if dominator and block.label < dominator.label:
            message = f"Block {block} must come after {dominator}, which dominates it"
            cause = BLOCK_BEFORE_DOMINATOR, dominator
            site = TokenSpan.from_result(block.label)
            context.report(site, BLOCK_BEFORE_DOMINATOR, message, related=[make_block_note(dominator)], cause=cause)


def _check_join_blocks(cfg: ControlFlowGraph, context: RuleContext) -> None:
    allowed_joins: set[Block] = set()
    for header, targets in cfg.constructs.merge_targets.items():
        allowed_joins.update(targets)
        if len(targets) > 1:
            allowed_joins.add(header)  # A loop header is also the target of its back edge.
        if header.terminator and header.terminator.op == Op.Switch:
            allowed_joins.update(header.successors)
    for block in cfg.blocks:
        if len(block.predecessors) > 1 and block not in allowed_joins:
            message = (
                f"With MaximallyReconvergesKHR, only a loop header, merge block, continue target or switch target "
                f"may have several predecessors, but {block} has {len(block.predecessors)}"
            )
            related = [
                (get_label_site(source.terminator, block, context), "reached from here")
                for source in block.predecessors
            ]
            context.report(TokenSpan.from_result(block.label), RECONVERGENCE, message, related=related)
