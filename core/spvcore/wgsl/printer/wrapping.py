"""Breaks an expression that is too long for one line: before binary operators, and around arguments."""

from ..ast.expressions import Binary, Bitcast, Call, Composite, Conversion, Expression, MemberAccess, Swizzle, Unary
from .expressions import ExpressionPrinter, Precedence, get_operand_precedences, get_precedence

INDENT = "    "
MAX_LINE_WIDTH = 100

_MIN_TEXT_WIDTH = 64
"""What a line may hold after its indentation, however deep that is."""


class WrappingPrinter(ExpressionPrinter):
    def wrap_expression(self, indent: str, prefix: str, node: Expression, suffix: str) -> list[str]:
        """Return the lines of `node` between `prefix` and `suffix`."""
        text = self.format_expression(node)
        line = f"{indent}{prefix}{text}{suffix}"
        if _fits_line(line, indent) or node.is_simple:
            return [line]
        match node:
            case Binary():
                return self._wrap_binary(indent, prefix, node, suffix)
            case Call() | Composite() | Conversion() | Bitcast():
                return self._wrap_arguments(indent, prefix + self.format_callee(node), node, suffix)
            case Unary():
                return self._wrap_operand(indent, prefix + node.operator, node.operands[0], Precedence.PRIMARY, suffix)
            case Swizzle() | MemberAccess():
                suffix = self.format_selector(node) + suffix
                return self._wrap_operand(indent, prefix, node.operands[0], Precedence.PRIMARY, suffix)
        return [line]

    def _wrap_operand(self, indent: str, prefix: str, node: Expression, minimum: Precedence, suffix: str) -> list[str]:
        text = self.format_operand(node, minimum)
        line = f"{indent}{prefix}{text}{suffix}"
        if _fits_line(line, indent) or node.is_simple:
            return [line]
        if get_precedence(node) >= minimum:
            return self.wrap_expression(indent, prefix, node, suffix)
        return [f"{indent}{prefix}(", *self.wrap_expression(indent + INDENT, "", node, ""), f"{indent}){suffix}"]

    def _wrap_binary(self, indent: str, prefix: str, node: Binary, suffix: str) -> list[str]:
        """Each line holds as many operands of a chain such as `a + b - c` as fit."""
        terms: list[tuple[str, Expression, Precedence]] = []
        first: Expression = node
        minimum = precedence = get_precedence(node)
        while type(first) is Binary and minimum <= get_precedence(first) == precedence:
            minimum, right_minimum = get_operand_precedences(first)
            terms.append((f"{first.operator} ", first.operands[1], right_minimum))
            first = first.operands[0]
        lines = self._wrap_operand(indent, prefix, first, minimum, "")
        can_extend = len(lines) == 1 or lines[-1].startswith(f"{indent})")
        if not can_extend:
            # The operators of `first` bind more tightly than those that follow, so they are indented further.
            lines[1:] = [INDENT + line for line in lines[1:]]
        while terms:
            operator, operand, minimum = terms.pop()
            ending = "" if terms else suffix
            extended = f"{lines[-1]} {operator}{self.format_operand(operand, minimum)}{ending}"
            if can_extend and _fits_line(extended, indent):
                lines[-1] = extended
                continue
            wrapped = self._wrap_operand(indent + INDENT, operator, operand, minimum, ending)
            is_bracketed = len(wrapped) > 1 and (type(operand) is not Binary or get_precedence(operand) < minimum)
            opening = f"{lines[-1]} {wrapped[0].lstrip()}"
            if is_bracketed and not lines[-1].startswith(indent + INDENT) and _fits_line(opening, indent):
                # An operand that takes several lines anyway opens on this one: `a * (`.
                lines[-1:], can_extend = [opening, *(line.removeprefix(INDENT) for line in wrapped[1:])], True
            else:
                lines += wrapped
                can_extend = len(wrapped) == 1
        return lines

    def _wrap_arguments(self, indent: str, callee: str, node: Expression, suffix: str) -> list[str]:
        """The arguments share one line if they fit, and otherwise have one each."""
        inner, arguments = indent + INDENT, node.operands
        texts = self.format_arguments(arguments)
        lines = [inner + ", ".join(texts)]
        if not _fits_line(lines[0], inner):
            lines = []
            for index, (argument, text) in enumerate(zip(arguments, texts, strict=True)):
                is_parenthesized = text != self.format_expression(argument)
                minimum = Precedence.PRIMARY if is_parenthesized else Precedence.LOGICAL
                lines += self._wrap_operand(inner, "", argument, minimum, "," if index < len(texts) - 1 else "")
        return [f"{indent}{callee}(", *lines, f"{indent}){suffix}"]


def _fits_line(line: str, indent: str) -> bool:
    return len(line) <= max(MAX_LINE_WIDTH, len(indent) + _MIN_TEXT_WIDTH)
