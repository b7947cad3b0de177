"""The state that lowerings share while one function is translated."""

from collections.abc import Sequence
from typing import NamedTuple

from ...model import Function, Instruction, Symbol
from ..ast.expressions import Expression
from ..builder import FunctionBuilder
from ..globals.specializations import FunctionSpecialization
from ..query import QueryDatabase
from .lvalues import LValue


class AccessPath(NamedTuple):
    """A pointer, as a root and the indexes that lead from it to the pointee."""

    root: Symbol
    indexes: Sequence[Expression]


class Emitter(FunctionBuilder):
    """A FunctionBuilder that also knows what the function's pointers point to, and what it calls."""

    def __init__(self, database: QueryDatabase, function: Function | None, is_excerpt: bool = False) -> None:
        super().__init__(database, function, is_excerpt)
        self.root_lvalues: dict[Symbol, LValue] = {}
        """What variables and pointer parameters point to."""
        self.pointer_aliases: dict[Symbol, AccessPath] = {}
        """The path of each pointer phi, and of each pointer parameter that is not passed as a pointer."""
        self.callees: dict[FunctionSpecialization, None] = {}
        self.unproven_uniform_values: frozenset[Instruction] = frozenset()
        """Loads, calls and branches whose results or conditions must be shown to WGSL to be uniform."""
