"""Finds the OpName instructions that disagree with the name of their id."""

from ...grammar import Op
from ...model import Instruction, Symbol
from .descriptions import is_numeric_id


def find_outdated_names(symbol: Symbol, id_name: str) -> list[Instruction]:
    """Return each OpName of `symbol` whose string is not `id_name` without its `%`. A number is not a name."""
    names = (inst for inst in symbol.annotations if inst.op == Op.Name and not inst.template.is_malformed)
    written = (inst for inst in names if inst.template.tokens[-1].startswith('"') and len(inst.template.operands) == 2)
    return [] if is_numeric_id(id_name) else [inst for inst in written if inst.operands[1] != id_name[1:]]
