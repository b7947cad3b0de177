"""Builds a module's model from the words of a binary, which is faster than parsing its disassembly."""

from ..model import UNKNOWN, Instruction, Module, Symbol
from ..model.incremental.source import SymbolTable
from .decoder import BinaryDecoder
from .reader import BinaryReader


class _SymbolsByNumber(dict[int, Symbol]):
    def __init__(self, symbols: SymbolTable) -> None:
        self._symbols = symbols

    def __missing__(self, number: int) -> Symbol:
        name = f"%{number}"
        symbol = self[number] = self._symbols[name] = Symbol(name)
        return symbol


def load_binary(reader: BinaryReader, module: Module) -> bool:
    """Load the instructions of `reader` into the empty `module`, whose grammar must be active.

    Return False if an instruction cannot be decoded or an id is unknown: only the parser can report the cause.
    """
    read_instruction = BinaryDecoder().read_instruction
    symbols = _SymbolsByNumber(module.symbols)
    instructions = []
    for order_key, words in enumerate(reader.instructions):
        template = read_instruction(words)
        if template.is_malformed:
            return False
        ids = [symbols[words[index]] for index in template.id_word_indexes]
        instructions.append(Instruction(template, ids, order_key))
    module.load_instructions(instructions, reader.header.version)
    module.run_pending_updates()
    return UNKNOWN not in [symbol.info for symbol in symbols.values()]
