"""Operands that may be integers of any width."""

from ...model import Symbol
from ..ast.expressions import Expression
from ..builder import FunctionBuilder
from ..operators.integers import convert_to_index, restore_emulated_type


def get_typed_operand(builder: FunctionBuilder, operand: Symbol) -> Expression:
    """Return the value of `operand`, with the `emulated` scalar that `operators.integers` needs."""
    value, type = builder.get_operand(operand), operand.type
    return restore_emulated_type(value, builder.translate_type(type)) if type.scalar.is_int else value


def get_index_operand(builder: FunctionBuilder, operand: Symbol) -> Expression:
    """Return the value of an index or count as an i32 or u32."""
    return convert_to_index(builder.database, get_typed_operand(builder, operand))
