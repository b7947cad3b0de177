"""OpPhi: its types, and one (Variable, Parent) pair for each predecessor of its block."""

from ....grammar import Op
from ....model import Block, ControlFlowGraph
from ....model.sections import LayoutState
from ....support.diagnostics import Code
from ....support.messages import format_list
from ...checks.block_sites import get_label_site, make_block_note
from ...checks.requirements import require_capability
from ...codes import OPERAND_KIND
from ...registry import rule
from ...ssa import NOT_DOMINATED
from ...views import InstructionView, OperandView, RuleContext

PHI_PARENTS = Code(
    "phi-parents",
    "The Parent operands of an OpPhi are not exactly the predecessors of its block. OpPhi selects its value by the "
    "edge that was taken, so each predecessor needs exactly one.",
)

_HANDLE_TYPE_OPS = (Op.TypeImage, Op.TypeSampler, Op.TypeSampledImage)


@rule(Op.Phi)
def check_phi_types(inst: InstructionView, context: RuleContext) -> None:
    """Result Type must be valid for an OpPhi, each Variable must have that type, and each Parent must be a label."""
    type = inst.type
    result_type = inst.result_type
    result_type.require_condition(not type.is_void, "not be void")
    if type.is_pointer and context.addressing_model == "Logical":
        require_capability(result_type, context, "An OpPhi of logical pointers", "VariablePointersStorageBuffer")
    if (
        type.op in _HANDLE_TYPE_OPS
        and not context.options.before_hlsl_legalization
        and not context.has_capability("BindlessTextureNV")
    ):
        result_type.require_condition(not context.has_capability("Shader"), "not be an image or sampler in a shader")
        result_type.require_condition(type.op != Op.TypeSampledImage, "not be a sampled image")
    for value in inst.operands[::2]:
        with context.isolate_failure():
            value.expect_type(type, "the Result Type")
    for parent in inst.operands[1::2]:
        with context.isolate_failure():
            parent.require_condition(parent.info.op == Op.Label, "be a label", OPERAND_KIND)


@rule(Op.Phi)
def check_phi_parents(inst: InstructionView, context: RuleContext) -> None:
    """Each predecessor of the block must appear exactly once as a Parent."""
    operands = inst.operands
    if len(operands) % 2:
        operands[-1].require_condition(
            False, "be followed by its parent block", PHI_PARENTS, actual="it is the last operand"
        )
    if inst.layout_state is not LayoutState.PHIS or any(parent.info.op != Op.Label for parent in operands[1::2]):
        return
    cfg = inst.cfg
    block = inst.block
    if block is None:
        return
    unmatched = dict.fromkeys(block.predecessors)
    cause = PHI_PARENTS, block
    for value, label in zip(operands[::2], operands[1::2], strict=True):
        parent = cfg.get_block(label.symbol)
        if parent is None or parent not in unmatched:
            if parent in block.predecessors:
                message = f"OpPhi already has a value for the parent {label}"
            else:
                predecessors = format_list(block.predecessors, "and")
                message = f"{label} is not a predecessor of {block}, which is reached from {predecessors}"
            context.report(label, PHI_PARENTS, message, related=[make_block_note(block)], cause=cause)
            return
        del unmatched[parent]
        with context.isolate_failure():
            _check_value_dominance(value, parent, cfg, context)
    if unmatched:
        related = [
            (get_label_site(parent.terminator, block, context), f"{parent} branches here") for parent in unmatched
        ]
        message = f"OpPhi requires a value for each predecessor of {block}, but has none for {format_list(unmatched)}"
        inst.fail(PHI_PARENTS, message, related=related, cause=cause)


def _check_value_dominance(value: OperandView, parent: Block, cfg: ControlFlowGraph, context: RuleContext) -> None:
    """The definition of `value` must be in the same function, and must dominate the block `parent`."""
    if not value.is_value or value.is_constant:
        return
    definition = value.definition
    defining_block = definition.block
    function = definition.function
    if function.raw is not cfg.function.header:
        if defining_block and not parent.is_reachable:
            return
        message = f"{value} belongs to another function, {function.result}"
    elif defining_block and parent.is_reachable and not defining_block.dominates(parent):
        message = f"{value} is defined in block {defining_block}, which does not dominate the parent {parent}"
    else:
        return
    context.report(
        value,
        NOT_DOMINATED,
        message,
        related=[(definition.result, f"{value} is defined here"), make_block_note(parent)],
    )
