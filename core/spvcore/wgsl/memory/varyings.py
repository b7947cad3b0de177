"""The lvalues of Input and Output variables."""

from collections.abc import Mapping
from dataclasses import dataclass

from ...grammar.names import BuiltIn
from ...model import Symbol
from ...support.diagnostics import Code
from ..analysis.built_ins import DRAW_PARAMETERS
from ..ast.constructors import make_binary, make_identifier, make_literal, make_u32, make_zero
from ..ast.declarations import VariableDeclaration
from ..ast.expressions import Expression, Global, Identifier, Storage
from ..ast.types import F32, U32, Scalar, WgslType, make_vector_type
from ..builder import FunctionBuilder
from ..errors import UNSUPPORTED_BUILT_IN, ErrorReason, TranslationError
from ..globals.definitions import translate_type
from ..globals.varyings import Varying, get_varyings
from ..operators.polyfills import call_polyfill, get_implicit_input
from ..query import QueryDatabase
from ..unsupported import get_advice
from .lvalues import LValue, ReferenceLValue, SplitLValue, UnsupportedLValue
lazy from .point_size import is_unit_size_write

POINT_SIZE = Code("wgsl-point-size", "The shader sets a point size, but WebGPU's points are always one pixel wide.")

type _LaneBound = tuple[str, int]
"""The value of a built-in, plus an offset."""

_CURRENT_LANE: _LaneBound = BuiltIn.SubgroupLocalInvocationId, 0
_NEXT_LANE: _LaneBound = BuiltIn.SubgroupLocalInvocationId, 1
_LANE_COUNT: _LaneBound = BuiltIn.SubgroupSize, 0
# The first lane in each mask (None for lane 0), and the first after it.
LANE_MASKS: dict[str, tuple[_LaneBound | None, _LaneBound]] = {
    BuiltIn.SubgroupEqMask: (_CURRENT_LANE, _NEXT_LANE),
    BuiltIn.SubgroupGeMask: (_CURRENT_LANE, _LANE_COUNT),
    BuiltIn.SubgroupGtMask: (_NEXT_LANE, _LANE_COUNT),
    BuiltIn.SubgroupLeMask: (None, _NEXT_LANE),
    BuiltIn.SubgroupLtMask: (None, _CURRENT_LANE),
}
_BALLOT = make_vector_type(Scalar.U32, 4)


@dataclass(slots=True)
class _PointSizeLValue(LValue):
    def select_part(self, builder: FunctionBuilder, index: Expression) -> LValue:
        raise TypeError("a point size has no parts")

    def load_value(self, builder: FunctionBuilder) -> Expression:
        return make_literal(1.0, F32)

    def store_value(self, builder: FunctionBuilder, value: Expression) -> None:
        if value.value is not None or not is_unit_size_write(builder.database, builder.inst):
            check_point_size(value)


def check_point_size(value: Expression) -> None:
    if value.value != 1:
        flag = "--ignore-point-size"
        message = f"WebGPU's points are one pixel wide, and this size may not be 1; {flag} drops it"
        raise TranslationError(POINT_SIZE, message, flag=flag)


def describe_unsupported_built_in(varying: Varying) -> ErrorReason:
    flag = "--zero-draw-parameters" if varying.built_in in DRAW_PARAMETERS else None
    advice = f"{flag} reads it as zero" if flag else get_advice(varying.built_in or "")
    message = f"BuiltIn {varying.built_in} is not supported as an {'output' if varying.is_output else 'input'} in WGSL"
    return ErrorReason(UNSUPPORTED_BUILT_IN, f"{message}; {advice}", flag=flag)


def get_global_reference(varying: Varying) -> Identifier:
    """Return the identifier of `varying` as a private variable. Only the entry point writes an input."""
    return make_identifier(
        Global(varying.name, Storage.PRIVATE if varying.is_output else Storage.IMMUTABLE), varying.type
    )


def declare_varyings(
    database: QueryDatabase, variable: Symbol, locals_by_name: Mapping[str, Expression] = frozendict()
) -> LValue:
    """`locals_by_name` has the varyings that are locals of the entry point being translated."""
    varyings, type = get_varyings(database, variable), translate_type(database, variable.type.pointee)
    if varyings[0].member is None:
        return _declare_varying(database, varyings[0], type, locals_by_name)
    parts = (
        _declare_varying(database, varying, type.get_part_type(index), locals_by_name)
        for index, varying in enumerate(varyings)
    )
    return SplitLValue(type, tuple(parts))


def _declare_varying(
    database: QueryDatabase, varying: Varying, type: WgslType, locals_by_name: Mapping[str, Expression]
) -> LValue:
    built_in, options = varying.built_in, database.options
    is_point_size = built_in == BuiltIn.PointSize and varying.is_output
    if is_point_size and not options.ignore_point_size:
        return _PointSizeLValue(type)
    if built_in in LANE_MASKS:
        return ReferenceLValue(type, _build_lane_mask(database, built_in))
    if built_in in DRAW_PARAMETERS and options.zero_draw_parameters:
        return ReferenceLValue(type, make_zero(type))
    if built_in and not varying.built_in_value and not is_point_size:
        return UnsupportedLValue(type, describe_unsupported_built_in(varying))
    if not varying.is_local:
        database.add_declaration(VariableDeclaration(varying.name, varying.type, "private", origin=varying.declaration))
    return ReferenceLValue(type, locals_by_name.get(varying.name) or get_global_reference(varying))


def _build_lane_mask(database: QueryDatabase, built_in: str) -> Expression:
    def build_lanes_below(bound: _LaneBound) -> Expression:
        source, offset = bound
        count = get_implicit_input(database, source)
        limit = make_binary("+", U32, count, make_u32(offset)) if offset else count
        return call_polyfill(database, "lanes_below", _BALLOT, limit)

    start, stop = LANE_MASKS[built_in]
    mask = build_lanes_below(stop)
    return make_binary("^", _BALLOT, mask, build_lanes_below(start)) if start else mask
