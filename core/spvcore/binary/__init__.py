"""The assembler and the disassembler."""

from .assembler import assemble
from .disassembler import disassemble
from .reader import BinaryReader, find_truncation, is_binary

__all__ = ["BinaryReader", "assemble", "disassemble", "find_truncation", "is_binary"]
