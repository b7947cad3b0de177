"""Describes Input and Output variables.

SPIR-V's are global; WGSL's are an entry point's parameters and result. One that only entry points access is a local of
each, and any other is a private variable that they copy in or out.

Terms:
    varying: an Input or Output variable, or one member of a block of built-ins such as gl_PerVertex.
"""

from typing import NamedTuple

from ...grammar.names import StorageClass
from ...model import Instruction, Symbol
from ..analysis.built_ins import BUILT_IN_INPUTS, BUILT_IN_OUTPUTS, BuiltInValue
from ..analysis.interface import get_built_in_decorations, is_entry_point_local
from ..ast.constructors import cast_signedness, extract_part
from ..ast.expressions import Expression
from ..ast.types import WgslType
from ..query import QueryDatabase, query
from .definitions import translate_initializer, translate_type
from .names import get_global_name


class Varying(NamedTuple):
    variable: Symbol
    declaration: Instruction
    """The OpVariable that defines `variable`."""
    member: int | None
    name: str
    type: WgslType
    """For a built-in, the type that WGSL gives it, which may differ from the SPIR-V's in signedness."""
    is_output: bool
    is_local: bool
    built_in: str | None
    """Its BuiltIn decoration."""
    built_in_value: BuiltInValue | None
    """None if it is not a built-in, or is one that WGSL lacks."""


@query
def get_varyings(database: QueryDatabase, variable: Symbol) -> tuple[Varying, ...]:
    declaration = database.get_definition(variable)
    pointer = declaration.type
    whole_type, is_output = translate_type(database, pointer.pointee), pointer.storage_class == StorageClass.Output
    is_local = is_entry_point_local(database, variable)
    varyings = []
    for member, built_in in get_built_in_decorations(database, variable).items():
        type = whole_type if member is None else whole_type.get_part_type(member)
        value = (BUILT_IN_OUTPUTS if is_output else BUILT_IN_INPUTS).get(built_in or "")
        if value and value.type and type.is_scalar_or_vector:
            type = value.type
        name = get_global_name(database, variable if member is None else (variable, member))
        varyings.append(Varying(variable, declaration, member, name, type, is_output, is_local, built_in, value))
    return tuple(varyings)


def get_initial_value(database: QueryDatabase, varying: Varying) -> Expression | None:
    value = translate_initializer(database, varying.variable)
    if value and varying.member is not None:
        value = extract_part(value, varying.member)
    return value and cast_signedness(value, varying.type.scalar)
