"""Completion of whatever the grammar expects at the cursor."""

from collections.abc import Iterable
from typing import NamedTuple

from ...model import Instruction, Module
from ...support.diagnostics import Position, Range
from ...syntax.lexer import is_string
from ..common.operands import NESTED_OPCODE_KINDS, ActiveToken, find_active_token, find_operand_slot
from ..common.ranges import get_text
from ..document import Document
from .candidates import CompletionCandidate
from .ids import complete_id_operand, complete_undefined_ids
from .keywords import complete_literal_operand, complete_opcode
from .skeletons import SKELETONS


class CompletionList(NamedTuple):
    candidates: Iterable[CompletionCandidate]
    range: Range
    """The text that a candidate replaces."""
    is_incomplete: bool
    """Whether a longer prefix could produce other candidates."""
    can_expand_snippets: bool
    """False if operands already follow the cursor."""


def get_completions(document: Document, position: Position, *, is_after_space: bool = False) -> CompletionList | None:
    """`is_after_space` means that a typed space triggered the request, and not the user."""
    module = document.module
    position = document.decode_position(position)
    active = find_active_token(module, position)
    if active is None or active.token.line != position.line:
        return None
    if is_after_space and not _requires_keyword(active):
        return None
    prefix = get_text(module, Range(active.token.range.start, position))
    # A closing quote triggers completion just as an opening quote does.
    if is_string(prefix):
        return None
    # In a mask, only the bit under the cursor is replaced.
    start = Position(position.line, active.token.column + prefix.rfind("|") + 1)
    suffix_lines = active.token.text[len(prefix) :].partition("|")[0].splitlines() or [""]
    end = Position(position.line, position.character + len(suffix_lines[0]))
    trailing_code = module.source.buffer.lines[end.line][end.character :].partition(";")[0]
    candidates, is_incomplete = _find_candidates(document, active, prefix)
    return CompletionList(
        candidates, document.encode_range(Range(start, end)), is_incomplete, not trailing_code.strip()
    )


def _requires_keyword(active: ActiveToken) -> bool:
    """Whether the instruction needs an opcode or enumerant next. A list must not open where Enter may end the line."""
    inst = active.instruction
    if inst is None or active.token_index == 0:
        return False
    if _is_opcode_after_result(inst, active.token_index):
        return True
    slot = find_operand_slot(inst, active.token_index)
    if slot is None or slot.spec.quantifier:
        return False
    return bool(slot.spec.kind.by_value) or slot.spec.kind.name in NESTED_OPCODE_KINDS


def _is_opcode_after_result(inst: Instruction, token_index: int) -> bool:
    return token_index == 2 and inst.template.tokens[1] == "="


def _is_only_token(module: Module, active: ActiveToken) -> bool:
    """Whether `module` has no code other than the active token."""
    instructions = module.instructions
    return not instructions or (len(instructions) == 1 and list(instructions[0].template.tokens) == [active.token.text])


def _find_candidates(
    document: Document, active: ActiveToken, prefix: str
) -> tuple[Iterable[CompletionCandidate], bool]:
    """Return the candidates, and whether they are incomplete, as those for an id operand always are."""
    module = document.module
    inst = active.instruction
    if inst is None or active.token_index == 0:
        if prefix.startswith("%"):
            return complete_undefined_ids(document, active), False
        skeletons = SKELETONS if _is_only_token(module, active) else ()
        return skeletons + complete_opcode(module, inst, has_result_id=False), False
    if _is_opcode_after_result(inst, active.token_index):
        return complete_opcode(module, inst, has_result_id=True), False
    if (slot := find_operand_slot(inst, active.token_index)) is None:
        return (), False
    if slot.spec.kind.is_id:
        return complete_id_operand(document, active, inst, slot, prefix), True
    return complete_literal_operand(module, inst, slot.spec, prefix), False
