"""Completion of ids, ranked by scope, then by type, then by distance from the cursor."""

from collections.abc import Collection, Iterator
from heapq import nsmallest
from itertools import chain, islice, takewhile

from ...grammar import Op
from ...model import CONSTANT_OPS, VARIABLE_OPS, Instruction, Module, Symbol
from ...model.sections import LayoutState, Section
from ...support.messages import truncate_text
from ...validation.checks.undefined_ids import UNDEFINED_ID
from ..common.descriptions import get_debug_name, is_numeric_id, summarize_symbol
from ..common.operands import ActiveToken, OperandSlot
from ..document import Document
from .candidates import CompletionCandidate, CompletionKind
from .id_filters import LABELS, IdFilter, get_id_filter
from .name_index import NameIndex
from .operand_probe import OperandFit, OperandProbe

MAX_CANDIDATE_COUNT = 100
MAX_COUNT_PER_SOURCE = 400
"""The number of definitions that are taken from each source of candidates. A longer prefix reaches the rest."""
_NEARBY_COUNT = 50

_KINDS_BY_OPCODE: dict[str, CompletionKind] = {
    **dict.fromkeys(CONSTANT_OPS, CompletionKind.CONSTANT),
    **dict.fromkeys(VARIABLE_OPS, CompletionKind.VARIABLE),
    Op.Function: CompletionKind.FUNCTION,
    Op.Label: CompletionKind.REFERENCE,
    Op.TypeStruct: CompletionKind.STRUCT,
    Op.ExtInstImport: CompletionKind.MODULE,
}


def complete_undefined_ids(document: Document, active: ActiveToken) -> list[CompletionCandidate]:
    """Return the ids that are used but not yet defined, such as the target of a new branch."""
    module = document.module
    # The incomplete token makes an instruction malformed, and its ids then get no diagnostics.
    index = module.source.get_index_at_line(active.token.line + 1)
    nearby = (symbol for inst in module.instructions[max(0, index - _NEARBY_COUNT) : index] for symbol in inst.ids)
    diagnostics = document.analysis.validator.diagnostics
    reported = (diagnostic.cause for diagnostic in diagnostics if diagnostic.code is UNDEFINED_ID)
    names = set()
    for symbol in chain(reported, nearby):
        # An out-of-bounds raw id, such as !99, has a symbol but cannot be defined.
        if isinstance(symbol, Symbol) and not symbol.definition and symbol.name.startswith("%"):
            is_only_at_cursor = symbol.name == active.token.text and len(symbol.occurrences) <= 1
            if not is_only_at_cursor:
                names.add(symbol.name)
    return [
        CompletionCandidate(name, CompletionKind.REFERENCE, f"{MAX_CANDIDATE_COUNT}{name}", "not yet defined")
        for name in sorted(names)[:MAX_CANDIDATE_COUNT]
    ]


def complete_id_operand(
    document: Document, active: ActiveToken, user: Instruction, slot: OperandSlot, prefix: str
) -> list[CompletionCandidate]:
    module = document.module
    id_filter = get_id_filter(user, slot)
    probe = None
    if module.is_up_to_date:
        probe = OperandProbe(module, user, slot)
        if user.function:
            # Computes the dominators that `_is_in_scope` reads.
            module.get_cfg(user.function)

    def get_rank(inst: Instruction) -> tuple[bool, OperandFit]:
        is_in_scope = id_filter.is_forward_reference_allowed or _is_in_scope(module, inst, user)
        return not is_in_scope, probe.get_fit(inst.result) if probe and inst.result else OperandFit.UNCHECKED

    definitions = dict.fromkeys(_iter_definitions(document, user, id_filter, prefix.removeprefix("%")))
    best = nsmallest(MAX_CANDIDATE_COUNT, definitions, key=get_rank)
    candidates = [_build_candidate(inst, inst.result, rank) for rank, inst in enumerate(best) if inst.result]
    if id_filter.is_forward_reference_allowed:
        candidates += complete_undefined_ids(document, active)
    return candidates


def _iter_definitions(document: Document, user: Instruction, id_filter: IdFilter, prefix: str) -> Iterator[Instruction]:
    """Yield the definitions that match `id_filter` and whose names contain `prefix`, the nearest first."""
    module = document.module
    instructions = module.instructions
    function = user.function
    index = module.source.get_index(user)
    above = instructions[max(0, index - MAX_COUNT_PER_SOURCE) : index][::-1]
    below = instructions[index + 1 : index + MAX_COUNT_PER_SOURCE] if id_filter.is_forward_reference_allowed else []
    neighbors = chain(below, above) if id_filter is LABELS else chain(above, below)
    nearby = [inst for inst in neighbors if inst.function is function]
    start = module.source.get_index(function.header) if function else len(instructions)
    prologue = takewhile(
        lambda inst: inst.layout_state is not LayoutState.BODY, instructions[start : start + MAX_COUNT_PER_SOURCE]
    )
    used_nearby = (symbol.definition for inst in nearby[:_NEARBY_COUNT] for symbol in inst.ids if symbol.definition)
    lowercase_prefix = prefix.lower()

    def is_candidate(inst: Instruction) -> bool:
        symbol = inst.result
        if symbol is None or symbol.definition is not inst or (inst is user and user.op != Op.Phi):
            return False
        is_visible = inst.function in (None, function) or function is None or inst.op == Op.Function
        return is_visible and lowercase_prefix in symbol.name.lower() and id_filter.is_match(inst)

    by_name = document.get_cache(NameIndex).find_definitions(prefix)
    for source in (nearby, prologue, used_nearby, _list_globals(module, id_filter.global_ops), by_name):
        yield from islice(filter(is_candidate, source), MAX_COUNT_PER_SOURCE)


def _list_globals(module: Module, ops: Collection[str]) -> list[Instruction]:
    """Variables come from the declarations section, because the opcode index also has every function's locals."""
    if Op.Variable not in ops:
        return module.find_by_opcode(*ops)
    start = max(module.sections.find(Section.DECLARATIONS), 0)
    stop = module.sections.rfind(Section.DECLARATIONS) + 1
    return module.instructions[start:stop] + (module.find_by_opcode(Op.Function) if Op.Function in ops else [])


def _is_in_scope(module: Module, inst: Instruction, user: Instruction) -> bool:
    if inst.order_key > user.order_key or (inst.function and inst.function is not user.function):
        return False
    if inst.block is None or user.block is None or not module.is_up_to_date:
        return True
    # A block that is still being written is often unreachable, and dominance is then undefined.
    return not user.block.is_reachable or inst.block.dominates(user.block)


def _build_candidate(inst: Instruction, symbol: Symbol, rank: int) -> CompletionCandidate:
    detail = summarize_symbol(symbol)
    if is_numeric_id(symbol.name) and (debug_name := get_debug_name(symbol)):
        detail = f"{truncate_text(debug_name)}: {detail}"
    kind = _KINDS_BY_OPCODE.get(inst.op, CompletionKind.TYPE if inst.declares_type else CompletionKind.VALUE)
    return CompletionCandidate(symbol.name, kind, f"{rank:03}", detail)
