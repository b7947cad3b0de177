"""Formats the instructions of a round-trip disassembly, which an editor can load, and assemble to the same bytes."""

import re
from collections.abc import Sequence
from itertools import dropwhile

from ..config.options import Options
from ..model.binary_comments import format_id_comment
from ..syntax.templates import InstructionTemplate
from .decoder import BinaryDecoder, DecodedInstruction
from .friendly_names import IdNames
from .instruction_formatter import InstructionFormatter

_UNSTABLE_CHARACTER = re.compile("[\r\u2028\u2029\ud800-\udfff]")
"""Editors normalize line terminators, and replace bytes that are not UTF-8."""


def format_round_trip_listing(
    instructions: Sequence[DecodedInstruction], decoder: BinaryDecoder, names: IdNames
) -> list[str]:
    """Return a line for each instruction, with an id comment after the definition of each named id."""
    formatter = InstructionFormatter(decoder, names, Options())
    lines = []
    commented_ids = set()
    for template, words in instructions:
        line = formatter.format_instruction(template, words)
        if not template.is_malformed and _UNSTABLE_CHARACTER.search(line):
            line = line.partition('"')[0] + _format_strings_as_raw_words(template, words, names)
        if template.result and not template.is_malformed and "\n" not in line:
            number = words[template.result.token_index]
            if number and number not in commented_ids and names[number] != str(number):
                commented_ids.add(number)
                line = f"{line} {format_id_comment(number)}"
        lines.append(line)
    if any(name != str(number) for number, name in names.items() if number not in commented_ids):
        # An id with no one-line definition cannot have an id comment, so only a numeric name keeps its number.
        return format_round_trip_listing(instructions, decoder, IdNames())
    return lines


def _format_strings_as_raw_words(template: InstructionTemplate, words: Sequence[int], names: IdNames) -> str:
    """Return the operands from the first string on. After one raw word, the assembler reads only ids and raw words."""
    tokens = []
    for operand in dropwhile(lambda operand: operand.spec.kind.name != "LiteralString", template.operands):
        if operand.spec.kind.is_id:
            tokens.append(f"%{names[words[operand.token_index]]}")
        else:
            tokens += (f"!{word:#x}" for word in operand.encoded)
    return " ".join(tokens)
