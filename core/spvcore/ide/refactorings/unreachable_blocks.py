"""Deletes the blocks that no path from their function's entry block reaches."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from ...grammar import Op
from ...model import ControlFlowGraph, Module
from ..actions.source_actions import SourceAction
from ..common.edits import TextEdit
from ..document import Document, Stream
from .shared.control_flow import BlockPartition, ControlFlowEditor, get_complete_cfg, is_stub
from .shared.refactoring import find_def_use_blocker
from .shared.rewrite import Rewrite

_partitions = WeakKeyDictionary[ControlFlowGraph, BlockPartition]()
"""A CFG is replaced whenever its edges change, so an entry never goes stale."""


def _iter_prunable_cfgs(module: Module) -> Iterator[ControlFlowGraph]:
    for header in module.find_by_opcode(Op.Function):
        if cfg := get_complete_cfg(module, header.function):
            if (partition := _partitions.get(cfg)) is None:
                partition = _partitions[cfg] = ControlFlowEditor(Rewrite(module), cfg).partition_blocks()
            if partition.deleted or not all(is_stub(module, *entry) for entry in partition.stubs.items()):
                yield cfg


def _has_unreachable_code(document: Document) -> bool:
    return any(_iter_prunable_cfgs(document.module))


def _compute_edits(module: Module) -> Stream[TextEdit]:
    rewrite = Rewrite(module)
    for cfg in _iter_prunable_cfgs(module):
        ControlFlowEditor(rewrite, cfg).prune_blocks()
        yield None
    yield from rewrite.iter_edits()


DELETE_UNREACHABLE_BLOCKS = SourceAction(
    "deleteUnreachableBlocks", "Delete unreachable blocks", _has_unreachable_code, find_def_use_blocker, _compute_edits
)
