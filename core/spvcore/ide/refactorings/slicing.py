"""Keeps only what one value, store or other side effect depends on."""

from ...grammar import Op
from ...model import ControlFlowGraph, Instruction, Module
from ...model.sections import CFG_OPS
from ...support.steps import Steps, filter_in_steps
from ..document import Cursor, Document, OperationRejected, Stream
from .shared.control_flow import ControlFlowEditor, get_complete_cfg, get_terminator
from .shared.dependencies import BackwardSlice
from .shared.effects import DEBUG_OPS, is_annotation, is_debug_info
from .shared.refactoring import Refactoring, RefactoringOffer
from .shared.rewrite import Rewrite


class _ShrinkCache(dict[Instruction, bool]):
    """Whether slicing changes the module, for each criterion that was tried since the last edit."""

    def __init__(self, module: Module) -> None:
        super().__init__()
        module.listeners.append(lambda _: self.clear())


def _find_criterion(module: Module, cursor: Cursor) -> Instruction | None:
    inst = cursor.instruction
    if inst.block is None or inst.op in CFG_OPS or inst.op in DEBUG_OPS or is_debug_info(inst):
        return None
    return inst if get_complete_cfg(module, inst.function) and inst.block.is_reachable else None


def _iter_offers(document: Document, cursor: Cursor) -> Stream[RefactoringOffer]:
    criterion = _find_criterion(document.module, cursor)
    if criterion and (yield from _can_shrink(document, criterion)):
        has_value = criterion.result and not criterion.type.is_void
        yield RefactoringOffer(f"Keep only what {criterion.result if has_value else f'this {criterion.op}'} depends on")


def _can_shrink(document: Document, criterion: Instruction) -> Steps[bool]:
    module, cache = document.module, document.get_cache(_ShrinkCache)
    # No slice keeps a debug instruction. These two tests spare most modules a slice on each cursor move.
    if module.count_by_opcode(*DEBUG_OPS) or BackwardSlice(module, criterion).is_known_to_omit_code():
        return True
    if criterion not in cache:
        rewrite = yield from _slice_module(module, criterion)
        cache[criterion] = rewrite is not None and rewrite.has_changes
    return cache[criterion]


def _build_rewrite(document: Document, cursor: Cursor, _: str) -> Steps[Rewrite | None]:
    if (criterion := _find_criterion(document.module, cursor)) is None:
        return None
    if (rewrite := (yield from _slice_module(document.module, criterion))) is None:
        raise OperationRejected("Dependencies are unknown while a function lacks a terminator, label or OpFunctionEnd")
    return rewrite


def _slice_module(module: Module, criterion: Instruction) -> Steps[Rewrite | None]:
    """Return None unless every function has a well-formed CFG."""
    for function in filter(None, {inst.function for inst in module.instructions}):
        # This also computes the edges and reachability of every block.
        if not ((cfg := module.get_cfg(function)).is_well_formed and cfg.end):
            return None
        yield
    rewrite, dependencies = Rewrite(module), BackwardSlice(module, criterion)
    yield from dependencies.compute_slice()

    def is_dead(inst: Instruction) -> bool:
        is_skeleton = inst.function in dependencies.live_functions and inst.op in CFG_OPS
        return not (inst in dependencies.live or is_skeleton or is_annotation(inst))

    rewrite.deleted.update((yield from filter_in_steps(is_dead, module.instructions)))
    for function in dependencies.live_functions:
        if live_cfg := get_complete_cfg(module, function):
            _bypass_dead_constructs(rewrite, live_cfg, dependencies.live, function is dependencies.entry_function)
            yield
    return rewrite


def _bypass_dead_constructs(rewrite: Rewrite, cfg: ControlFlowGraph, live: set[Instruction], can_return: bool) -> None:
    editor = ControlFlowEditor(rewrite, cfg)
    for header, (merge, *_) in cfg.constructs.merge_targets.items():
        if header.terminator not in live:
            editor.set_branch(header, merge)
            editor.delete_merge(header)
    for block in editor.find_reachable_blocks() if can_return else ():
        if not block.is_reachable:
            # Every path through the bypassed construct left the function.
            rewrite.set_statement(get_terminator(block), Op.Return)
            editor.successors[block] = []
    editor.prune_blocks(should_coalesce=True)


KEEP_DEPENDENCIES = Refactoring("keepDependencies", _iter_offers, _build_rewrite)
