"""Splits a binary into its header and instructions, and finds the errors that only the binary form can have."""

import codecs
import struct
from collections.abc import Sequence

from ..grammar import get_core_set
from ..model.settings import VERSIONS
from ..support.diagnostics import Code, Error, make_file_error
from .header import MAGIC, Header

BAD_BINARY = Code(
    "bad-binary",
    "A .spv file is truncated, lacks the SPIR-V magic number, or has an invalid version or id bound. "
    "A consumer cannot load it, whatever its instructions are.",
)

_BYTE_ORDERS = {struct.pack(f"{order}I", MAGIC): order for order in "<>"}
_HEADER_WORD_COUNT = len(Header._fields)


def is_binary(data: bytes) -> bool:
    return data[:4] in _BYTE_ORDERS


def find_truncation(data: bytes) -> Error | None:
    """Return a bad-binary error if the binary `data` ends within its header, an instruction or a word."""
    try:
        return BinaryReader(data).find_truncation() if is_binary(data) else None
    except Error as error:
        return error


def describe_excessive_bound(bound: int, max_id_bound: int) -> str:
    return f"The header's id bound is {bound:,}, but the limit is {max_id_bound:,} (--max-id-bound)"


class BinaryReader:
    def __init__(self, data: bytes) -> None:
        """Raise Error if `data` has no complete header."""
        if not is_binary(data):
            raise _create_magic_number_error(data)
        self._byte_count = len(data)
        if len(data) < 4 * _HEADER_WORD_COUNT:
            raise self._create_truncation_error("its header")
        byte_order = _BYTE_ORDERS[data[:4]]
        self.words = words = struct.unpack_from(f"{byte_order}{len(data) // 4}I", data)
        self.is_big_endian = byte_order == ">"
        self.header = Header(*words[:_HEADER_WORD_COUNT])
        self.instructions = _split_instructions(words)
        """The words of each instruction. The last may have fewer than it declares."""
        self.trailing_bytes = data[4 * len(words) :]

    def find_truncation(self) -> Error | None:
        for words in self.instructions[-1:]:
            word_count, opcode = divmod(words[0], 1 << 16)
            if len(words) < word_count:
                name = get_core_set().by_opcode.get(opcode, f"opcode {opcode}")
                part = f"an instruction ({name}) that has {len(words)} of its {word_count} words"
                return self._create_truncation_error(part)
        return self._create_truncation_error("a word") if self.trailing_bytes else None

    def find_error(self, max_id_bound: int) -> Error | None:
        """Return an error for truncation, an invalid version word, or an id out of bounds."""
        return self.find_truncation() or self._find_version_error() or self._find_bound_error(max_id_bound)

    def _find_version_error(self) -> Error | None:
        header = self.header
        if header.is_version_well_formed and header.version in VERSIONS:
            return None
        oldest, newest = (Header.from_version(version, 0).version_word for version in (VERSIONS[0], VERSIONS[-1]))
        message = (
            f"The header's version word is {header.version_word:#010x}, which encodes no SPIR-V version: "
            f"those are 0x00MMmm00, from {oldest:#010x} to {newest:#010x}"
        )
        return make_file_error(BAD_BINARY, message)

    def _find_bound_error(self, max_id_bound: int) -> Error | None:
        bound = self.header.bound
        if bound > max_id_bound:
            return make_file_error(BAD_BINARY, describe_excessive_bound(bound, max_id_bound))
        specs = get_core_set().by_opcode
        for instruction_index, words in enumerate(self.instructions):
            spec = specs.get(words[0] & 0xFFFF)
            if spec and 0 < (index := spec.result_word_index) < len(words) and not 0 < words[index] < bound:
                offset = _HEADER_WORD_COUNT + sum(map(len, self.instructions[:instruction_index]))
                message = (
                    f"The result id of {spec.name} is {words[index]}, "
                    f"but must be greater than 0 and less than the header's bound, {bound} "
                    f"(byte offset {4 * offset:#x})"
                )
                return make_file_error(BAD_BINARY, message)
        return None

    def _create_truncation_error(self, part: str) -> Error:
        message = f"The binary is truncated: it ends after {self._byte_count} bytes, within {part}"
        return make_file_error(BAD_BINARY, message)


def _create_magic_number_error(data: bytes) -> Error:
    actual = f"begins with the bytes {data[:4].hex(' ')}" if data else "is empty"
    if data.startswith(codecs.BOM_UTF16_LE):
        actual += ": it was saved as UTF-16 text, the default of PowerShell's >"
    message = f"A SPIR-V binary begins with the magic number {MAGIC:#010x}, but this file {actual}"
    return make_file_error(BAD_BINARY, message)


def _split_instructions(words: Sequence[int]) -> list[Sequence[int]]:
    chunks = []
    start, word_count = _HEADER_WORD_COUNT, len(words)
    while start < word_count:
        stop = start + (words[start] >> 16 or 1)
        chunks.append(words[start:stop])
        start = stop
    return chunks
