"""Prints types and expressions, with only the parentheses that WGSL's grammar needs."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cache
from typing import Any

from ..ast.expressions import (
    AddressOf,
    Binary,
    Bitcast,
    Call,
    Composite,
    Constant,
    Conversion,
    Dereference,
    Expression,
    Global,
    Identifier,
    IndexAccess,
    MemberAccess,
    Swizzle,
    Unary,
)
from ..ast.types import COMPONENT_NAMES, Scalar, TypeKind, WgslType
from .literals import SUFFIXES, format_literal

_SCALAR_NAMES = {Scalar.BOOL: "bool", Scalar.I32: "i32", Scalar.U32: "u32", Scalar.F32: "f32", Scalar.F16: "f16"}


class Precedence(IntEnum):
    LOGICAL = 0
    BITWISE = 1
    RELATIONAL = 2
    SHIFT = 3
    ADDITIVE = 4
    MULTIPLICATIVE = 5
    UNARY = 6
    PRIMARY = 7


_BINARY_PRECEDENCES = {
    **dict.fromkeys(("*", "/", "%"), Precedence.MULTIPLICATIVE),
    **dict.fromkeys(("+", "-"), Precedence.ADDITIVE),
    **dict.fromkeys(("<<", ">>"), Precedence.SHIFT),
    **dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), Precedence.RELATIONAL),
    **dict.fromkeys(("&", "|", "^"), Precedence.BITWISE),
    **dict.fromkeys(("&&", "||"), Precedence.LOGICAL),
}
# The minimum precedence of the left and right operand. A shift within a comparison is parenthesized, or `a < b >> c`
# would parse as a template list.
_OPERAND_PRECEDENCES = {
    Precedence.MULTIPLICATIVE: (Precedence.MULTIPLICATIVE, Precedence.UNARY),
    Precedence.ADDITIVE: (Precedence.ADDITIVE, Precedence.MULTIPLICATIVE),
    Precedence.SHIFT: (Precedence.UNARY, Precedence.UNARY),
    Precedence.RELATIONAL: (Precedence.ADDITIVE, Precedence.ADDITIVE),
    Precedence.BITWISE: (Precedence.UNARY, Precedence.UNARY),
    Precedence.LOGICAL: (Precedence.RELATIONAL, Precedence.RELATIONAL),
}
_CHAINING_OPERATORS = frozenset({"&", "|", "^", "&&", "||"})
"""These need no parentheses around a left operand that has the same operator."""


def get_precedence(node: Expression) -> Precedence:
    if type(node) is Binary:
        return _BINARY_PRECEDENCES[node.operator]
    return Precedence.UNARY if type(node) in _PREFIX_NODES else Precedence.PRIMARY


def get_operand_precedences(node: Binary) -> tuple[Precedence, Precedence]:
    """Return the least precedence at which each operand needs no parentheses."""
    left, operator = node.operands[0], node.operator
    left_minimum, right_minimum = _OPERAND_PRECEDENCES[_BINARY_PRECEDENCES[operator]]
    is_chained = operator in _CHAINING_OPERATORS and type(left) is Binary and left.operator == operator
    return Precedence.LOGICAL if is_chained else left_minimum, right_minimum


@cache
def _format_components(components: tuple[int, ...]) -> str:
    return "." + "".join([COMPONENT_NAMES[index] for index in components])


class ExpressionPrinter:
    def __init__(self) -> None:
        self.references: set[str] = set()
        """The module-scope and predeclared names printed so far. It has `f16` if any type or literal is based on it."""
        self.calls: list[Call] = []
        """The calls printed so far. One in a wrapped line may be repeated."""
        self._operation_texts: dict[int, str] = {}
        """By the `id` of a node of the tree being printed. Wrapping asks for each again at every level above it."""

    def format_type(self, type: WgslType) -> str:
        kind, scalar = type.kind, type.scalar
        arguments: Sequence[WgslType | str] = type.arguments
        if kind is TypeKind.SCALAR:
            name = _SCALAR_NAMES[scalar]
        elif kind is TypeKind.VECTOR:
            name = f"vec{type.length}{SUFFIXES[scalar]}"
            arguments = [type.element] if scalar is Scalar.BOOL else ()
        elif kind is TypeKind.MATRIX:
            name = f"mat{type.length}x{type.element.length}{SUFFIXES[scalar]}"
        elif kind is TypeKind.ARRAY:
            name, arguments = "array", [type.element, str(type.length)] if type.length else [type.element]
        elif kind is TypeKind.ATOMIC:
            name, arguments = "atomic", [type.element]
        else:
            name = type.name
        self.references.add(name)
        if scalar is Scalar.F16:
            self.references.add("f16")
        return f"{name}<{', '.join(map(self._format_template_argument, arguments))}>" if arguments else name

    def _format_template_argument(self, argument: WgslType | str) -> str:
        if isinstance(argument, str):
            self.references.add(argument)
            return argument
        return self.format_type(argument)

    def format_expression(self, node: Expression) -> str:
        return _FORMATTERS[type(node)](self, node)

    def format_operand(self, node: Expression, minimum: Precedence) -> str:
        text = _FORMATTERS[type(node)](self, node)
        if type(node) in _PRIMARY_NODES:
            return text
        needs_parentheses = get_precedence(node) < minimum or (minimum is Precedence.PRIMARY and text[0] == "-")
        return f"({text})" if needs_parentheses else text

    def format_arguments(self, arguments: Sequence[Expression]) -> list[str]:
        texts = [_FORMATTERS[type(argument)](self, argument) for argument in arguments]
        for index, argument in enumerate(arguments):
            # `f(a < b, c > d)` would parse as a template list.
            is_comparison = type(argument) is Binary and _BINARY_PRECEDENCES[argument.operator] <= Precedence.RELATIONAL
            if is_comparison and " < " in texts[index] and any(">" in text for text in texts[index + 1 :]):
                texts[index] = f"({texts[index]})"
        return texts

    def format_callee(self, node: Expression) -> str:
        """Return what precedes the arguments of a call, a bitcast or a value constructor."""
        if type(node) is Call:
            self.references.add(node.function)
            self.calls.append(node)
            return node.function
        if type(node) is Bitcast:
            self.references.add("bitcast")
            return f"bitcast<{self.format_type(node.type)}>"
        return self.format_type(node.type)

    def format_selector(self, node: MemberAccess | Swizzle) -> str:
        if isinstance(node, MemberAccess):
            return f".{node.member}"
        return _format_components(node.components)

    def _format_base(self, base: Expression) -> str:
        """WGSL dereferences a pointer implicitly to reach one of its parts."""
        return self.format_operand(base.operands[0] if type(base) is Dereference else base, Precedence.PRIMARY)

    def _format_constant(self, node: Constant) -> str:
        if node.type.kind is not TypeKind.SCALAR:
            return self._format_call(node)
        if node.type.scalar is Scalar.F16:
            self.references.add("f16")
        return format_literal(node)

    def _format_identifier(self, node: Identifier) -> str:
        symbol = node.symbol
        if type(symbol) is Global:
            self.references.add(symbol.name)
        return symbol.name

    def _format_unary(self, node: Unary) -> str:
        return node.operator + self.format_operand(node.operands[0], Precedence.PRIMARY)

    def _format_binary(self, node: Binary) -> str:
        if (text := self._operation_texts.get(id(node))) is None:
            left_minimum, right_minimum = get_operand_precedences(node)
            left = self.format_operand(node.operands[0], left_minimum)
            right = self.format_operand(node.operands[1], right_minimum)
            text = self._operation_texts[id(node)] = f"{left} {node.operator} {right}"
        return text

    def _format_call(self, node: Expression) -> str:
        if (text := self._operation_texts.get(id(node))) is None:
            text = f"{self.format_callee(node)}({', '.join(self.format_arguments(node.operands))})"
            self._operation_texts[id(node)] = text
        return text

    def _format_selection(self, node: MemberAccess | Swizzle) -> str:
        return self._format_base(node.operands[0]) + self.format_selector(node)

    def _format_index_access(self, node: IndexAccess) -> str:
        return f"{self._format_base(node.operands[0])}[{self.format_expression(node.operands[1])}]"

    def _format_address_of(self, node: AddressOf) -> str:
        return "&" + self.format_operand(node.operands[0], Precedence.PRIMARY)

    def _format_dereference(self, node: Dereference) -> str:
        return "*" + self.format_operand(node.operands[0], Precedence.PRIMARY)


_PRIMARY_NODES = frozenset({Identifier, MemberAccess, Swizzle, IndexAccess, Call})
"""These never need parentheses."""
_PREFIX_NODES = frozenset({Unary, AddressOf, Dereference})
_FORMATTERS: dict[type, Callable[[ExpressionPrinter, Any], str]] = {
    Constant: ExpressionPrinter._format_constant,
    Identifier: ExpressionPrinter._format_identifier,
    Unary: ExpressionPrinter._format_unary,
    Binary: ExpressionPrinter._format_binary,
    Call: ExpressionPrinter._format_call,
    Composite: ExpressionPrinter._format_call,
    Conversion: ExpressionPrinter._format_call,
    Bitcast: ExpressionPrinter._format_call,
    MemberAccess: ExpressionPrinter._format_selection,
    Swizzle: ExpressionPrinter._format_selection,
    IndexAccess: ExpressionPrinter._format_index_access,
    AddressOf: ExpressionPrinter._format_address_of,
    Dereference: ExpressionPrinter._format_dereference,
}


def format_expression(expression: Expression) -> str:
    return ExpressionPrinter().format_expression(expression)


def format_wgsl_type(type: WgslType) -> str:
    return ExpressionPrinter().format_type(type)


def mangle_type(type: WgslType, separator: str = "_") -> str:
    """Return a spelling of `type` that can be part of an identifier, such as `array_f32_4`."""
    return separator.join(format_wgsl_type(type).replace("<", " ").replace(">", "").replace(",", "").split())
