"""Gives entry points their final names, and groups the declarations by entry point."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from copy import replace
from operator import attrgetter

from ...model import Symbol, TokenSpan, UnresolvedDiagnostic
from ..ast.declarations import Attribute, Declaration, FunctionDeclaration
from ..ast.keywords import is_identifier, is_predeclared
from ..interface import LinkedEntryPoint, iter_entry_variables
from ..lower.entry_interface import ENTRY_POINT_CHANGED
from ..query import ResultCache

_get_definition = attrgetter("definition")


def restore_entry_point_name(function: FunctionDeclaration, used: Set[str | Attribute]) -> FunctionDeclaration:
    """An entry point may have the name of a predeclared function or type, as long as that is not among `used`."""
    entry = function.origin
    if not function.interface or not entry or (original := entry.operands[2]) == function.name:
        return function
    if (
        function.name == f"{original}_"
        and is_identifier(original)
        and is_predeclared(original)
        and original not in used
    ):
        return replace(function, name=original, interface={**function.interface, "name": original})
    message = f"The entry point {original!r} is named {function.name}, as WGSL cannot give it its own name"
    return replace(
        function, notes=(UnresolvedDiagnostic(ENTRY_POINT_CHANGED, message, TokenSpan(entry)), *function.notes)
    )


def link_entry_points(
    functions: Sequence[FunctionDeclaration],
    pipeline_names: Sequence[Sequence[str]],
    available: Mapping[str, Declaration],
    cache: ResultCache,
) -> list[LinkedEntryPoint]:
    """`pipeline_names` has those that each of `functions` uses."""
    variables = cache.map_results(_list_variables, functions)
    return [
        LinkedEntryPoint(function, tuple(map(available.__getitem__, names)), tuple(map(_get_definition, symbols)))
        for function, names, symbols in zip(functions, pipeline_names, variables, strict=True)
    ]


def _list_variables(entry_point: FunctionDeclaration) -> list[Symbol]:
    return [symbol for variable in iter_entry_variables(entry_point) for symbol in variable.symbols]


def index_users(entry_names: Sequence[str], pipeline_names: Sequence[Sequence[str]]) -> dict[str, list[str]]:
    """Return `LinkedProgram.users`. `pipeline_names` has those that each of `entry_names` uses."""
    users = defaultdict(list)
    for entry_name, names in sorted(zip(entry_names, pipeline_names, strict=True)):
        for name in names:
            users[name].append(entry_name)
    return dict(users)
