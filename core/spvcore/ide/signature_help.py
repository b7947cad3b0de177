"""The operand list of the instruction that is being typed."""

from typing import NamedTuple

from ..grammar import CORE, OperandSpec
from ..model import Instruction
from ..support.diagnostics import Position
from .common import reference
from .common.operands import NESTED_OPCODE_KINDS, find_active_token, find_imported_set, iter_operand_slots
from .document import Document


class SignatureHelp(NamedTuple):
    label: str
    """ASCII, so offsets into it are the same in every encoding."""
    parameter_offsets: list[tuple[int, int]]
    """The start and stop offset of each operand in `label`."""
    active_index: int
    summary: str | None
    """Markdown."""


def get_signature_help(document: Document, position: Position) -> SignatureHelp | None:
    active = find_active_token(document.module, document.decode_position(position))
    if active is None or (inst := active.instruction) is None:
        return None
    template = inst.template
    if template.spec is None or active.token_index <= template.opcode_token_index:
        return None
    specs, active_index = _list_parameters(inst, active.token_index)
    if active_index is None:
        return None
    label = reference.format_synopsis(template.spec, [])
    offsets = []
    for spec in specs:
        if spec.kind.name in NESTED_OPCODE_KINDS and template.extended:
            text = template.extended.name
        else:
            text = reference.format_operand_label(spec)
        label += f" {text}"
        offsets.append((len(label) - len(text), len(label)))
    summary = reference.get_summary(template.extended or template.spec, find_imported_set(inst) or CORE)
    return SignatureHelp(label, offsets, active_index, summary)


def _list_parameters(inst: Instruction, token_index: int) -> tuple[list[OperandSpec], int | None]:
    """Return each operand of `inst` once, even if it repeats, and the index of the one at `token_index`."""
    specs_by_identity: dict[int, OperandSpec] = {}
    active_index = None
    for slot in iter_operand_slots(inst):
        if id(slot.spec) in specs_by_identity and slot.token_index > token_index:
            break
        specs_by_identity[id(slot.spec)] = slot.spec
        if slot.token_index == token_index:
            active_index = [*specs_by_identity].index(id(slot.spec))
    return [*specs_by_identity.values()], active_index
