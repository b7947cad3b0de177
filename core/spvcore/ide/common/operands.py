"""Maps the tokens of a possibly incomplete instruction to the operands of its grammar."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from ...grammar import InstructionSet, OperandSpec
from ...model import Instruction, Module
from ...model.inference import get_operand_context
from ...support.diagnostics import Position
from ...syntax.expected_operands import ExpectedOperands
from ...syntax.lexer import Token
from ...syntax.templates import OperandContext

NESTED_OPCODE_KINDS = frozenset({"LiteralExtInstInteger", "LiteralSpecConstantOpInteger"})
"""The operand kinds whose value names an instruction."""


class OperandSlot(NamedTuple):
    """An operand that the grammar expects at `token_index`, whether or not it is written."""

    token_index: int
    spec: OperandSpec
    parent_enumerant: str | None


class ActiveToken(NamedTuple):
    """The token that is being typed at the cursor."""

    token: Token
    """Has empty text if none of it is typed yet."""
    instruction: Instruction | None
    """The last instruction that starts at or before the token."""
    token_index: int
    """The index among the tokens of `instruction`, or 0 if the token starts a new instruction."""


def find_operand_context(inst: Instruction) -> OperandContext:
    """Return the literal type or extended instruction set with which `inst` is parsed."""
    id_index = inst.template.context_id_index
    return None if id_index is None else get_operand_context(inst, id_index)


def find_imported_set(inst: Instruction) -> InstructionSet | None:
    """Return the extended instruction set of an OpExtInst."""
    context = find_operand_context(inst)
    return context if isinstance(context, InstructionSet) else None


def iter_operand_slots(inst: Instruction) -> Iterator[OperandSlot]:
    """Yield the written operands of `inst`, then those that can follow. A variadic operand repeats indefinitely."""
    template = inst.template
    if template.spec is None:
        return
    expected = ExpectedOperands(template.spec)
    token_indexes = count(template.opcode_token_index + 1)
    while expected:
        spec, parent_enumerant = expected.pop_operand()
        if spec.kind.name == "IdResult":
            continue
        index = next(token_indexes)
        yield OperandSlot(index, spec, parent_enumerant)
        if spec.kind.name == "LiteralExtInstInteger" and (imported_set := find_imported_set(inst)):
            expected.expect_extended_operands(template.extended, imported_set)
        elif spec.kind.name == "LiteralSpecConstantOpInteger" and template.extended:
            expected.expect_spec_constant_operands(template.extended)
        else:
            names = template.tokens[index].split("|") if index < len(template.tokens) else []
            expected.expect_parameters({spec.kind.by_name[name] for name in names if name in spec.kind.by_name})


def find_operand_slot(inst: Instruction, token_index: int) -> OperandSlot | None:
    slot = next((slot for slot in iter_operand_slots(inst) if slot.token_index >= token_index), None)
    return slot if slot and slot.token_index == token_index else None


def find_active_token(module: Module, position: Position) -> ActiveToken | None:
    """Return the token that is being typed at `position`, or None inside a comment."""
    comments = module.source.get_logical_line(position.line).comments
    if any(comment.line == position.line and comment.column < position.character for comment in comments):
        return None
    token = Token("", *position)
    if (location := module.source.find_instruction_at(position)) is None:
        return ActiveToken(token, None, 0)
    inst, index = location
    tokens = module.source.get_tokens(inst)
    if index is None:
        index = sum(other.range.end < position for other in tokens)
    else:
        token = tokens[index]
    # The parser reads an incomplete line as more operands of the previous line, which is rarely the intent.
    if index and tokens[index - 1].range.end.line < token.line and not _is_required_operand(inst, index):
        index = 0
    return ActiveToken(token, inst, index)


def _is_required_operand(inst: Instruction, token_index: int) -> bool:
    slot = find_operand_slot(inst, token_index)
    return slot is not None and not slot.spec.quantifier and not inst.template.is_malformed
