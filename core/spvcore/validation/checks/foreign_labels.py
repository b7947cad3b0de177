"""The label operands of branch and merge instructions. A *foreign* label is not a block of the same function."""

from collections.abc import Iterator

from ...grammar import Op
from ...model import ControlFlowGraph
from ...model.sections import (
    BRANCH_OPS,
    MERGE_OPS,
)
from ..views import InstructionView, OperandView, RuleContext


def get_label_operands(inst: InstructionView) -> list[OperandView]:
    """Return the operands of a branch or merge instruction that must be labels."""
    return inst.ids[_get_first_label_index(inst.op) :]


def iter_foreign_labels(cfg: ControlFlowGraph, context: RuleContext) -> Iterator[OperandView]:
    """Yield every label operand of each branch or merge instruction that has a target outside `cfg`."""
    for block in cfg.blocks:
        for inst in (block.merge, block.terminator):
            if inst and (inst.op in BRANCH_OPS or inst.op in MERGE_OPS) and not inst.template.is_malformed:
                labels = inst.ids[_get_first_label_index(inst.op) :]
                if not all(map(cfg.get_block, labels)):
                    yield from get_label_operands(context.get_view(inst))


def _get_first_label_index(op: str) -> int:
    """A Condition or Selector precedes the labels."""
    return 1 if op in (Op.BranchConditional, Op.Switch) else 0
