"""Declares workgroup variables.

WGSL allows an override as the length of only the outermost array of a workgroup variable, so nested arrays are
flattened down to the last one whose length is an override.
"""

from dataclasses import dataclass
from functools import reduce

from ...grammar import Op
from ...grammar.names import Decoration, ExecutionModel
from ...model import Symbol, Type
from ..analysis.spec_ids import find_required_dependency
from ..ast.constructors import cast_signedness, get_latest_stage, make_binary, make_identifier
from ..ast.declarations import VariableDeclaration
from ..ast.expressions import EvaluationStage, Expression, Global, Storage
from ..ast.types import U32, Scalar, make_array_type
from ..builder import FunctionBuilder
from ..errors import BAD_SPEC, UNSUPPORTED_RESOURCE, TranslationError
from ..globals.definitions import translate_constant, translate_type
from ..globals.layout import find_stored_type, has_concurrent_access
from ..globals.names import get_global_name
from ..globals.types import check_array_lengths, get_type_id
from ..operators.folding import defer_to_runtime
from ..operators.integers import convert_to_index
from ..query import QueryDatabase
from .lvalues import LValue, ReferenceLValue

_WHOLE_ACCESS_MESSAGE = "An array whose length is an override cannot be copied in WGSL; set the length with --spec"


@dataclass(slots=True)
class _OverrideArrayLValue(LValue):
    """A flattened array, or one of its rows. It can only be indexed."""

    flattened: LValue
    lengths: tuple[Expression, ...]
    """Of the dimensions that are not yet indexed."""
    row_index: Expression | None = None

    def select_part(self, builder: FunctionBuilder, index: Expression) -> LValue:
        if self.row_index is not None and self.row_index.value != 0:
            row_start = make_binary("*", U32, cast_signedness(self.row_index, Scalar.U32), self.lengths[0])
            index = make_binary("+", U32, row_start, cast_signedness(index, Scalar.U32))
        elif index.value != 0:
            # An index that is known at pipeline creation must be in bounds then, even in code that never runs.
            index = defer_to_runtime(builder.database, index)
        if len(self.lengths) > 1:
            return _OverrideArrayLValue(self.type, self.flattened, self.lengths[1:], index)
        return self.flattened.select_part(builder, index)

    def load_value(self, builder: FunctionBuilder) -> Expression:
        raise TranslationError(BAD_SPEC, _WHOLE_ACCESS_MESSAGE)

    def store_value(self, builder: FunctionBuilder, value: Expression) -> None:
        raise TranslationError(BAD_SPEC, _WHOLE_ACCESS_MESSAGE)


def declare_workgroup_variable(database: QueryDatabase, variable: Symbol) -> LValue:
    inst, name = database.get_definition(variable), get_global_name(database, variable)
    inner, lengths = _flatten_override_dimensions(database, variable.type.pointee)
    type = translate_type(database, inner)
    check_array_lengths(database, type, variable)
    if lengths:
        # The declaration's `element_count` replaces this length.
        type = make_array_type(type, 1)
    stored = find_stored_type(database, variable, type) if has_concurrent_access(database, variable) else type
    if stored is None or database.get_decorations(variable).has(Decoration.Aliased):
        message = "Workgroup variables cannot alias or have an explicit layout in WGSL; use one variable with no layout"
        raise TranslationError(UNSUPPORTED_RESOURCE, message, inst)
    if database.get_execution_models(database.get_referrers(variable)) & {
        ExecutionModel.Vertex,
        ExecutionModel.Fragment,
    }:
        message = "WGSL has workgroup variables only in compute shaders; use a Private variable"
        raise TranslationError(UNSUPPORTED_RESOURCE, message, inst)
    count = reduce(lambda left, right: make_binary("*", U32, left, right), lengths) if lengths else None
    database.add_declaration(VariableDeclaration(name, stored, "workgroup", element_count=count, origin=inst))
    lvalue = ReferenceLValue(type, make_identifier(Global(name, Storage.SHARED), stored))
    return _OverrideArrayLValue(type, lvalue, lengths) if lengths else lvalue


def _flatten_override_dimensions(database: QueryDatabase, type: Type) -> tuple[Type, tuple[Expression, ...]]:
    """Return the element type and lengths of the arrays in `type`, down to the last that needs an override."""
    dimensions: list[tuple[Type, Symbol]] = []
    element = type
    while element.op == Op.TypeArray:
        length = database.get_definition(get_type_id(element)).operands[1]
        element = element.element
        dimensions.append((element, length))
    while dimensions and find_required_dependency(database, dimensions[-1][1]) is None:
        dimensions.pop()
    constants = (convert_to_index(database, translate_constant(database, length)) for _, length in dimensions)
    lengths = tuple(cast_signedness(constant, Scalar.U32) for constant in constants)
    if get_latest_stage(lengths) is not EvaluationStage.OVERRIDE:
        return type, ()
    return dimensions[-1][0], lengths
