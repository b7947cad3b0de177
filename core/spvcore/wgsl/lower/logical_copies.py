"""Converts between types that match logically, as OpCopyLogical does.

A struct may contain one type many times, so a large struct is converted by a function for its pair of types.
"""

from ...model import Symbol
from ..ast.constructors import make_index_access, make_runtime_call
from ..ast.declarations import FunctionDeclaration, FunctionParameter
from ..ast.expressions import Expression, Local, Storage
from ..ast.types import WgslType, is_same_type
from ..builder import FunctionBuilder
from ..globals.definitions import translate_type
from ..globals.identifiers import get_copy_function_name
from ..memory.lvalues import build_composite
from ..passes import run_passes
from ..query import QueryDatabase, query

_MAX_INLINE_STRUCT_SIZE = 64
"""In bytes."""


def convert_logically(builder: FunctionBuilder, value: Expression, type: WgslType) -> Expression:
    """Convert `value`, which may be used many times, to the logically matching `type`."""
    if is_same_type(value.type, type):
        return value
    if value.type.symbol and type.symbol and type.size > _MAX_INLINE_STRUCT_SIZE:
        return make_runtime_call(_declare_copy_function(builder.database, value.type.symbol, type.symbol), type, value)
    return _convert_parts(builder, value, type)


def _convert_parts(builder: FunctionBuilder, value: Expression, type: WgslType) -> Expression:
    def convert_part(index: Expression) -> Expression:
        return convert_logically(builder, make_index_access(value, index), type.get_part_type(index.value))

    return build_composite(builder, type, convert_part)


@query
def _declare_copy_function(database: QueryDatabase, source_struct: Symbol, target_struct: Symbol) -> str:
    """Declare the function that converts `source_struct` to `target_struct`, and return its name."""
    source, target = (
        translate_type(database, database.get_definition(struct).ids[0].declared_type)
        for struct in (source_struct, target_struct)
    )
    builder = FunctionBuilder(database, None)
    builder.begin_instruction(database.get_definition(target_struct))
    parameter = Local(source, Storage.IMMUTABLE, "value", is_declared=True)
    builder.emit_return(_convert_parts(builder, builder.add_local(parameter), target))
    run_passes(builder.body, builder.names)
    name = get_copy_function_name(source.name, target.name)
    database.add_declaration(FunctionDeclaration(name, [FunctionParameter(parameter)], target, builder.body.statements))
    return name
