"""Expression constructors. Each derives the node's evaluation stage and value, and simplifies what it can locally.

They do not guard against constant expressions that WGSL rejects, such as an overflow: `operators` does that.
"""

import math
from collections.abc import Sequence
from copy import replace
from typing import Any

from .expressions import (
    AddressOf,
    Binary,
    Bitcast,
    Call,
    Composite,
    Constant,
    Conversion,
    Dereference,
    Effect,
    EvaluationStage,
    Expression,
    Global,
    Identifier,
    IndexAccess,
    Local,
    MemberAccess,
    Swizzle,
    Unary,
)
from .types import (
    BOOL,
    I32,
    U32,
    Scalar,
    TypeKind,
    WgslType,
    is_same_type,
    make_transposed_type,
    make_vector_type,
)

_CONST, _RUNTIME = EvaluationStage.CONST, EvaluationStage.RUNTIME
_MAX_KNOWN_ZERO_SIZE = 256
"""In bytes. The `value` of a larger zero value is left unknown, as it would be a large tuple."""
_OPPOSITE_COMPARISONS = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def get_latest_stage(operands: Sequence[Expression]) -> EvaluationStage:
    stage = _CONST
    for operand in operands:
        if operand.stage > stage:
            stage = operand.stage
    return stage


def make_identifier(
    symbol: Local | Global, type: WgslType, stage: EvaluationStage = _RUNTIME, value: Any = None
) -> Identifier:
    return Identifier(type, (), stage, value, True, symbol)


# Constants.


def make_literal(value: Any, type: WgslType, is_hexadecimal: bool = False) -> Constant:
    """Return a finite scalar."""
    return Constant(type, (), _CONST, value, True, False, is_hexadecimal)


def make_i32(value: int) -> Constant:
    return make_literal(value, I32)


def make_u32(value: int) -> Constant:
    return make_literal(value, U32)


def make_constant(value: Any, type: WgslType) -> Expression:
    """Return a finite scalar, or a vector from a tuple or from one `value` for all components."""
    if type.kind is TypeKind.SCALAR:
        return make_literal(value, type)
    components = value if isinstance(value, tuple) else (value,) * type.length
    return make_composite(type, [make_literal(component, type.element) for component in components])


def make_zero(type: WgslType) -> Constant:
    if type.kind is TypeKind.SCALAR:
        return make_literal(0.0 if type.is_float else 0, type)
    value = None
    if 0 < type.size <= _MAX_KNOWN_ZERO_SIZE:
        value = tuple(make_zero(type.get_part_type(index)).value for index in range(type.part_count))
    return Constant(type, (), _CONST, value, True)


def is_zero(operand: Expression) -> bool:
    """Return whether `operand` is the zero value of its type, which -0.0 is not."""
    if not isinstance(operand, Constant):
        return False
    if operand.type.kind is TypeKind.SCALAR:
        return bool(operand.value == 0 and math.copysign(1, operand.value) > 0)
    return not operand.operands


def make_concrete(operand: Expression) -> Expression:
    """Give an i32 or f32 literal its suffix. WGSL evaluates operations on unsuffixed literals in 64 bits."""
    if isinstance(operand, Constant) and operand.type.kind is TypeKind.SCALAR:
        return replace(operand, has_suffix=operand.type.scalar in (Scalar.I32, Scalar.F32))
    return operand


# Operators and calls.


def make_binary(operator: str, type: WgslType, left: Expression, right: Expression, value: Any = None) -> Expression:
    return Binary(type, (left, right), left.stage if left.stage > right.stage else right.stage, value, False, operator)


def make_unary(operator: str, operand: Expression, value: Any = None) -> Expression:
    return Unary(operand.type, (operand,), operand.stage, value, False, operator)


def negate_condition(condition: Expression) -> Expression:
    match condition:
        case Unary(operator="!", operands=(operand,)):
            return operand
        case Constant() if condition.type is BOOL:
            return make_literal(not condition.value, BOOL)
        # A comparison of floats has no opposite: both are false for a NaN.
        case Binary(operator=operator, operands=(left, right)) if (
            operator in _OPPOSITE_COMPARISONS and not left.type.is_float
        ):
            return make_binary(_OPPOSITE_COMPARISONS[operator], condition.type, left, right)
    return make_unary("!", condition)


def make_call(function: str, type: WgslType, *arguments: Expression, value: Any = None) -> Expression:
    """Call a built-in function that WGSL evaluates as early as its `arguments` allow."""
    return Call(type, arguments, get_latest_stage(arguments), value, False, function, Effect.NONE)


def make_runtime_call(function: str, type: WgslType, *arguments: Expression, effect: Effect = Effect.NONE) -> Call:
    """Call a function that WGSL never evaluates at compile time."""
    return Call(type, arguments, _RUNTIME, None, False, function, effect)


def make_conversion(type: WgslType, operand: Expression, value: Any = None) -> Expression:
    return Conversion(type, (operand,), operand.stage, value, False)


def make_bitcast(type: WgslType, operand: Expression) -> Expression:
    return Bitcast(type, (operand,), operand.stage, None, False)


def cast_signedness(operand: Expression, scalar: Scalar) -> Expression:
    """Reinterpret an integer `operand` as the integer `scalar`. If either is not an integer, return `operand`."""
    if operand.type.scalar is scalar or not operand.type.scalar.is_integer or not scalar.is_integer:
        return operand
    type, value = operand.type.with_scalar(scalar), operand.value
    if value is not None:
        value = tuple(map(scalar.wrap_integer, value)) if isinstance(value, tuple) else scalar.wrap_integer(value)
    if isinstance(operand, Constant):
        return make_constant(value, type)
    if isinstance(operand, Conversion) and operand.operands[0].type is type:
        return operand.operands[0]
    return make_conversion(type, operand, value)


def is_transpose(operand: Expression) -> bool:
    return isinstance(operand, Call) and operand.function == "transpose"


def make_transpose(matrix: Expression) -> Expression:
    if is_transpose(matrix):
        return matrix.operands[0]
    return make_call("transpose", make_transposed_type(matrix.type), matrix)


def make_address_of(reference: Expression) -> Expression:
    if isinstance(reference, Dereference):
        return reference.operands[0]
    return AddressOf(WgslType(TypeKind.POINTER, inner=reference.type), (reference,), _RUNTIME, None, False)


def make_dereference(pointer: Identifier) -> Expression:
    return Dereference(pointer.type.element, (pointer,), _RUNTIME, None, True)


# Composites and their parts.


def make_composite(type: WgslType, parts: Sequence[Expression]) -> Expression:
    """Construct `type` from its `parts` in order. Those of a vector may be shorter vectors, or one scalar."""
    if all(map(is_zero, parts)):
        return make_zero(type)
    is_vector = type.kind is TypeKind.VECTOR
    if is_vector:
        parts = _merge_components(parts, type)
    if len(parts) == 1 and is_same_type(parts[0].type, type):
        return parts[0]
    values = [part.value for part in parts]
    if None in values:
        return Composite(type, tuple(parts), get_latest_stage(parts), None, False)
    if is_vector:
        values = [component for value in values for component in (value if isinstance(value, tuple) else (value,))]
        if len(values) == 1:
            values *= type.length
        if all(isinstance(part, Constant) for part in parts):
            return Constant(type, tuple(parts), _CONST, tuple(values), True)
    return Composite(type, tuple(parts), get_latest_stage(parts), tuple(values), False)


def _merge_components(parts: Sequence[Expression], type: WgslType) -> Sequence[Expression]:
    """Replace equal scalars with one, and `v.x, v.y` with `v.xy`."""
    first = parts[0]
    if len(parts) == type.length and first.is_simple and all(part == first for part in parts[1:]):
        return [first]
    merged = [first]
    for part in parts[1:]:
        previous = merged[-1]
        if isinstance(previous, Swizzle) and isinstance(part, Swizzle):
            base = previous.operands[0]
            if base.is_simple and base == part.operands[0]:
                merged[-1] = make_swizzle(base, previous.components + part.components)
                continue
        merged.append(part)
    return merged


def make_splat(scalar: Expression, length: int) -> Expression:
    return scalar if length == 1 else make_composite(make_vector_type(scalar.type.scalar, length), [scalar])


def make_member_access(base: Expression, member: str, type: WgslType, value: Any = None) -> Expression:
    return MemberAccess(type, (base,), base.stage, value, base.is_simple, member)


def make_swizzle(base: Expression, components: Sequence[int]) -> Expression:
    """Select `components` of a vector. Selecting component 0 of a scalar gives the scalar."""
    components = tuple(components)
    if components == (0, 1, 2, 3)[: base.type.length]:
        return base
    if isinstance(base, Swizzle):
        return make_swizzle(base.operands[0], [base.components[index] for index in components])
    if max(components) >= base.type.length:
        raise IndexError(f"a vector of {base.type.length} components has no component {max(components)}")
    type = make_vector_type(base.type.scalar, len(components))
    if base.value is None:
        return Swizzle(type, (base,), base.stage, None, base.is_simple, components)
    values = tuple([base.value[index] for index in components])
    value = values[0] if len(components) == 1 else values
    if isinstance(base, Constant):
        return make_constant(value, type)
    return Swizzle(type, (base,), base.stage, value, base.is_simple, components)


def extract_part(base: Expression, index: int) -> Expression:
    """Return the component, column, element or member of `base` at a constant `index`."""
    type = base.type
    if isinstance(base, Composite) and base.stage < _RUNTIME and len(base.operands) == type.part_count:
        return base.operands[index]
    if type.kind is TypeKind.VECTOR:
        return make_swizzle(base, [index])
    part_type = type.get_part_type(index)
    if isinstance(base, Constant):
        return make_zero(part_type)
    value = base.value and base.value[index]
    if type.kind is TypeKind.STRUCT:
        return make_member_access(base, type.members[index].name, part_type, value)
    return IndexAccess(part_type, (base, make_i32(index)), base.stage, value, base.is_simple)


def extract_parts(base: Expression) -> list[Expression]:
    """Return all parts of `base`. A scalar is its own only part."""
    if base.type.kind is TypeKind.SCALAR:
        return [base]
    return [extract_part(base, index) for index in range(base.type.part_count)]


def make_index_access(base: Expression, index: Expression) -> Expression:
    """Return the part of `base` at `index`, which may be computed unless `base` is a struct."""
    if isinstance(index, Constant):
        return extract_part(base, index.value)
    if is_zero(base) and index.is_simple:
        return make_zero(base.type.element)
    is_simple = base.is_simple and index.is_simple and not isinstance(base, Constant)
    return IndexAccess(base.type.element, (base, index), get_latest_stage((base, index)), None, is_simple)


def with_type(expression: Expression, type: WgslType) -> Expression:
    """Return `expression` with another layout of the same WGSL type."""
    return expression if expression.type is type else replace(expression, type=type)
