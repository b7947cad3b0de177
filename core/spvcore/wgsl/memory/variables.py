"""Declares module-level variables, by storage class."""

from collections.abc import Callable

from ...grammar import Op
from ...grammar.names import StorageClass
from ...model import Symbol
from ..analysis.usage import is_handle_type
from ..ast.constructors import make_identifier
from ..ast.declarations import VariableDeclaration
from ..ast.expressions import EvaluationStage, Global, Storage
from ..errors import UNSUPPORTED_RESOURCE, TranslationError, make_malformed_error
from ..globals.definitions import translate_initializer, translate_type
from ..globals.names import get_global_name
from ..globals.types import check_array_lengths
from ..query import QueryDatabase, query
from .buffers import declare_buffer, declare_push_constants
from .handles import declare_handle
from .lvalues import LValue, ReferenceLValue
from .varyings import declare_varyings
from .workgroup import declare_workgroup_variable


@query
def declare_global_variable(database: QueryDatabase, variable: Symbol) -> LValue:
    """Declare `variable`, and return what it points to."""
    inst, storage_class = database.get_definition(variable), variable.type.storage_class
    if inst.op != Op.Variable or not storage_class:
        raise make_malformed_error(f"{variable.name} is not a valid variable")
    if storage_class not in _DECLARERS:
        message = f"The storage class {storage_class} is not supported in WGSL; use a buffer or a Private variable"
        raise TranslationError(UNSUPPORTED_RESOURCE, message, inst)
    return _DECLARERS[storage_class](database, variable)


def _declare_private_variable(database: QueryDatabase, variable: Symbol) -> LValue:
    name, type = get_global_name(database, variable), translate_type(database, variable.type.pointee)
    check_array_lengths(database, type, variable)
    initializer = translate_initializer(database, variable)
    if initializer and initializer.stage is EvaluationStage.RUNTIME:
        # Each entry point assigns it instead.
        initializer = None
    origin = database.get_definition(variable)
    database.add_declaration(VariableDeclaration(name, type, "private", initializer=initializer, origin=origin))
    return ReferenceLValue(type, make_identifier(Global(name, Storage.PRIVATE), type))


def _declare_uniform_constant(database: QueryDatabase, variable: Symbol) -> LValue:
    if is_handle_type(variable.type):
        return declare_handle(database, variable)
    check_array_lengths(database, translate_type(database, variable.type.pointee), variable)
    message = "WGSL has no uniforms outside a buffer; move this one into a Uniform block"
    raise TranslationError(UNSUPPORTED_RESOURCE, message, database.find_definition(variable))


_DECLARERS: dict[str, Callable[[QueryDatabase, Symbol], LValue]] = {
    StorageClass.Private: _declare_private_variable,
    StorageClass.Workgroup: declare_workgroup_variable,
    StorageClass.Uniform: declare_buffer,
    StorageClass.StorageBuffer: declare_buffer,
    StorageClass.PushConstant: declare_push_constants,
    StorageClass.UniformConstant: _declare_uniform_constant,
    StorageClass.Input: declare_varyings,
    StorageClass.Output: declare_varyings,
}
