"""Evaluates the override expressions that size a workgroup or its memory, with each override at its default."""

from collections.abc import Iterable, Mapping
from copy import replace
from typing import Any

from ..ast.declarations import ConstantDeclaration, Declaration
from ..ast.expressions import Binary, Bitcast, Call, Composite, Conversion, Expression, Identifier, Swizzle, Unary
from ..operators.evaluation import evaluate_operation, iter_scalars, round_value


def evaluate_defaults(declarations: Iterable[Declaration]) -> dict[str, Any]:
    """Return the value of each constant and override by name. Each must follow those that it depends on."""
    values: dict[str, Any] = {}
    for declaration in declarations:
        if isinstance(declaration, ConstantDeclaration) and declaration.initializer:
            values[declaration.name] = evaluate_expression(declaration.initializer, values)
    return values


def evaluate_expression(node: Expression, defaults: Mapping[str, Any]) -> Any:
    """Return None if `node` depends on an override that has no default, or on the bits of a float."""
    if node.value is not None:
        return node.value
    if isinstance(node, Identifier):
        return defaults.get(node.symbol.name)
    values = tuple(evaluate_expression(operand, defaults) for operand in node.operands)
    if None in values or not node.type.is_scalar_or_vector or node.type.is_float:
        return None
    components = tuple(iter_scalars(values))
    match node:
        case Unary(operator=operation) | Binary(operator=operation) | Call(function=operation):
            operands = [replace(operand, value=value) for operand, value in zip(node.operands, values, strict=True)]
            result = evaluate_operation(operation, node.type, operands)
        case Conversion() | Bitcast() if not node.operands[0].type.is_float:
            result = values[0]
        case Composite():
            result = components * (node.type.length // len(components))
        case Swizzle(components=indexes):
            result = tuple(components[index] for index in indexes) if len(indexes) > 1 else components[indexes[0]]
        case _:
            result = None
    return None if result is None else round_value(result, node.type.scalar)
