"""The result of linking."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ...model import Instruction, UnresolvedDiagnostic
from ..ast.declarations import ConstantDeclaration, Declaration, FunctionDeclaration
from ..lower.entry_interface import EntryVariable
from .workgroup_memory import is_workgroup_variable


class LinkedEntryPoint(NamedTuple):
    """All that an entry point's part of the interface depends on. It is the key under which that part is reused."""

    function: FunctionDeclaration
    declarations: tuple[Declaration, ...]
    """The pipeline declarations that it uses, in order."""
    definitions: tuple[Instruction | None, ...]
    """Those of its input and output variables, which an edit can replace without changing `function`."""


class LinkedProgram(NamedTuple):
    diagnostics: Sequence[UnresolvedDiagnostic]
    declarations: Sequence[Declaration] = ()
    """Functions come last, each after its callees."""
    extensions: Sequence[str] = ()
    disabled_rules: Sequence[str] = ()
    entry_points: Sequence[LinkedEntryPoint] = ()
    resources: Sequence[Declaration] = ()
    """The bindings, immediate data and overrides among `declarations`."""
    users: Mapping[str, Sequence[str]] = frozendict()
    """For each pipeline declaration that is used, by name, the sorted names of the entry points that use it."""


def is_pipeline_declaration(declaration: Declaration) -> bool:
    """Return whether a use of `declaration` can affect the layout or the limits of a pipeline."""
    if isinstance(declaration, FunctionDeclaration):
        return False
    is_constant = isinstance(declaration, ConstantDeclaration)
    return bool(declaration.interface) or is_constant or is_workgroup_variable(declaration)


def iter_entry_variables(entry_point: Declaration) -> Iterator[EntryVariable]:
    if entry_point.interface:
        yield from entry_point.interface["inputs"]
        yield from entry_point.interface["outputs"]
