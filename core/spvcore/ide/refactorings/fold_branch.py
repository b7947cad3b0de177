"""Folds an OpBranchConditional or OpSwitch to one target, and deletes the blocks that become unreachable."""

from collections.abc import Iterator
from itertools import islice

from ...grammar import Op
from ...model import SPEC_CONSTANT_OPS, Block, ControlFlowGraph, Module
from ..document import Cursor, Document
from .shared.control_flow import ControlFlowEditor, get_complete_cfg, get_label, get_terminator, is_loop_header
from .shared.refactoring import Refactoring, RefactoringOffer
from .shared.rewrite import Rewrite

MAX_OFFER_COUNT = 4


def _find_targets(module: Module, cursor: Cursor) -> list[Block]:
    """Return the blocks to which the branch at `cursor`, or below the merge instruction there, can be folded."""
    inst, block = cursor.instruction, cursor.instruction.block
    if block is None or inst.op not in (Op.BranchConditional, Op.Switch, Op.SelectionMerge, Op.LoopMerge):
        return []
    if not get_complete_cfg(module, inst.function) or not block.is_reachable:
        return []
    if len(block.successors) == 1 and get_terminator(block).op != Op.BranchConditional:
        return []
    # A structured loop must keep its back edge.
    return [
        target for target in block.successors if is_loop_header(target) and target.dominates(block)
    ] or block.successors


def _find_constant_target(block: Block) -> object:
    """Return the label that the terminator of `block` always selects, or None."""
    terminator = get_terminator(block)
    selector, default, *cases = terminator.operands
    value = 0 if selector.info.op == Op.ConstantNull else selector.info.value
    if value is None or selector.info.op in SPEC_CONSTANT_OPS:
        return None
    if terminator.op == Op.BranchConditional:
        return default if value else cases[0]
    return dict(zip(cases[::2], cases[1::2], strict=False)).get(value, default)


def _iter_offers(document: Document, cursor: Cursor) -> Iterator[RefactoringOffer]:
    if not (targets := _find_targets(document.module, cursor)):
        return
    assert cursor.instruction.block
    labels = [get_label(target) for target in targets]
    constant, selected = _find_constant_target(cursor.instruction.block), cursor.symbol
    if selected in labels or constant:
        labels = [label for label in labels if label is (selected if selected in labels else constant)]
    for label in islice(labels, MAX_OFFER_COUNT):
        yield RefactoringOffer(f"Fold the {'constant ' if label is constant else ''}branch to {label}", label.name)


def _build_rewrite(document: Document, cursor: Cursor, label: str) -> Rewrite | None:
    module, block, function = document.module, cursor.instruction.block, cursor.instruction.function
    target = next((target for target in _find_targets(module, cursor) if get_label(target).name == label), None)
    if not (target and block and function):
        return None
    rewrite, cfg = Rewrite(module), module.get_cfg(function)
    editor = ControlFlowEditor(rewrite, cfg)
    editor.set_branch(block, target)
    if block.merge and not is_loop_header(block):
        _dissolve_selection(rewrite, editor, cfg, block)
    editor.prune_blocks()
    return rewrite


def _dissolve_selection(rewrite: Rewrite, editor: ControlFlowEditor, cfg: ControlFlowGraph, header: Block) -> None:
    """OpSelectionMerge cannot precede OpBranch, but a conditional or nested exit to its merge block still needs it."""
    terminator, [merge] = get_terminator(header), editor.merge_targets[header]
    reachable = editor.find_reachable_blocks()
    exits = [block for block in merge.predecessors if block in reachable and block is not header]
    conditional_exits = [block for block in exits if len(block.successors) > 1 and not merge.dominates(block)]
    if terminator.op == Op.Switch:
        constructs = (cfg.constructs.innermost[block] for block in exits if not merge.dominates(block))
        if conditional_exits or any(construct and construct.header is not header for construct in constructs):
            [target] = editor.successors[header]
            rewrite.set_statement(terminator, Op.Switch, terminator.ids[0].name, get_label(target).name)
            return
    editor.delete_merge(header)
    first_exit = min(conditional_exits, key=lambda block: block.dom_tree_start, default=None)
    if first_exit and not first_exit.merge:
        rewrite.insert_before(get_terminator(first_exit), str(header.merge))
        editor.merge_targets[first_exit] = [merge]


FOLD_BRANCH = Refactoring("foldBranch", _iter_offers, _build_rewrite)
