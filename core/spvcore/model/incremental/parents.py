"""Assigns each instruction its *parents* (function and block), layout state and section, from opcodes alone."""

from collections.abc import Iterator

from ...grammar import Op
from ...syntax.templates import UNKNOWN_OP
from ..nodes import Block, Function, Instruction
from ..opcodes import VARIABLE_OPS
from ..sections import (
    FUNCTION_END_OPS,
    FUNCTION_START_OPS,
    MODULE_LEVEL_SECTION,
    SECTION_OUTSIDE_FUNCTIONS,
    TERMINATOR_OPS,
    LayoutState,
    Section,
)

_STATE_PRESERVING_OPS = frozenset({Op.Line, Op.NoLine, Op.ExtInst, Op.ExtInstWithForwardRefsKHR, *MODULE_LEVEL_SECTION})
_NEXT_STATE: dict[str, str] = {
    Op.SelectionMerge: LayoutState.AFTER_SELECTION_MERGE,
    Op.LoopMerge: LayoutState.AFTER_LOOP_MERGE,
    Op.Phi: LayoutState.PHIS,
    **dict.fromkeys(VARIABLE_OPS, LayoutState.VARIABLES),
    **dict.fromkeys(TERMINATOR_OPS, LayoutState.AFTER_TERMINATOR),
    UNKNOWN_OP: LayoutState.INVALID,
}
_STATES_OUTSIDE_BLOCKS = (LayoutState.PARAMETERS, LayoutState.AFTER_TERMINATOR, LayoutState.INVALID)
_BOUNDARY_OPS = FUNCTION_START_OPS | {Op.Label, Op.FunctionParameter}
_STRUCTURAL_OPS = _STATE_PRESERVING_OPS | _BOUNDARY_OPS | FUNCTION_END_OPS | frozenset(_NEXT_STATE)


def assign_parents(
    instructions: list[Instruction], sections: bytearray, start: int, stop: int
) -> Iterator[tuple[Instruction, Function | None, Block | None]]:
    """Assign parents to the new `instructions[start:stop]`, and to following instructions until one is unaffected.

    Yield each affected following instruction, with its old function and block.
    """
    function, block, layout_state = (
        _get_state_after(instructions[start - 1]) if start else (None, None, LayoutState.MODULE_LEVEL)
    )
    unordered = int(Section.UNORDERED)
    in_function = int(Section.FUNCTIONS)
    for index in range(start, len(instructions)):
        inst = instructions[index]
        op = inst.op
        is_structural = op in (_BOUNDARY_OPS if function is None else _STRUCTURAL_OPS)
        if is_structural:
            function, block, layout_state = _enter_instruction(inst, function, block, layout_state)
        if index >= stop:
            if inst.function is function and inst.block is block and inst.layout_state is layout_state:
                return
            yield inst, inst.function, inst.block
        inst.function, inst.block, inst.layout_state = function, block, layout_state
        if function is None:
            sections[index] = SECTION_OUTSIDE_FUNCTIONS.get(op, unordered)
            continue
        if function.header.op == Op.Function:
            sections[index] = in_function
        else:
            sections[index] = Section.GRAPHS if function.header.op == Op.GraphARM else unordered
        if is_structural or layout_state is not LayoutState.BODY:
            function, block, layout_state = _get_state_after(inst)


_ScanState = tuple[Function | None, Block | None, str]


def _enter_instruction(
    inst: Instruction, function: Function | None, block: Block | None, layout_state: str
) -> _ScanState:
    """Return the state of `inst` itself: an instruction that begins a function or block belongs to it."""
    op = inst.op
    if op in _BOUNDARY_OPS:
        # A label outside a function also begins one, so that a missing OpFunction causes only one error.
        if function is None or op in FUNCTION_START_OPS:
            function = inst.function if inst.function and inst.function.header is inst else Function(inst)
            block = None
        if op == Op.Label:
            block = inst.block or Block(inst)
    elif function and op in MODULE_LEVEL_SECTION and function.header.op not in FUNCTION_START_OPS:
        return None, None, LayoutState.MODULE_LEVEL
    return function, block, layout_state


def _get_state_after(inst: Instruction) -> _ScanState:
    op, function, layout_state = inst.op, inst.function, inst.layout_state
    if function is None or op in FUNCTION_END_OPS:
        return None, None, LayoutState.MODULE_LEVEL
    if function.header.op == Op.GraphARM:
        layout_state = LayoutState.GRAPH
    elif op == Op.Label:
        is_entry_block = layout_state is LayoutState.PARAMETERS or function.header is inst
        layout_state = LayoutState.VARIABLES if is_entry_block else LayoutState.PHIS
    elif op in _BOUNDARY_OPS:
        layout_state = layout_state if inst.block else LayoutState.PARAMETERS
    elif op in _STATE_PRESERVING_OPS:
        pass
    elif inst.block is None:
        layout_state = LayoutState.PARAMETERS
    elif layout_state in _STATES_OUTSIDE_BLOCKS and op not in TERMINATOR_OPS:
        layout_state = LayoutState.INVALID
    else:
        layout_state = _NEXT_STATE.get(op, LayoutState.BODY)
    return function, inst.block, layout_state
