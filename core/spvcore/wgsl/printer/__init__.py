"""Turns the syntax tree into WGSL text. No other package produces or inspects WGSL text."""

from .declarations import (
    PrintedDeclaration,
    format_declaration_summary,
    format_parameter,
    format_signature,
    print_declaration,
    print_module,
)
from .expressions import format_expression, format_wgsl_type, mangle_type
from .statements import Line, format_branch_header, format_statements_summary, print_statements

__all__ = [
    "Line",
    "PrintedDeclaration",
    "format_branch_header",
    "format_declaration_summary",
    "format_expression",
    "format_parameter",
    "format_signature",
    "format_statements_summary",
    "format_wgsl_type",
    "mangle_type",
    "print_declaration",
    "print_module",
    "print_statements",
]
