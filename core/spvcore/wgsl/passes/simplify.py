"""Local rewrites of statements into the forms that a person would write."""

from ..ast.constructors import negate_condition
from ..ast.expressions import Identifier, Storage
from ..ast.statements import FunctionBody, If, LocalDeclaration, Return, Statement, iter_blocks


def simplify_statements(function: FunctionBody) -> None:
    for block in iter_blocks(function.statements):
        for statement in block:
            if type(statement) is If and statement.otherwise and not statement.then:
                statement.condition = negate_condition(statement.condition)
                statement.then, statement.otherwise = statement.otherwise, []
        _fold_returned_variable(block)


def _fold_returned_variable(block: list[Statement]) -> None:
    """Replace `let v = e; return v;` with `return e;` where `v` is a variable, such as a shader's only output."""
    match block[-2:]:
        case [LocalDeclaration() as declaration, Return(value=Identifier(symbol=symbol)) as statement] if (
            symbol is declaration.local and declaration.initializer and symbol.storage is Storage.FUNCTION
        ):
            statement.value, statement.sources = declaration.initializer, [*declaration.sources, *statement.sources]
            del block[-2]
