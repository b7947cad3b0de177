"""The byte offsets of instructions, and their use in diagnostics."""

import re
from collections.abc import Iterable
from itertools import accumulate
from operator import attrgetter

from ..model import Module, Symbol, UnresolvedDiagnostic
from ..model.binary_comments import find_binary_header, read_id_comments
from ..support.diagnostics import Range
from .header import Header
from .reader import BinaryReader

_ID_NAME = re.compile(r"%\w+")


def compute_word_offsets(module: Module) -> list[int]:
    """Return the offset in words of each instruction, by its index, followed by the length of the binary."""
    word_counts = map(len, map(attrgetter("template.encoding"), module.instructions))
    return [*accumulate(word_counts, initial=len(Header._fields))]


def format_byte_offset(word_offset: int) -> str:
    return f"{4 * word_offset:#x}"


def find_byte_ranges(module: Module, ranges: Iterable[Range]) -> dict[Range, range]:
    """Return the bytes of the instruction at the start of each of `ranges` that has one."""
    offsets = compute_word_offsets(module)
    locations = ((span, module.source.find_instruction_at(span.start)) for span in ranges)
    indexes = ((span, module.source.get_index(location[0])) for span, location in locations if location)
    return {span: range(4 * offsets[index], 4 * offsets[index + 1]) for span, index in indexes}


def add_binary_locations(
    diagnostics: list[UnresolvedDiagnostic], module: Module, data: bytes | None
) -> list[UnresolvedDiagnostic]:
    """End each error and warning with its byte offset and the numbers of its named ids.

    That needs `module` to be a round-trip disassembly, or the unedited disassembly of `data`.
    """
    if not any(map(_has_binary_location, diagnostics)) or not (data or find_binary_header(module.source)):
        return diagnostics
    offsets = compute_word_offsets(module)
    numbers = _read_id_numbers(module, data, offsets) if data else read_id_comments(module.source)
    numbers_by_name = {symbol.name: number for symbol, number in numbers.items() if symbol.name != f"%{number}"}

    def add_location(diagnostic: UnresolvedDiagnostic) -> UnresolvedDiagnostic:
        inst = diagnostic.span.instruction
        if inst is None or not _has_binary_location(diagnostic):
            return diagnostic
        names = dict.fromkeys(_ID_NAME.findall(diagnostic.message))
        details = [f"{name} is id {numbers_by_name[name]}" for name in names if name in numbers_by_name]
        details.append(f"byte offset {format_byte_offset(offsets[module.source.get_index(inst)])}")
        return diagnostic._replace(message=f"{diagnostic.message} ({', '.join(details)})")

    return [*map(add_location, diagnostics)]


def _read_id_numbers(module: Module, data: bytes, offsets: list[int]) -> dict[Symbol, int]:
    words = BinaryReader(data).words
    return {
        inst.ids[~placeholder]: number
        for inst, start, stop in zip(module.instructions, offsets, offsets[1:], strict=False)
        for placeholder, number in zip(inst.template.encoding, words[start:stop], strict=False)
        if placeholder < 0
    }


def _has_binary_location(diagnostic: UnresolvedDiagnostic) -> bool:
    inst = diagnostic.span.instruction
    return inst is not None and not inst.template.is_unencodable and diagnostic.code.severity != "hint"
