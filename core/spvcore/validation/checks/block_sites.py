"""Diagnostic locations for the blocks and edges of a control-flow graph."""

from ...model import Block, Instruction, TokenSpan
from ..views import DiagnosticSite, RuleContext


def get_label_site(
    inst: Instruction | None, target: Block, context: RuleContext, *, last: bool = False
) -> DiagnosticSite:
    """Return the first operand of `inst` that is the label of `target`, or the last such operand if `last`."""
    assert inst
    labels = [operand for operand in context.get_view(inst).ids if operand.symbol is target.label.result]
    return labels[-1] if last else labels[0]


def make_block_note(block: Block, role: str = "block") -> tuple[DiagnosticSite, str]:
    return TokenSpan.from_result(block.label), f"{role} {block} begins here"
