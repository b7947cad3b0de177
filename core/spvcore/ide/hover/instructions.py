"""The parts of a hover that describe a whole instruction: its WGSL and its binary encoding."""

from ...binary.assembler import encode_instruction
from ...model import Instruction, Symbol
from ..binary_locations import BinaryIndex
from ..common.markdown import Property, format_code_block
from ..document import Document
from .id_numbers import IdNumberIndex

MAX_WORD_COUNT = 12
MAX_WGSL_LINE_COUNT = 200


def format_wgsl_preview(document: Document, inst: Instruction) -> str | None:
    if not document.can_translate or not (text := document.analysis.translator.preview_instruction(inst)):
        return None
    *lines, remainder = text.rstrip("\n").split("\n", MAX_WGSL_LINE_COUNT)
    remaining_count = remainder.count("\n") + 1
    lines.append(f"// {remaining_count} more lines" if remaining_count > 1 else remainder)
    return format_code_block("\n".join(lines), "wgsl")


def describe_encoding(document: Document, inst: Instruction, symbol: Symbol | None = None) -> list[Property]:
    """Return the binary words and offset of `inst`, and the id number of `symbol` if it is given."""
    if not document.can_translate or not document.has_binary_encoding:
        return []
    numbers = document.get_cache(IdNumberIndex).get_numbers(inst)
    words = [] if inst.template.is_unencodable else encode_instruction(inst, numbers)
    text = " ".join(f"{word:08x}" for word in words[:MAX_WORD_COUNT])
    if len(words) > MAX_WORD_COUNT:
        text += " …"
    index = document.get_cache(BinaryIndex)
    offset = f"`{index.format_offset(inst)}`" if index.has_header else None
    return [("Id number", symbol and numbers[symbol]), ("Byte offset", offset), ("Words", words and f"`{text}`")]
