"""Prints module-scope declarations and whole modules."""

from collections.abc import Sequence
from dataclasses import dataclass
lazy import textwrap

from ..ast.declarations import (
    Attribute,
    ConstantDeclaration,
    Declaration,
    FunctionDeclaration,
    FunctionParameter,
    PolyfillDeclaration,
    StructDeclaration,
    StructField,
    VariableDeclaration,
)
from ..ast.expressions import Call, Expression
from ..ast.statements import Sources
from ..ast.types import VOID, TypeKind, WgslType
from .float_comments import append_float_comment
from .statements import Line, StatementPrinter, format_comment
from .templates import instantiate_template
from .wrapping import INDENT, MAX_LINE_WIDTH


@dataclass(frozen=True, eq=False, slots=True)
class PrintedDeclaration:
    lines: list[Line]
    """The notes as comments, and then the declaration."""
    references: frozenset[str] = frozenset()
    """The module-scope and predeclared names that it uses."""
    attributes: frozenset[Attribute] = frozenset()
    """The attributes that it uses, with only their context-dependent names as arguments."""
    calls: Sequence[Call] = ()
    one_line_kind: type[Declaration] | None = None
    """Its class, if it has one line besides its notes."""


_BLANK_LINE = PrintedDeclaration([Line("")])


class _DeclarationPrinter(StatementPrinter):
    def __init__(self) -> None:
        super().__init__()
        self.attributes: set[Attribute] = set()

    def print_declaration(self, declaration: Declaration) -> None:
        sources = (declaration.origin,) if declaration.origin else ()
        for note in declaration.notes:
            self.add_line(format_comment(note.message), sources)
        if isinstance(declaration, FunctionDeclaration):
            self._print_function(declaration, sources)
        else:
            self.lines += [Line(append_float_comment(text), sources) for text in self.format_lines(declaration)]

    def format_lines(self, declaration: Declaration) -> list[str]:
        match declaration:
            case ConstantDeclaration():
                text = self._format_constant_declaration(declaration)
                if len(text) <= MAX_LINE_WIDTH:
                    return [text]
                return textwrap.wrap(
                    text, MAX_LINE_WIDTH, subsequent_indent=INDENT, break_long_words=False, break_on_hyphens=False
                )
            case StructDeclaration():
                fields = [f"{INDENT}{self.format_field(field)}," for field in declaration.fields]
                return [f"struct {declaration.name} {{", *fields, "}"]
            case VariableDeclaration():
                return [self._format_variable(declaration)]
            case PolyfillDeclaration():
                lines, references = instantiate_template(declaration.template, declaration.type, declaration.operation)
                self.references |= references
                return lines
        raise TypeError(f"{type(declaration).__name__} has no printed form")

    def _format_attributes(self, attributes: Sequence[Attribute]) -> str:
        """Each attribute is followed by a space."""
        text = ""
        for name, arguments in attributes:
            self.attributes.add(Attribute(name, tuple(argument for argument in arguments if isinstance(argument, str))))
            texts = [self.format_expression(one) if isinstance(one, Expression) else str(one) for one in arguments]
            text += f"@{name}({', '.join(texts)}) " if texts else f"@{name} "
        return text

    def format_field(self, field: StructField) -> str:
        return f"{self._format_attributes(field.attributes)}{field.name}: {self.format_type(field.type)}"

    def format_parameter(self, parameter: FunctionParameter) -> str:
        return self.format_field(StructField(parameter.local.name, parameter.local.type, parameter.attributes))

    def format_result(self, type: WgslType, attributes: Sequence[Attribute] = ()) -> str:
        return "" if type is VOID else f" -> {self._format_attributes(attributes)}{self.format_type(type)}"

    def _format_constant_declaration(self, constant: ConstantDeclaration) -> str:
        text = f"{self._format_attributes(constant.attributes)}{'override' if constant.is_override else 'const'} "
        text += constant.name
        if constant.type and constant.type.kind is TypeKind.SCALAR:
            text += f": {self.format_type(constant.type)}"
        return f"{text} = {self.format_expression(constant.initializer)};" if constant.initializer else f"{text};"

    def _format_variable(self, variable: VariableDeclaration) -> str:
        enumerants = [enumerant for enumerant in (variable.address_space, variable.access_mode) if enumerant]
        self.references.update(enumerants)
        keyword = f"var<{', '.join(enumerants)}>" if enumerants else "var"
        text = f"{self._format_attributes(variable.attributes)}{keyword} {variable.name}"
        if variable.initializer:
            return f"{text} = {self.format_expression(variable.initializer)};"
        if variable.element_count:
            self.references.add("array")
            element, count = self.format_type(variable.type.element), self.format_expression(variable.element_count)
            return f"{text}: array<{element}, {count}>;"
        return f"{text}: {self.format_type(variable.type)};"

    def _print_function(self, function: FunctionDeclaration, sources: Sources) -> None:
        if function.attributes:
            self.add_line(self._format_attributes(function.attributes).rstrip(), sources)
        parameters = [self.format_parameter(parameter) for parameter in function.parameters]
        result = self.format_result(function.return_type, function.return_attributes)
        header = [f"fn {function.name}({', '.join(parameters)}){result} {{"]
        if len(header[0]) > MAX_LINE_WIDTH and parameters:
            header = [f"fn {function.name}(", *(f"{INDENT}{parameter}," for parameter in parameters), f"){result} {{"]
        for text in header:
            self.add_line(text, (function.signature_source,) if function.signature_source else sources)
        self.print_block(function.body, INDENT)
        self.add_line("}")


def print_declaration(declaration: Declaration) -> PrintedDeclaration:
    printed: PrintedDeclaration | None = declaration.printed
    if printed is None:
        printer = _DeclarationPrinter()
        printer.print_declaration(declaration)
        one_line_kind = type(declaration) if len(printer.lines) - len(declaration.notes) == 1 else None
        printed = declaration.printed = PrintedDeclaration(
            printer.lines, frozenset(printer.references), frozenset(printer.attributes), printer.calls, one_line_kind
        )
    return printed


def print_module(
    extensions: Sequence[str], disabled_rules: Sequence[str], declarations: Sequence[PrintedDeclaration]
) -> list[PrintedDeclaration]:
    """Add the directives and the blank lines. One-line declarations of one kind have no blank line between them."""
    directives = [Line(f"enable {extension};") for extension in extensions]
    directives += [Line(f"diagnostic(off, {rule});") for rule in disabled_rules]
    parts = [PrintedDeclaration(directives)] if directives else []
    for declaration in declarations:
        kind = declaration.one_line_kind
        if parts and (kind is None or kind is not parts[-1].one_line_kind):
            parts.append(_BLANK_LINE)
        parts.append(declaration)
    return parts


def format_parameter(parameter: FunctionParameter) -> str:
    return _DeclarationPrinter().format_parameter(parameter)


def format_signature(name: str, parameters: Sequence[FunctionParameter], return_type: WgslType) -> str:
    printer = _DeclarationPrinter()
    return f"fn {name}({', '.join(map(printer.format_parameter, parameters))}){printer.format_result(return_type)}"


def format_declaration_summary(declaration: Declaration) -> str:
    """Return a declaration other than a function on one line, without its notes."""
    printer = _DeclarationPrinter()
    if isinstance(declaration, StructDeclaration):
        return f"struct {declaration.name} {{ {', '.join(map(printer.format_field, declaration.fields))} }}"
    return append_float_comment(" ".join(line.strip() for line in printer.format_lines(declaration)))
