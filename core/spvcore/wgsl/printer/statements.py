"""Prints statements as lines, each with the instructions that it came from."""

from collections.abc import Sequence
from typing import NamedTuple

from ..ast.expressions import Binary, Constant, Expression
from ..ast.statements import (
    Assignment,
    Break,
    CallStatement,
    Continue,
    Discard,
    If,
    LocalDeclaration,
    Loop,
    Return,
    Sources,
    Statement,
    Switch,
    Untranslated,
)
from ..ast.types import TypeKind
from .expressions import format_expression
from .float_comments import append_float_comment
from .wrapping import INDENT, MAX_LINE_WIDTH, WrappingPrinter

_KEYWORDS: dict[type, str] = {Break: "break", Continue: "continue", Discard: "discard"}
_COMPOUND_OPERATORS = frozenset({"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"})


class Line(NamedTuple):
    text: str
    sources: Sources = ()


def format_comment(text: str) -> str:
    """Return `text` as one line comment, whatever characters it holds."""
    if text.isprintable():
        return f"// {text}"
    return "// " + "".join(character if character.isprintable() else " " for character in text)


class StatementPrinter(WrappingPrinter):
    def __init__(self, is_summary: bool = False) -> None:
        """The lines of a summary are to be joined, so they are neither wrapped nor commented."""
        super().__init__()
        self._is_summary = is_summary
        self.lines: list[Line] = []

    def add_line(self, text: str, sources: Sources = ()) -> None:
        self.lines.append(Line(text, sources))

    def print_block(self, block: Sequence[Statement], indent: str) -> None:
        for statement in block:
            match statement:
                case If():
                    self._print_if(statement, indent)
                case Loop():
                    self._print_loop(statement, indent)
                case Switch():
                    self._print_switch(statement, indent)
                case Untranslated():
                    self.add_line(indent + format_comment(f"Not translated: {statement.message}"), statement.sources)
                case _:
                    self._print_code(indent, *self._split_simple_statement(statement), ";", statement.sources)

    def _split_simple_statement(self, statement: Statement) -> tuple[str, Expression | None]:
        """Return the text of `statement` up to the expression that ends it, and that expression."""
        match statement:
            case LocalDeclaration():
                keyword, local = "var" if statement.is_mutable else "let", statement.local
                if statement.initializer:
                    return f"{keyword} {local.name} = ", statement.initializer
                return f"{keyword} {local.name}: {self.format_type(local.type)}", None
            case Assignment():
                return self._split_assignment(statement)
            case CallStatement():
                return "", statement.call
            case Return():
                return "return " if statement.value else "return", statement.value
        return _KEYWORDS[type(statement)], None

    def _split_assignment(self, assignment: Assignment) -> tuple[str, Expression | None]:
        target, value = self.format_expression(assignment.target), assignment.value
        is_compound = type(value) is Binary and value.operator in _COMPOUND_OPERATORS
        if not (type(value) is Binary and is_compound and value.operands[0] == assignment.target):
            return f"{target} = ", value
        operand = value.operands[1]
        is_integer_literal = (
            type(operand) is Constant and operand.type.kind is TypeKind.SCALAR and operand.type.is_integer
        )
        if is_integer_literal and operand.value == 1 and value.operator in ("+", "-"):
            return target + value.operator * 2, None
        return f"{target} {value.operator}= ", operand

    def _format_simple_statement(self, statement: Statement) -> str:
        prefix, expression = self._split_simple_statement(statement)
        return prefix + self.format_expression(expression) if expression else prefix

    def _print_code(self, indent: str, prefix: str, node: Expression | None, suffix: str, sources: Sources) -> None:
        """Print `node` between `prefix` and `suffix`. If that takes several lines, each has all of `sources`."""
        line = f"{indent}{prefix}{self.format_expression(node) if node else ''}{suffix}"
        if self._is_summary or (len(line) <= MAX_LINE_WIDTH and "0x" not in line):
            self.lines.append(Line(line, sources))
            return
        for text in self.wrap_expression(indent, prefix, node, suffix) if node else [line]:
            self.add_line(append_float_comment(text), sources)

    def _print_clause(self, header: str, block: Sequence[Statement], indent: str, sources: Sources) -> None:
        if not block:
            self.add_line(f"{indent}{header} {{}}", sources)
            return
        self.add_line(f"{indent}{header} {{", sources)
        self.print_block(block, indent + INDENT)
        self.add_line(indent + "}")

    def _print_if(self, statement: If, indent: str) -> None:
        keyword = "if"
        while True:
            self._print_code(indent, f"{keyword} ", statement.condition, " {", statement.sources)
            self.print_block(statement.then, indent + INDENT)
            if not (else_if := statement.else_if):
                break
            statement, keyword = else_if, "} else if"
        if statement.otherwise:
            self.add_line(indent + "} else {", statement.sources)
            self.print_block(statement.otherwise, indent + INDENT)
        self.add_line(indent + "}")

    def _print_switch(self, switch: Switch, indent: str) -> None:
        self._print_code(indent, "switch ", switch.selector, " {", switch.sources)
        for selectors, body in switch.clauses:
            header = f"case {', '.join(map(self.format_expression, selectors))}" if selectors else "default"
            self._print_clause(header, body, indent + INDENT, switch.sources)
        self.add_line(indent + "}")

    def _print_loop(self, loop: Loop, indent: str) -> None:
        if loop.condition and loop.update:
            initializer = self._format_simple_statement(loop.initializer) if loop.initializer else ""
            prefix, suffix = f"for ({initializer}; ", f"; {self._format_simple_statement(loop.update)}) {{"
        else:
            prefix, suffix = "while " if loop.condition else "loop", " {"
        self._print_code(indent, prefix, loop.condition, suffix, loop.sources)
        self.print_block(loop.body, indent + INDENT)
        if loop.continuing:
            self._print_clause("continuing", loop.continuing, indent + INDENT, ())
        self.add_line(indent + "}")


def format_branch_header(operand: Expression, is_switch: bool) -> str:
    """Return the start of the `if` or `switch` on `operand`."""
    return append_float_comment(f"{'switch' if is_switch else 'if'} {format_expression(operand)}")


def format_statements_summary(statements: Sequence[Statement]) -> str:
    """Return `statements` on one line."""
    printer = StatementPrinter(is_summary=True)
    printer.print_block(statements, "")
    return append_float_comment(" ".join(line.text.strip() for line in printer.lines))


def print_statements(statements: Sequence[Statement]) -> list[Line]:
    printer = StatementPrinter()
    printer.print_block(statements, "")
    return printer.lines
