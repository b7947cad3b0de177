"""Lowers one instruction, by its entry in LOWERINGS or else in OPERATORS."""

from collections.abc import Callable, Iterable
from typing import Any

from ...model import Instruction, Symbol, Type
from ..analysis.unsupported_instructions import make_unsupported_error
from ..ast.expressions import Expression
from ..errors import RECOVERABLE_ERRORS, UNSUPPORTED_INSTRUCTION, TranslationError, make_malformed_error
from ..memory.emitter import Emitter
from ..memory.operands import get_typed_operand
from ..opcodes import (
    EXTENDED_OPS,
    STATEMENT_FREE_OPS,
    get_instruction_key,
    is_debug_instruction,
)
from ..operators import OPERATORS
from ..operators.integers import build_operator

type Lowering = Callable[..., Expression | None]
"""Takes the Emitter and the instruction's operands. Emits any statements, and returns the result if there is one."""

LOWERINGS: dict[str, Lowering] = {}
"""By instruction key, for instructions that need statements, pointers or the state of the function."""


def register_lowering[Function: Lowering](*keys: str) -> Callable[[Function], Function]:
    def add_function(function: Function) -> Function:
        LOWERINGS.update(dict.fromkeys(keys, function))
        return function

    return add_function


def lower_instruction(emitter: Emitter, inst: Instruction) -> None:
    """A failure is recorded in `emitter`, and is not raised."""
    if inst.op in STATEMENT_FREE_OPS and not inst.template.is_malformed:
        return
    emitter.database.check_cancelled()
    emitter.begin_instruction(inst)
    try:
        value = _build_result(emitter, inst)
    except RECOVERABLE_ERRORS as failure:
        emitter.report_untranslated(failure, inst.result)
        if inst.result:
            emitter.bind_placeholder(inst.result)
    else:
        if value and inst.result:
            emitter.define_value(inst.result, value)


def _build_result(emitter: Emitter, inst: Instruction) -> Expression | None:
    key, operands = inst.op, inst.operands
    if key in EXTENDED_OPS and is_debug_instruction(inst):
        return None
    if inst.template.is_malformed:
        raise make_malformed_error("This instruction has a syntax error")
    if key in EXTENDED_OPS:
        key, operands = get_instruction_key(inst), operands[2:]
    if lowering := LOWERINGS.get(key):
        if key.startswith("OpImage"):
            _check_image_integers(inst)
        return lowering(emitter, *operands)
    if key not in OPERATORS:
        raise make_unsupported_error(emitter.database, inst)
    return apply_operator(emitter, key, operands)


def _check_image_integers(inst: Instruction) -> None:
    """An 8- or 16-bit operand is already held as the 32-bit one that WGSL takes."""

    def get_integer_width(type: Type) -> int:
        scalar = type.element if type.is_vector else type
        return scalar.width if scalar.is_int else 32

    operand_widths = [get_integer_width(operand.type) for operand in inst.ids]
    width = 64 if 64 in operand_widths else get_integer_width(inst.type)
    if width != 32:
        message = f"{inst.op} is not supported with {width}-bit integers in WGSL; convert to or from 32-bit ones"
        raise TranslationError(UNSUPPORTED_INSTRUCTION, message)


def apply_operator(emitter: Emitter, key: str, operands: Iterable[Any]) -> Expression:
    type = emitter.result_type
    values = [get_typed_operand(emitter, operand) if isinstance(operand, Symbol) else operand for operand in operands]
    return build_operator(emitter.database, key, type, values)
