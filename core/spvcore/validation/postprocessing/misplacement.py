"""Reports one misplaced instruction, instead of the errors that it causes on its neighbors.

`repairs` finds the candidates. The repair that explains the most errors replaces them with one diagnostic.
"""

from ...grammar import Op
from ...model import Instruction, Module, Symbol, TokenSpan, UnresolvedDiagnostic
from ...model.sections import Section
from ...model.spans import merge_diagnostics
from ...support.diagnostics import FixHint
from ..checks.section_order import BLOCK_ORDER, LAYOUT_ORDER, SECTION_TITLES
from ..ssa import FORWARD_REFERENCE, NOT_DOMINATED
from .layout_automaton import TERMINATOR_ROLES, Role, get_role
from .repairs import ORDER_CODES, Repair, find_repairs, get_instruction

_DESTINATIONS = {
    Role.PARAMETER: "immediately after its OpFunction",
    Role.LOCAL_VARIABLE: "at the start of its function's first block",
    Role.PHI: "at the start of a block other than the first",
    Role.SELECTION_MERGE: "immediately before its OpBranchConditional or OpSwitch",
    Role.LOOP_MERGE: "immediately before its OpBranch or OpBranchConditional",
    Role.FUNCTION: "before a function's parameters and first block",
    Role.FUNCTION_END: "after the last block of a function",
    Role.LABEL: "at the start of a block that has no label",
    Role.BODY: "in a block, after any OpVariable and OpPhi, and before any merge instruction and the terminator",
    **dict.fromkeys(TERMINATOR_ROLES, "at the end of a block that has no terminator"),
}


def merge_misplacement_symptoms(ordered: list[UnresolvedDiagnostic], module: Module) -> list[UnresolvedDiagnostic]:
    """Replace the diagnostics that one misplaced instruction explains with one diagnostic on that instruction."""
    replaced: dict[int, list[UnresolvedDiagnostic]] = {}
    repairs = find_repairs(ordered, module)
    if not repairs:
        return ordered
    for repair in repairs:
        # An undefined id as the cause means that a line is missing, not moved.
        is_excluded = any(id(symptom) in replaced or isinstance(symptom.cause, Symbol) for symptom in repair.explained)
        if repair.explained and not is_excluded:
            alternatives = [other.inst for other in repairs if other.explained == repair.explained]
            replaced |= {id(diagnostic): [] for diagnostic in repair.explained}
            replaced[id(repair.explained[0])] = [_add_alternatives(_create_diagnostic(repair, module), alternatives)]
    return [shown for diagnostic in ordered for shown in replaced.get(id(diagnostic), [diagnostic])]


def _add_alternatives(diagnostic: UnresolvedDiagnostic, alternatives: list[Instruction]) -> UnresolvedDiagnostic:
    """Add a related location for each of `alternatives`: instructions whose move repairs the same errors."""
    shown = {diagnostic.span.instruction, *(span.instruction for span, _ in diagnostic.related)}
    notes = [
        (TokenSpan(inst), "or this instruction is misplaced")
        for inst in dict.fromkeys(alternatives)
        if inst not in shown
    ]
    return diagnostic._replace(related=(*diagnostic.related, *notes))


def _create_diagnostic(repair: Repair, module: Module) -> UnresolvedDiagnostic:
    inst, role, explained = repair.inst, get_role(repair.inst), repair.explained
    own_errors = [symptom for symptom in explained if symptom.span.instruction is inst]
    if len(own_errors) == len(explained) == 1:
        return own_errors[0]
    if not repair.is_out_of_order:
        primary = own_errors[0] if own_errors else _create_definition_diagnostic(inst, explained)
    elif repair.gap is None and (accurate := [error for error in own_errors if _is_accurate(error, role)]):
        primary = accurate[0]
    else:
        primary = _create_order_diagnostic(repair, role, module)
    merged = merge_diagnostics(primary, [symptom for symptom in explained if symptom is not primary])
    return merged._replace(cause=(LAYOUT_ORDER, inst))


def _is_accurate(diagnostic: UnresolvedDiagnostic, role: Role | Section) -> bool:
    """Return whether `diagnostic` already describes the misplacement of its instruction.

    Rules classify a variable as global or local by its position, whereas `role` is based on its storage class.
    """
    if get_instruction(diagnostic).op in (Op.Variable, Op.UntypedVariableKHR):
        return diagnostic.code.name == ("layout-order" if isinstance(role, Section) else "block-order")
    return diagnostic.code.name in ORDER_CODES and diagnostic.code.name != "missing-label"


def _create_definition_diagnostic(inst: Instruction, explained: list[UnresolvedDiagnostic]) -> UnresolvedDiagnostic:
    if any(get_instruction(diagnostic) < inst for diagnostic in explained if diagnostic.code is not NOT_DOMINATED):
        return UnresolvedDiagnostic(
            FORWARD_REFERENCE, f"{inst.result} is defined after its first use", TokenSpan.from_result(inst)
        )
    return UnresolvedDiagnostic(
        NOT_DOMINATED, f"{inst.result} is defined outside the function that uses it", TokenSpan.from_result(inst)
    )


def _create_order_diagnostic(repair: Repair, role: Role | Section, module: Module) -> UnresolvedDiagnostic:
    inst, gap = repair.inst, repair.gap
    if isinstance(role, Section):
        destination = f"with {SECTION_TITLES[role]}"
        fix_hints = [FixHint("move", role.name)]
    else:
        destination = _DESTINATIONS.get(role, "among the declarations or in the body of a block")
        fix_hints = []
    related = [(TokenSpan(module.instructions[gap - 1]), "it belongs after this")] if gap else []
    message = f"{inst.op} is misplaced: it belongs {destination}"
    is_in_block = gap is None and not fix_hints and inst.block is not None
    has_block_error = any(symptom.code is BLOCK_ORDER for symptom in repair.explained)
    code = BLOCK_ORDER if is_in_block and has_block_error else LAYOUT_ORDER
    return UnresolvedDiagnostic(code, message, TokenSpan(inst), tuple(related), tuple(fix_hints))
