"""Instructions that construct composites, extract their parts, or select between values."""

from itertools import groupby

from ...grammar import Op
from ..ast.constructors import (
    extract_part,
    extract_parts,
    is_zero,
    make_composite,
    make_constant,
    make_conversion,
    make_index_access,
    make_swizzle,
)
from ..ast.expressions import EvaluationStage, Expression
from ..ast.types import U32, Scalar, WgslType, make_array_type
from ..query import QueryDatabase
from .folding import build_operation, defer_to_runtime, guard_index
from .registry import register_operator

UNDEFINED_COMPONENT = 0xFFFFFFFF


@register_operator(Op.CompositeConstruct)
def _build_composite(database: QueryDatabase, type: WgslType, *parts: Expression) -> Expression:
    return make_composite(type, parts)


@register_operator(Op.CompositeExtract)
def _build_extraction(database: QueryDatabase, type: WgslType, composite: Expression, *indexes: int) -> Expression:
    for index in indexes:
        composite = extract_part(composite, index)
    return composite


@register_operator(Op.VectorExtractDynamic)
def _build_dynamic_extraction(
    database: QueryDatabase, type: WgslType, vector: Expression, index: Expression
) -> Expression:
    return make_index_access(vector, guard_index(database, index, vector.type.length))


@register_operator(Op.CompositeInsert)
def _build_insertion(
    database: QueryDatabase, type: WgslType, part: Expression, composite: Expression, *indexes: int
) -> Expression:
    """Reconstruct the whole composite. In a function, an assignment to a copy is used instead."""
    if not indexes:
        return part
    parts = extract_parts(composite)
    parts[indexes[0]] = _build_insertion(database, parts[indexes[0]].type, part, parts[indexes[0]], *indexes[1:])
    return make_composite(composite.type, parts)


@register_operator(Op.VectorShuffle)
def _build_shuffle(
    database: QueryDatabase, type: WgslType, first: Expression, second: Expression, *components: int
) -> Expression:
    length = first.type.length
    if max(components) < length:
        return make_swizzle(first, components)
    filler = next((component for component in components if component != UNDEFINED_COMPONENT), 0)
    defined = [filler if component == UNDEFINED_COMPONENT else component for component in components]
    selections = [(first, index) if index < length else (second, index - length) for index in defined]
    runs = groupby(selections, key=lambda selection: selection[0])
    swizzles = [make_swizzle(vector, [index for _, index in run]) for vector, run in runs]
    return swizzles[0] if len(swizzles) == 1 else make_composite(type, swizzles)


@register_operator(Op.Select)
def _build_selection(
    database: QueryDatabase, type: WgslType, condition: Expression, if_true: Expression, if_false: Expression
) -> Expression:
    """WGSL's `select` takes only scalars and vectors. In a function, any other type uses an `if` instead."""
    if not type.is_scalar_or_vector:
        if condition.value is not None:
            return if_true if condition.value else if_false
        index = defer_to_runtime(database, make_conversion(U32, condition))
        return make_index_access(make_composite(make_array_type(type, 2), [if_false, if_true]), index)
    is_convertible = condition.type.length == type.length and type.scalar is not Scalar.BOOL
    is_zero_or_one = is_zero(if_false) and if_true == make_constant(1.0 if type.is_float else 1, type)
    if is_convertible and is_zero_or_one and condition.stage is EvaluationStage.RUNTIME:
        return make_conversion(type, condition)
    return build_operation(database, "select", type, if_false, if_true, condition)
