"""Declares and calls polyfills: functions and variables that WGSL lacks, from the templates in printer/polyfills/."""

from ...grammar.names import BuiltIn
from ..analysis.built_ins import BUILT_IN_INPUTS
from ..ast.constructors import make_identifier, make_runtime_call
from ..ast.declarations import PolyfillDeclaration
from ..ast.expressions import Effect, Expression, Global, Identifier, Storage
from ..ast.types import U32, WgslType
from ..printer.templates import get_instance_name, get_template_dependencies
from ..query import QueryDatabase, query

IMPLICIT_INPUT_VARIABLES = {
    BuiltIn.SubgroupSize: "lane_count",
    BuiltIn.SubgroupLocalInvocationId: "subgroup_lane_id",
    BuiltIn.FragCoord: "subpass_position",
}
"""The private variables into which an entry point copies the built-ins that some lowerings read."""


@query
def declare_polyfill(database: QueryDatabase, template: str, type: WgslType, operation: str = "") -> str:
    """Declare the instantiation of `template` for `type`, and return its name."""
    for dependency in get_template_dependencies(template):
        declare_polyfill(database, dependency, type)
    name = get_instance_name(template, type, operation)
    database.add_declaration(PolyfillDeclaration(name, template, type, operation))
    return name


def call_polyfill(
    database: QueryDatabase, template: str, result: WgslType, *arguments: Expression, effect: Effect = Effect.NONE
) -> Expression:
    """Call the instantiation of `template` for the type of the first argument."""
    return make_runtime_call(declare_polyfill(database, template, arguments[0].type), result, *arguments, effect=effect)


def get_polyfill_variable(
    database: QueryDatabase, template: str, type: WgslType, storage: Storage = Storage.IMMUTABLE
) -> Identifier:
    return make_identifier(Global(declare_polyfill(database, template, type), storage), type)


def get_implicit_input(database: QueryDatabase, built_in: str) -> Identifier:
    return get_polyfill_variable(database, IMPLICIT_INPUT_VARIABLES[built_in], BUILT_IN_INPUTS[built_in].type or U32)
