"""The structure of a function: parameters, blocks that each run from OpLabel to a terminator, and OpFunctionEnd.

Each instruction is checked against its LayoutState. A missing instruction is reported once, at the first instruction
that it leaves in an invalid state.
"""

from collections.abc import Iterable, Iterator

from ....grammar import Op
from ....model import VARIABLE_OPS, Symbol
from ....model.sections import (
    FUNCTION_END_OPS,
    FUNCTION_START_OPS,
    LINE_OPS,
    MERGE_OPS,
    MODULE_LEVEL_SECTION,
    LayoutState,
)
from ....support.diagnostics import Code
from ....support.messages import format_list
from ....syntax.expected_operands import EXTENDED_OPS
from ...checks.foreign_labels import iter_foreign_labels
from ...checks.neighbors import find_first_unskipped, is_debug_info, iter_following, iter_preceding
from ...checks.section_order import BLOCK_ORDER
from ...registry import module_rule, rule
from ...views import DiagnosticSite, InstructionView, OperandView, RuleContext

FUNCTION_STRUCTURE = Code(
    "function-structure",
    "OpFunction or OpFunctionEnd is missing, or an OpFunctionParameter does not directly follow its OpFunction. "
    "These instructions delimit a function and its parameter list.",
)
MISSING_LABEL = Code(
    "missing-label",
    "An instruction in a function is not in a block. Every block begins with OpLabel, so one is required after the "
    "parameters and after each terminator that more code follows.",
)
MISSING_TERMINATOR = Code(
    "missing-terminator",
    "A block does not end with a branch, return or other termination instruction. Control never falls through to "
    "the next block.",
)

_BLOCK_STATES = (
    LayoutState.VARIABLES,
    LayoutState.PHIS,
    LayoutState.BODY,
    LayoutState.AFTER_SELECTION_MERGE,
    LayoutState.AFTER_LOOP_MERGE,
)
_BOUNDARY_OPS = FUNCTION_START_OPS | FUNCTION_END_OPS | {Op.Label, Op.FunctionParameter}
_BRANCHES_AFTER_MERGE = {
    LayoutState.AFTER_SELECTION_MERGE: (Op.BranchConditional, Op.Switch),
    LayoutState.AFTER_LOOP_MERGE: (Op.Branch, Op.BranchConditional),
}
_LEADING_STATE_BY_OP = {Op.Phi: LayoutState.PHIS, **dict.fromkeys(VARIABLE_OPS, LayoutState.VARIABLES)}


def _is_exempt_from_blocks(inst: InstructionView) -> bool:
    """Return whether `inst` may be outside a block. The layout rules report module-level instructions."""
    return inst.op in LINE_OPS or inst.op in MODULE_LEVEL_SECTION or is_debug_info(inst)


def _is_duplicate(inst: InstructionView, preceding: InstructionView) -> bool:
    """Return whether `inst` redefines the result of `preceding`. The redefinition is then the only error."""
    return inst.has_result and preceding.has_result and inst.result.symbol is preceding.result.symbol


def _find_undefined_id(operands: Iterable[OperandView]) -> Symbol | None:
    """Return the id that a missing instruction most likely defined, so that its uses share the error's cause."""
    return next((operand.symbol for operand in operands if operand.is_id and not operand.is_defined), None)


def _iter_candidate_operands(context: RuleContext, op: str, index: int) -> Iterator[OperandView]:
    """Yield operand `index` of each instruction with the opcode `op` that uses an undefined id."""
    return (inst.operands[index] for inst in context.find_undefined_id_users(op))


def _iter_label_references(inst: InstructionView) -> Iterator[OperandView]:
    """Yield the operands that may refer to a label that is missing before `inst`, most likely first."""
    yield from iter_foreign_labels(inst.partial_cfg, inst.context)
    for phi in inst.context.find_undefined_id_users(Op.Phi):
        yield from phi.operands[1::2]
    yield from _iter_candidate_operands(inst.context, Op.Name, 0)


@rule()
def check_position_in_block(inst: InstructionView, _: RuleContext) -> None:
    """An instruction must be in a block, and only a matching branch may follow a merge instruction."""
    if inst.op in _BOUNDARY_OPS or inst.op in MODULE_LEVEL_SECTION or inst.is_malformed:
        return
    if inst.layout_state in (LayoutState.PARAMETERS, LayoutState.AFTER_TERMINATOR) and not _is_exempt_from_blocks(inst):
        _report_missing_label(inst)
    branches = _BRANCHES_AFTER_MERGE.get(inst.layout_state)
    if branches and inst.op not in branches and (merge := inst.previous) and merge.op in MERGE_OPS:
        message = f"{merge.op} must immediately precede {format_list(branches)}, but it precedes {inst.op}"
        merge.fail(BLOCK_ORDER, message, related=[(inst, "this follows it")])


def _report_missing_label(inst: InstructionView) -> None:
    """Report `inst` if it is the first of the consecutive instructions that are outside any block."""
    preceding = find_first_unskipped(iter_preceding(inst), _is_exempt_from_blocks)
    if preceding is None or (preceding.op not in _BOUNDARY_OPS and preceding.layout_state is inst.layout_state):
        return
    if inst.layout_state is LayoutState.AFTER_TERMINATOR:
        reason = f"the previous block ended with {preceding.op}"
        related = [(preceding, "the block ends here")]
    else:
        reason = "the function's first block has not begun"
        related = [(inst.function, "the function begins here")]
    message = f"{inst.name} is not in a block, because {reason}: an OpLabel must precede it"
    inst.fail(MISSING_LABEL, message, related=related, cause=_find_undefined_id(_iter_label_references(inst)))


@rule(Op.Label, Op.FunctionEnd)
def check_block_terminator(inst: InstructionView, context: RuleContext) -> None:
    """A terminator must end each block before the next OpLabel or OpFunctionEnd."""
    if (
        inst.layout_state in _BLOCK_STATES
        and (last := inst.previous)
        and (block := last.block)
        and not _is_duplicate(inst, last)
    ):
        message = f"Block {block} must end with a branch, return or other terminator before this {inst.op}"
        related: list[tuple[DiagnosticSite, str]] = [
            (block.label, "it begins here"),
            (last, "the terminator belongs after this"),
        ]
        inst.fail(MISSING_TERMINATOR, message, related=related)


@rule(Op.Label, Op.FunctionParameter, Op.FunctionEnd)
def check_enclosing_function(inst: InstructionView, context: RuleContext) -> None:
    if inst.layout_state is LayoutState.MODULE_LEVEL:
        references = ((Op.EntryPoint, 1), (Op.FunctionCall, 0), (Op.Name, 0), (Op.Decorate, 0))
        operands = (operand for op, index in references for operand in _iter_candidate_operands(context, op, index))
        message = f"{inst.op} is not in a function: an OpFunction must precede it"
        inst.fail(FUNCTION_STRUCTURE, message, cause=_find_undefined_id(operands))


@rule(Op.FunctionParameter)
def check_parameter_position(inst: InstructionView, context: RuleContext) -> None:
    if inst.layout_state not in (LayoutState.PARAMETERS, LayoutState.MODULE_LEVEL):
        message = "OpFunctionParameter must follow its OpFunction and precede the first block"
        function = inst.function
        related = [(function, "the function begins here")]
        inst.fail(FUNCTION_STRUCTURE, message, related=related, cause=(FUNCTION_STRUCTURE, function.raw))


@rule(FUNCTION_START_OPS)
def check_previous_function_end(inst: InstructionView, context: RuleContext) -> None:
    if inst.layout_state is not LayoutState.MODULE_LEVEL and (last := inst.previous) and not _is_duplicate(inst, last):
        _report_missing_end(last, inst, "before the next function begins")


@module_rule
def check_last_function_end(context: RuleContext) -> None:
    if context.sections:
        last = context.get_instruction(len(context.sections) - 1)
        if last.is_in_function and last.op not in FUNCTION_END_OPS and not last.is_malformed:
            _report_missing_end(last, last, "before the end of the file")


def _report_missing_end(last: InstructionView, site: InstructionView, position: str) -> None:
    header = last.function
    if not last.is_malformed:
        end_op = Op.FunctionEnd if header.op == Op.Function else Op.GraphEndARM
        message = f"{header.result} must end with {end_op} {position}"
        site.fail(FUNCTION_STRUCTURE, message, related=[(header, "it begins here")])


@rule(_LEADING_STATE_BY_OP)
def check_variable_and_phi_position(inst: InstructionView, context: RuleContext) -> None:
    """Variables must begin a function's first block, and OpPhi instructions must begin any other block."""
    state = inst.layout_state
    if state is _LEADING_STATE_BY_OP[inst.op]:
        return
    if state not in (LayoutState.VARIABLES, LayoutState.PHIS, LayoutState.BODY):
        return
    if state is LayoutState.VARIABLES and not inst.partial_cfg.is_well_formed:
        return  # The block may appear to be the first only because an earlier OpLabel is missing.
    preceding = find_first_unskipped(iter_preceding(inst), _is_exempt_from_blocks)
    # Of consecutive misplaced instructions, only the first is reported.
    if preceding and preceding.layout_state is _LEADING_STATE_BY_OP.get(preceding.op, preceding.layout_state):
        _report_misplaced(inst, preceding)


@rule(EXTENDED_OPS)
def check_extended_instruction_position(inst: InstructionView, context: RuleContext) -> None:
    """Only debug information may precede a variable or OpPhi. LayoutState cannot tell: it ignores the set."""
    if inst.layout_state in (LayoutState.VARIABLES, LayoutState.PHIS) and not _can_precede_variables_and_phis(inst):
        following = find_first_unskipped(iter_following(inst), _can_precede_variables_and_phis)
        if following and _LEADING_STATE_BY_OP.get(following.op) is inst.layout_state:
            _report_misplaced(following, inst)


def _can_precede_variables_and_phis(inst: InstructionView) -> bool:
    imported_set = inst.imported_set
    return inst.op in LINE_OPS or (
        imported_set is not None and not imported_set.is_non_semantic and is_debug_info(inst)
    )


def _report_misplaced(inst: InstructionView, preceding: InstructionView) -> None:
    expected_block = "a block other than the first" if inst.op == Op.Phi else "its function's first block"
    note = "its block begins here" if preceding.op == Op.Label else "it comes after this"
    inst.fail(BLOCK_ORDER, f"{inst.op} must be at the start of {expected_block}", related=[(preceding, note)])
