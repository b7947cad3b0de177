"""The keys by which instructions and ids are compared."""

from collections.abc import Hashable, Mapping

from ..grammar import Op
from ..model import Instruction, Symbol

type IdMap = Mapping[Symbol, Symbol]
"""The old id for each new id that has one."""


def get_shape(inst: Instruction) -> tuple[int, ...]:
    """Return the opcode and literals of `inst`, with a placeholder for each id."""
    return tuple(inst.template.encoding)


def get_identity(inst: Instruction, old_by_new: IdMap) -> Hashable:
    """Return a key that is equal for an instruction and its unchanged counterpart."""
    return get_shape(inst), *[old_by_new.get(symbol, symbol) for symbol in inst.ids]


def get_name(symbol: Symbol) -> str | None:
    """Return the first OpName or entry point name of `symbol`."""
    if not symbol.annotations:
        return None
    naming = (inst for inst in symbol.annotations if inst.op in (Op.Name, Op.EntryPoint))
    return next((value for inst in naming for value in inst.operands if type(value) is str and value), None)


def get_decorations(symbol: Symbol) -> Hashable:
    return frozenset(get_shape(inst) for inst in symbol.annotations if inst.op not in (Op.Name, Op.MemberName))


def get_opcode_and_name(inst: Instruction) -> Hashable:
    name = inst.result and get_name(inst.result)
    return name and (inst.op, name)
