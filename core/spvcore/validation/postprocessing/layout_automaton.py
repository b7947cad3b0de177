"""The logical layout (specification section 2.4) as a finite automaton, to test hypothetical instruction orders.

A *role* is an instruction's input symbol. An *anchor* is an instruction whose role alone determines the next state.
A *segment* runs from one anchor to the next, so an order is valid exactly if each of its segments is.
"""

from collections.abc import Iterable, Sequence
from enum import Enum, auto

from ...grammar import Op
from ...model import VARIABLE_OPS, Instruction, is_debug_info_set
from ...model.sections import LINE_OPS, MODULE_LEVEL_SECTION, MODULE_OR_FUNCTION_LEVEL_OPS, TERMINATOR_OPS, Section
from ...syntax.codes import OPERAND_CONTEXT
from ...syntax.expected_operands import EXTENDED_OPS


class Role(Enum):
    """An instruction that belongs in one module-level section has that Section as its role instead."""

    FUNCTION = auto()
    PARAMETER = auto()
    LABEL = auto()
    LOCAL_VARIABLE = auto()
    PHI = auto()
    BODY = auto()
    SELECTION_MERGE = auto()
    LOOP_MERGE = auto()
    BRANCH = auto()
    CONDITIONAL_BRANCH = auto()
    SWITCH = auto()
    EXIT = auto()
    FUNCTION_END = auto()
    LINE = auto()
    DEBUG_INFO = auto()
    NON_SEMANTIC = auto()
    EITHER_LEVEL = auto()
    UNKNOWN = auto()
    """Malformed, or part of a graph. Every segment that contains one is accepted."""


class _State(Enum):
    """Before the first function, the state is the current Section instead."""

    PARAMETERS = auto()
    VARIABLES = auto()
    PHIS = auto()
    VARIABLES_OR_PHIS = auto()
    BODY = auto()
    AFTER_SELECTION_MERGE = auto()
    AFTER_LOOP_MERGE = auto()
    AFTER_TERMINATOR = auto()
    AFTER_FUNCTION = auto()


type _AnyState = _State | Section

TERMINATOR_ROLES = (Role.BRANCH, Role.CONDITIONAL_BRANCH, Role.SWITCH, Role.EXIT)
_NON_ANCHOR_ROLES = frozenset({Role.LINE, Role.DEBUG_INFO, Role.NON_SEMANTIC, Role.EITHER_LEVEL})

_ROLES: dict[str, Role | Section] = {
    **MODULE_LEVEL_SECTION,
    **dict.fromkeys(MODULE_OR_FUNCTION_LEVEL_OPS, Role.EITHER_LEVEL),
    **dict.fromkeys(LINE_OPS, Role.LINE),
    **dict.fromkeys(TERMINATOR_OPS, Role.EXIT),
    **dict.fromkeys([Op.GraphARM, Op.GraphEndARM, Op.GraphEntryPointARM], Role.UNKNOWN),
    Op.Function: Role.FUNCTION,
    Op.FunctionParameter: Role.PARAMETER,
    Op.Label: Role.LABEL,
    Op.Phi: Role.PHI,
    Op.SelectionMerge: Role.SELECTION_MERGE,
    Op.LoopMerge: Role.LOOP_MERGE,
    Op.Branch: Role.BRANCH,
    Op.BranchConditional: Role.CONDITIONAL_BRANCH,
    Op.Switch: Role.SWITCH,
    Op.FunctionEnd: Role.FUNCTION_END,
}

_STATE_AFTER: dict[Role, _State] = {
    Role.FUNCTION: _State.PARAMETERS,
    Role.PARAMETER: _State.PARAMETERS,
    Role.LABEL: _State.VARIABLES_OR_PHIS,
    Role.LOCAL_VARIABLE: _State.VARIABLES,
    Role.PHI: _State.PHIS,
    Role.BODY: _State.BODY,
    Role.SELECTION_MERGE: _State.AFTER_SELECTION_MERGE,
    Role.LOOP_MERGE: _State.AFTER_LOOP_MERGE,
    Role.FUNCTION_END: _State.AFTER_FUNCTION,
    **dict.fromkeys(TERMINATOR_ROLES, _State.AFTER_TERMINATOR),
}


def _build_row(*anchors: Role) -> dict[Role | Section, _AnyState]:
    return {role: _STATE_AFTER[role] for role in anchors}


def _build_block_row(state: _State, *leading: Role) -> dict[Role | Section, _AnyState]:
    row = _build_row(*leading, Role.BODY, Role.SELECTION_MERGE, Role.LOOP_MERGE, *TERMINATOR_ROLES)
    return row | {
        Role.NON_SEMANTIC: _State.BODY,
        Role.EITHER_LEVEL: _State.BODY,
        Role.DEBUG_INFO: _State.BODY,
        Role.LINE: state,
    }


def _build_section_row(section: Section) -> dict[Role | Section, _AnyState]:
    row = _build_row(Role.FUNCTION)
    row.update((later, later) for later in Section if section <= later <= Section.DECLARATIONS)
    row.update((role, Section.DECLARATIONS) for role in _NON_ANCHOR_ROLES)
    return row


def _build_boundary_row(state: _State, sectionless: Role, *anchors: Role) -> dict[Role | Section, _AnyState]:
    return _build_row(*anchors) | {Role.LINE: state, sectionless: state}


_TRANSITIONS: dict[_AnyState, dict[Role | Section, _AnyState]] = {
    **{section: _build_section_row(section) for section in Section},
    _State.PARAMETERS: _build_boundary_row(_State.PARAMETERS, Role.DEBUG_INFO, Role.PARAMETER, Role.FUNCTION_END)
    | {Role.LABEL: _State.VARIABLES},
    _State.VARIABLES: _build_block_row(_State.VARIABLES, Role.LOCAL_VARIABLE),
    _State.PHIS: _build_block_row(_State.PHIS, Role.PHI),
    _State.VARIABLES_OR_PHIS: _build_block_row(_State.VARIABLES_OR_PHIS, Role.LOCAL_VARIABLE, Role.PHI),
    _State.BODY: _build_block_row(_State.BODY),
    _State.AFTER_SELECTION_MERGE: _build_row(Role.CONDITIONAL_BRANCH, Role.SWITCH),
    _State.AFTER_LOOP_MERGE: _build_row(Role.BRANCH, Role.CONDITIONAL_BRANCH),
    _State.AFTER_TERMINATOR: _build_boundary_row(_State.AFTER_TERMINATOR, Role.DEBUG_INFO, Role.FUNCTION_END)
    | {Role.LABEL: _State.PHIS},
    _State.AFTER_FUNCTION: _build_boundary_row(_State.AFTER_FUNCTION, Role.NON_SEMANTIC, Role.FUNCTION),
}


def get_role(inst: Instruction) -> Role | Section:
    template, op = inst.template, inst.op
    is_malformed = template.is_malformed and any(error.code is not OPERAND_CONTEXT for error in template.diagnostics)
    if is_malformed or (inst.function and inst.function.header.op == Op.GraphARM):
        return Role.UNKNOWN
    if op in VARIABLE_OPS:
        return Role.LOCAL_VARIABLE if template.operands[0].value == "Function" else Section.DECLARATIONS
    if op not in EXTENDED_OPS:
        return _ROLES.get(op, Role.BODY)
    imported = inst.operands[0].info.imported_set
    if imported is None:
        return Role.EITHER_LEVEL
    if is_debug_info_set(imported):
        # The older sets may also precede variables and phis.
        return Role.DEBUG_INFO if imported.is_non_semantic else Role.LINE
    return Role.NON_SEMANTIC if imported.is_non_semantic else Role.BODY


def is_anchor(inst: Instruction) -> bool:
    return get_role(inst) not in _NON_ANCHOR_ROLES


def is_valid_order(before: Sequence[Instruction], instructions: Iterable[Instruction], is_at_end: bool) -> bool:
    """Return whether `instructions` may follow the anchors `before`, and, if `is_at_end`, end the module.

    `before` holds the last two anchors, as the state after a label depends on the one before it.
    """
    state: _AnyState = Section.UNORDERED
    for role in map(get_role, before):
        if isinstance(role, Section):
            state = role
        elif role is not Role.UNKNOWN:
            state = _TRANSITIONS[state].get(role, _STATE_AFTER[role])
    if before and get_role(before[-1]) is Role.UNKNOWN:
        return True
    for role in map(get_role, instructions):
        if role is Role.UNKNOWN:
            return True
        if role not in _TRANSITIONS[state]:
            return False
        state = _TRANSITIONS[state][role]
    return not is_at_end or Role.FUNCTION in _TRANSITIONS[state]
