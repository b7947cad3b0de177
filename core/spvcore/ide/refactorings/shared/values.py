"""Selects a value whose uses can be replaced, and replaces them."""

from ....grammar import Op
from ....model import Instruction, Symbol, Type
from ....model.opcodes import SCALAR_OPS, VECTOR_OPS
from ...document import Cursor
from .effects import has_users, is_pure, iter_users
from .rewrite import Rewrite

_DATA_OPS = SCALAR_OPS | VECTOR_OPS | {Op.TypeMatrix, Op.TypeArray, Op.TypeStruct}


def find_local_value(cursor: Cursor) -> Instruction | None:
    """Return the definition of the used local value under `cursor`, or else of its instruction's result.

    A module-level value is excluded, because many operands must be constants.
    """
    for symbol in (cursor.symbol, cursor.instruction.result):
        inst = symbol and symbol.definition
        if symbol and inst and inst.function and inst.op != Op.Function and symbol.type:
            return inst if has_users(symbol) else None
    return None


def is_data_type(type: Type) -> bool:
    """Whether any instruction may produce a value of `type`. The origin of a pointer or an image is restricted."""
    return all(nested.op in _DATA_OPS for nested in type.contained_types)


def replace_value(rewrite: Rewrite, symbol: Symbol, name: str) -> Rewrite:
    """Replace the uses of `symbol` with `name`, and delete its definition unless that has a side effect."""
    rewrite.replace_id(iter_users(symbol), symbol, name)
    if symbol.definition and is_pure(symbol.definition):
        rewrite.deleted.add(symbol.definition)
    return rewrite
