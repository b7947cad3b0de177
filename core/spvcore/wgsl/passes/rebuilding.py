"""Rebuilds an expression around new operands, with the simplifications that those make possible."""

from collections.abc import Callable, Sequence
from copy import replace
from typing import Any

from ..ast.constructors import (
    cast_signedness,
    extract_parts,
    get_latest_stage,
    is_transpose,
    make_binary,
    make_composite,
    make_member_access,
    make_swizzle,
    make_transpose,
    negate_condition,
)
from ..ast.expressions import (
    Binary,
    Call,
    Composite,
    Constant,
    Conversion,
    EvaluationStage,
    Expression,
    Identifier,
    IndexAccess,
    Local,
    MemberAccess,
    Swizzle,
    Unary,
    iter_nodes,
)
from ..ast.types import TypeKind, is_same_type, make_transposed_type


def replace_operands(node: Expression, operands: Sequence[Expression]) -> Expression:
    """Return `node` with `operands`, each of which must equal the one that it replaces in type, stage and value.

    No operand may become a Constant: lowering chose literal suffixes and overflow guards by which operands are.
    """
    return _REBUILDERS.get(type(node), _copy_node)(node, tuple(operands))


def _copy_node(node: Expression, operands: tuple[Expression, ...]) -> Expression:
    return replace(node, operands=operands)


def _rebuild_unary(node: Unary, operands: tuple[Expression, ...]) -> Expression:
    if node.operator == "!" and node.value is None:
        return negate_condition(operands[0])
    return Unary(node.type, operands, node.stage, node.value, False, node.operator)


def _rebuild_binary(node: Binary, operands: tuple[Expression, ...]) -> Expression:
    if node.operator == "*" and node.stage is EvaluationStage.RUNTIME and any(map(is_transpose, operands)):
        return _rebuild_matrix_product(node, operands)
    return Binary(node.type, operands, node.stage, node.value, False, node.operator)


def _rebuild_matrix_product(node: Binary, factors: tuple[Expression, ...]) -> Expression:
    """Swapping the factors removes the transposes that come from loads of row-major matrices."""
    if not all(is_transpose(factor) or factor.type.kind is TypeKind.VECTOR for factor in factors):
        return _copy_node(node, factors)
    right, left = (factor.operands[0] if is_transpose(factor) else factor for factor in factors)
    if node.type.kind is TypeKind.VECTOR:
        return make_binary("*", node.type, left, right)
    return make_transpose(make_binary("*", make_transposed_type(node.type), left, right))


def _rebuild_call(node: Call, operands: tuple[Expression, ...]) -> Expression:
    if is_transpose(node):
        return make_transpose(operands[0])
    return Call(node.type, operands, node.stage, node.value, False, node.function, node.effect)


def _rebuild_conversion(node: Conversion, operands: tuple[Expression, ...]) -> Expression:
    if node.type.is_integer and operands[0].type.is_integer:
        return cast_signedness(operands[0], node.type.scalar)
    return Conversion(node.type, operands, node.stage, node.value, False)


def _rebuild_index_access(node: IndexAccess, operands: tuple[Expression, ...]) -> Expression:
    base, index = operands
    is_simple = base.is_simple and index.is_simple and not isinstance(base, Constant)
    return IndexAccess(node.type, operands, node.stage, node.value, is_simple)


def _rebuild_composite(node: Composite, operands: tuple[Expression, ...]) -> Expression:
    if node.type.kind is TypeKind.MATRIX and node.stage is EvaluationStage.RUNTIME and (rows := _match_rows(operands)):
        return make_transpose(make_composite(make_transposed_type(node.type), rows))
    if node.type.kind is TypeKind.STRUCT and type(first := operands[0]) is MemberAccess and first.is_simple:
        struct = first.operands[0]
        if is_same_type(struct.type, node.type) and list(operands) == extract_parts(struct):
            return struct
    return make_composite(node.type, operands)


def _match_rows(columns: Sequence[Expression]) -> list[Expression] | None:
    """Return the rows of a matrix whose column `n` gathers component `n` of each. Slang loads matrices this way."""
    if not all(type(column) is Composite and len(column.operands) == column.type.length for column in columns):
        return None
    rows = []
    for elements in zip(*(column.operands for column in columns), strict=True):
        if type(first := elements[0]) is not Swizzle or not first.is_simple:
            return None
        vector = first.operands[0]
        for index, element in enumerate(elements):
            if type(element) is not Swizzle or element.components != (index,) or element.operands[0] != vector:
                return None
        rows.append(make_swizzle(vector, range(len(columns))))
    return rows


def _rebuild_swizzle(node: Swizzle, operands: tuple[Expression, ...]) -> Expression:
    """`vec4f(a, b, c, d).xyz` is `vec3f(a, b, c)`."""
    (base,), count = operands, len(node.components)
    if type(base) is Composite and node.components == tuple(range(count)) and node.stage is EvaluationStage.RUNTIME:
        parts = list(base.operands)
        while sum(part.type.length for part in parts) > count and _can_drop(parts[-1]):
            parts.pop()
        if sum(part.type.length for part in parts) == count and get_latest_stage(parts) is node.stage:
            return make_composite(node.type, parts)
    return make_swizzle(base, node.components)


def _can_drop(part: Expression) -> bool:
    """A use of a resource may be its last, which keeps it in the interface of the entry point."""
    symbols = (node.symbol for node in iter_nodes(part) if type(node) is Identifier)
    return part.is_simple and all(type(symbol) is Local for symbol in symbols)


_REBUILDERS: dict[type, Callable[[Any, tuple[Expression, ...]], Expression]] = {
    Unary: _rebuild_unary,
    Binary: _rebuild_binary,
    Call: _rebuild_call,
    Conversion: _rebuild_conversion,
    IndexAccess: _rebuild_index_access,
    Composite: _rebuild_composite,
    Swizzle: _rebuild_swizzle,
    MemberAccess: lambda node, operands: make_member_access(operands[0], node.member, node.type, node.value),
}
