"""Where the ids and instructions of a document are in its binary, and navigation by id number or byte offset."""

import re
from bisect import bisect_right
from functools import cached_property

from ..binary.assembler import compute_id_numbers
from ..binary.locations import compute_word_offsets, format_byte_offset
from ..model import Changes, Instruction, Module, Symbol
from ..model.binary_comments import find_binary_header, read_id_comments
from ..support.diagnostics import Range
from ..support.messages import truncate_text
from .common.ranges import get_name_range
from .document import Document, OperationRejected

_ID_NUMBER = re.compile(r"%?(\d{1,10})", re.A)
_BYTE_OFFSET = re.compile(r"@?0x([0-9a-f]{1,16})|@(\d{1,10})", re.A | re.I)


class BinaryIndex:
    """Each property is computed on first use after an edit. The module must be up to date."""

    def __init__(self, module: Module) -> None:
        self._module = module
        module.listeners.append(self._clear_properties)

    @cached_property
    def has_header(self) -> bool:
        return find_binary_header(self._module.source) is not None

    @cached_property
    def commented_numbers(self) -> dict[Symbol, int]:
        return read_id_comments(self._module.source) if self.has_header else {}

    @cached_property
    def word_offsets(self) -> list[int]:
        return compute_word_offsets(self._module)

    def format_offset(self, inst: Instruction) -> str:
        return format_byte_offset(self.word_offsets[self._module.source.get_index(inst)])

    def _clear_properties(self, _: Changes) -> None:
        for name in ("has_header", "commented_numbers", "word_offsets"):
            vars(self).pop(name, None)


def find_binary_location(document: Document, query: str) -> Range:
    """Find an id number (`%12` or `12`) or a byte offset (`0x1a4` or `@420`), or raise OperationRejected."""
    match = _ID_NUMBER.fullmatch(query.strip())
    if not document.has_binary_encoding:
        inst = _find_listed_id(document.module, f"%{match[1]}" if match else query.strip())
    elif match:
        inst = _find_id(document.module, int(match[1]))
    elif match := _BYTE_OFFSET.fullmatch(query.strip()):
        inst = _find_offset(document, int(match[1], 16) if match[1] else int(match[2]))
    else:
        raise OperationRejected(
            f"Expected an id number (%12) or a byte offset (0x1a4 or @420), but got '{truncate_text(query)}'"
        )
    return document.encode_range(get_name_range(document.module, inst))


def _find_id(module: Module, number: int) -> Instruction:
    """Return the definition of the id `number`, or its first use if it has none."""
    for symbol, actual in compute_id_numbers(module).items():
        if actual == number:
            return symbol.definition or min(symbol.occurrences)
    raise OperationRejected(f"No id has the number {number}")


def _find_listed_id(module: Module, name: str) -> Instruction:
    """A side of a comparison has no binary, but its numeric ids are named by the numbers of the left module."""
    if (symbol := module.symbols.get(name)) and symbol.definition:
        return symbol.definition
    raise OperationRejected(
        f"This side of the comparison has no '{truncate_text(name)}'. Find offsets and named ids in the file itself"
    )


def _find_offset(document: Document, byte_offset: int) -> Instruction:
    offsets = document.get_cache(BinaryIndex).word_offsets
    index = bisect_right(offsets, byte_offset // 4) - 1
    if not 0 <= index < len(document.module.instructions):
        start, stop = map(format_byte_offset, (offsets[0], offsets[-1]))
        raise OperationRejected(f"Byte offset {byte_offset:#x} is outside the instructions, from {start} up to {stop}")
    return document.module.instructions[index]
