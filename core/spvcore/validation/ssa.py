"""Static single assignment: each id has one definition, which precedes and dominates its uses.

A *backward reference* is an id operand that must follow its definition; the other id operands may be forward
references. The result depends on an instruction's position, so the rule cache cannot share it. The validator instead
calls the fast `has_ssa_error` for every instruction, and runs `check_ssa` only where that returns True.
"""

from collections.abc import Iterator

from ..grammar import Op
from ..model import DECORATE_OPS, Block, Instruction, Module, TokenSpan
from ..model.sections import MODULE_LEVEL_SECTION
from ..support.diagnostics import Code
from ..support.graphs import compute_postorder
from .views import DiagnosticSite, InstructionView, RuleContext

FORWARD_REFERENCE = Code(
    "forward-reference",
    "An id is used before its definition. Only some operands, such as branch targets, callees and decoration targets, "
    "may be forward references, so that a consumer can read a module in one pass.",
)
REDEFINED_ID = Code(
    "redefined-id", "Two instructions have the same result id. SPIR-V is in SSA form: each id has one definition."
)
NOT_DOMINATED = Code(
    "not-dominated",
    "The definition of an id does not dominate a use, or is in another function, so the use can execute "
    "before the value exists. Merge the values of several paths with OpPhi.",
)

_ALL_OPERANDS = range(1 << 16)
_ALL_BUT_FIRST = _ALL_OPERANDS[1:]
_FORWARD_REFERENCE_OPERANDS: dict[str, range] = {
    **dict.fromkeys([Op.Name, Op.MemberName, *DECORATE_OPS, Op.TypeForwardPointer], _ALL_OPERANDS),
    **dict.fromkeys([Op.EntryPoint, Op.ExecutionMode, Op.ExecutionModeId, Op.GraphEntryPointARM], _ALL_OPERANDS),
    **dict.fromkeys(
        [Op.ConditionalEntryPointINTEL, Op.ConditionalCapabilityINTEL, Op.ConditionalExtensionINTEL], _ALL_OPERANDS
    ),
    **dict.fromkeys([Op.Phi, Op.Branch, Op.SelectionMerge, Op.LoopMerge], _ALL_OPERANDS),
    **dict.fromkeys([Op.BranchConditional, Op.Switch, Op.GroupDecorate, Op.GroupMemberDecorate], _ALL_BUT_FIRST),
    **dict.fromkeys([Op.FunctionCall, Op.ConstantFunctionPointerINTEL], range(1)),
    **dict.fromkeys([Op.GetKernelWorkGroupSize, Op.GetKernelPreferredWorkGroupSizeMultiple], range(1)),
    **dict.fromkeys([Op.GetKernelNDrangeSubGroupCount, Op.GetKernelNDrangeMaxSubGroupSize], range(1, 2)),
    Op.EnqueueKernel: range(6, 7),
    Op.CooperativeMatrixPerElementOpNV: range(1, 2),
    Op.CooperativeMatrixReduceNV: range(2, 3),
    Op.CooperativeMatrixLoadTensorNV: _ALL_OPERANDS[5:],
    Op.ExtInstWithForwardRefsKHR: _ALL_BUT_FIRST,
}
"""The indexes of the operands that may be forward references, by opcode."""

_DEBUG_INFO_FORWARD_REFERENCE_OPERANDS = {
    ("DebugInfo", "DebugFunction"): range(11, 12),
    ("DebugInfo", "DebugTypeComposite"): _ALL_OPERANDS[10:],
    ("OpenCL.DebugInfo.100", "DebugFunction"): range(11, 12),
    ("OpenCL.DebugInfo.100", "DebugTypeComposite"): _ALL_OPERANDS[11:],
}


def get_backward_references(inst: Instruction) -> tuple[int, ...]:
    """Return the indexes in `inst.ids` of the backward references."""
    template = inst.template
    if template.is_malformed:
        return ()
    # The grammar of an added opcode does not say which of its operands may be forward references.
    is_added = template.spec is not None and template.spec.is_added
    forward_operands = _ALL_OPERANDS if is_added else _FORWARD_REFERENCE_OPERANDS.get(inst.op, range(0))
    if inst.op == Op.ExtInst and template.extended:
        key = str(inst.operands[0].info.imported_set), template.extended.name
        forward_operands = _DEBUG_INFO_FORWARD_REFERENCE_OPERANDS.get(key, forward_operands)
    operands = [operand for index, operand in enumerate(template.operands) if index not in forward_operands]
    return tuple(
        operand.id_index for operand in (template.result_type, *operands) if operand and operand.id_index is not None
    )


def has_ssa_error(inst: Instruction, id_indexes: tuple[int, ...], module: Module) -> bool:
    """Return whether `inst` redefines its result, or an id at `id_indexes` is not available at `inst`."""
    if inst.result is not None and inst.result.definition is not inst:
        return True
    ids, key, block = inst.ids, inst.order_key, inst.block
    for id_index in id_indexes:
        definition = ids[id_index].definition
        if definition is None:
            continue
        if definition.order_key >= key:
            return True
        if (
            definition.function is not None
            and definition.block is not block
            and _is_not_dominated(definition, inst, module)
        ):
            return True
    return False


def _is_not_dominated(definition: Instruction, user: Instruction, module: Module) -> bool:
    function, block = user.function, user.block
    if function is None or block is None or definition.function is None:
        return False
    if not (module.cfgs.get(function) or module.get_cfg(function)).is_well_formed:
        return False
    if definition.function is function:
        if definition.block is None or definition.block.dominates(block):
            return False
    elif definition.op in (Op.Function, Op.GraphARM):
        return False
    # A module-level declaration inside a function has its own layout error.
    return (block.is_reachable or definition.block is None) and definition.op not in MODULE_LEVEL_SECTION


def check_ssa(inst: InstructionView, context: RuleContext) -> None:
    raw = inst.raw
    if raw.result and raw.result.definition is not raw:
        result = context.get_id(raw.result)
        related = [(result, "the first definition")]
        context.report(TokenSpan.from_result(raw), REDEFINED_ID, f"{result} is already defined", related=related)
        return
    for id_index in get_backward_references(raw):
        if has_ssa_error(raw, (id_index,), context.module):
            with context.isolate_failure():
                _report_ssa_error(inst, id_index, context)


def _report_ssa_error(inst: InstructionView, id_index: int, context: RuleContext) -> None:
    raw, symbol = inst.raw, inst.raw.ids[id_index]
    used = next(use for use in inst.ids if use.symbol is symbol)
    definition = used.definition
    related: list[tuple[DiagnosticSite, str]] = [(TokenSpan.from_result(definition.raw), f"{used} is defined here")]
    if not definition.is_before(inst):
        forward_pointers = used.get_annotations(Op.TypeForwardPointer) if raw.declares_type else []
        if any(forward_pointer.is_before(inst) for forward_pointer in forward_pointers):
            return
        position = "in its own definition" if definition.raw is raw else "before its definition"
        context.report(
            used, FORWARD_REFERENCE, f"{used} is used {position}", related=related, cause=(FORWARD_REFERENCE, symbol)
        )
        return
    cfg = definition.cfg
    definition_block, use_block = definition.raw.block, raw.block
    if definition.raw.function is not raw.function or definition_block is None or use_block is None:
        message = f"{used} belongs to another function, {definition.function.result}"
        related.append((definition.function, "that function begins here"))
    else:
        message = f"{used} is defined in block {definition_block}, which does not dominate its use in block {use_block}"
        related += _find_bypassing_branch(definition_block, use_block, cfg.blocks[0])
        related.append((definition_block.label, f"block {definition_block} begins here"))
    if use_block:
        related.append((use_block.label, f"the use is in block {use_block}"))
    context.report(used, NOT_DOMINATED, message, related=related, cause=(NOT_DOMINATED, symbol))


def _find_bypassing_branch(
    definition_block: Block, use_block: Block, entry: Block
) -> Iterator[tuple[DiagnosticSite, str]]:
    """Yield a note at a branch on a path from `entry` to `use_block` that could instead reach `definition_block`."""
    definition_ancestors = set(
        compute_postorder(definition_block, lambda block: block.predecessors if block is not use_block else ())
    )
    bypassing_blocks = set(
        compute_postorder(entry, lambda block: block.successors if block is not definition_block else ())
    )
    bypassing_blocks.discard(definition_block)

    def get_bypassing_predecessors(block: Block) -> list[Block]:
        return [predecessor for predecessor in block.predecessors if predecessor in bypassing_blocks]

    for block in reversed(compute_postorder(use_block, get_bypassing_predecessors)):
        if block is not use_block and block in definition_ancestors and block.terminator:
            yield block.terminator, f"this branch can bypass {definition_block}"
            return
