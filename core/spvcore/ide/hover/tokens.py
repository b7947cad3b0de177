"""The hover of a token that is not an id: an opcode, an extended instruction, an enumerant or a literal."""

from ...grammar import CORE, Enumerant, InstructionSet, InstructionSpec, OperandKind
from ...model import Instruction
from ...support.messages import pluralize
from ...syntax.expected_operands import get_number_type
from ...syntax.float_formats import FORMATS
from ...syntax.numbers import NumberType
from ...syntax.templates import ParsedOperand
from ..common import reference
from ..common.markdown import Property, format_code, format_code_block, format_properties
from ..common.operands import NESTED_OPCODE_KINDS, find_imported_set, find_operand_context, find_operand_slot
from ..document import Document
from .instructions import describe_encoding, format_wgsl_preview
from .source_lines import format_source_line


def describe_opcode(document: Document, inst: Instruction) -> list[str | None]:
    """Return the paragraphs of the hover of the opcode of `inst`."""
    return _describe_instruction(document, inst, inst.template.spec, CORE) if inst.template.spec else []


def describe_operand(document: Document, inst: Instruction, token_index: int) -> list[str | None]:
    """Return the paragraphs of the hover of the literal or enumerant at `token_index`."""
    if (slot := find_operand_slot(inst, token_index)) is None:
        return []
    template = inst.template
    kind = slot.spec.kind
    if template.extended and kind.name in NESTED_OPCODE_KINDS:
        return _describe_instruction(document, inst, template.extended, find_imported_set(inst) or CORE)
    if enumerants := [kind.by_name[name] for name in template.tokens[token_index].split("|") if name in kind.by_name]:
        paragraphs = [paragraph for enumerant in enumerants for paragraph in _describe_enumerant(enumerant, kind)]
        return [*paragraphs, f"[Specification]({reference.get_operand_kind_url(kind, find_imported_set(inst))})"]
    literal = next((operand for operand in template.operands if operand.token_index == token_index), None)
    if literal is None or kind.category != "Literal":
        return []
    title = f"{format_code(slot.spec.title)} of {format_code(slot.parent_enumerant or template.op)}"
    properties = _describe_string(literal) if isinstance(literal.value, str) else _describe_number(inst, literal)
    return [title, format_properties(properties)]


def _describe_instruction(
    document: Document, inst: Instruction, spec: InstructionSpec, instruction_set: InstructionSet
) -> list[str | None]:
    properties = [*reference.describe_requirement(spec.requirement), ("Opcode", str(spec.opcode))]
    return [
        format_wgsl_preview(document, inst),
        format_code_block(reference.format_synopsis(spec), "spvasm"),
        reference.get_summary(spec, instruction_set),
        format_properties([*properties, *describe_encoding(document, inst)]),
        format_source_line(document.module, inst),
        f"[Specification]({reference.get_instruction_url(spec, instruction_set)})",
    ]


def _describe_enumerant(enumerant: Enumerant, kind: OperandKind) -> list[str]:
    value = f"{enumerant.value:#x}" if kind.is_mask else str(enumerant.value)
    requirements = reference.describe_requirement(enumerant.requirement, is_capability=kind.name == "Capability")
    return [
        format_code_block(reference.format_synopsis(enumerant), "spvasm"),
        format_properties([(kind.name, value), *requirements]),
    ]


def _describe_string(literal: ParsedOperand) -> list[Property]:
    return [("Value", format_code(literal.value)), ("Size", pluralize(len(literal.encoded), "word"))]


def _describe_number(inst: Instruction, literal: ParsedOperand) -> list[Property]:
    encoded_width = 32 * len(literal.encoded)
    type = get_number_type(literal.spec, find_operand_context(inst)) or NumberType(encoded_width)
    width = min(type.width, encoded_width)
    bits = sum(word << (32 * index) for index, word in enumerate(literal.encoded)) & ((1 << width) - 1)
    digits = f"{bits:0{width}b}"
    if type.is_float and (float_format := FORMATS.get((type.width, type.encoding))):
        label = "Sign, exponent, fraction"
        groups = [digits[0], digits[1 : -float_format.fraction_bits], digits[-float_format.fraction_bits :]]
    else:
        label = "Binary"
        groups = [digits[start : start + 8] for start in range(0, width, 8)]
    return [
        ("Value", f"`{literal.value!r}`"),
        ("Bits", f"`0x{bits:0{(width + 3) // 4}x}`"),
        (label, f"`{' '.join(groups)}`"),
    ]
