"""Module-scope declaration nodes. They compare by identity, and are not modified once they have been printed."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple

from ...model import Instruction, UnresolvedDiagnostic
from .expressions import Expression, Local
from .statements import Statement
from .types import WgslType


class Attribute(NamedTuple):
    name: str
    arguments: tuple[Expression | int | str, ...] = ()
    """A string is a context-dependent name, such as that of a built-in value."""


class StructField(NamedTuple):
    name: str
    type: WgslType
    attributes: tuple[Attribute, ...] = ()


class FunctionParameter(NamedTuple):
    local: Local
    attributes: tuple[Attribute, ...] = ()


@dataclass(slots=True, eq=False)
class Declaration:
    name: str
    _: KW_ONLY
    origin: Instruction | None = None
    attributes: tuple[Attribute, ...] = ()
    notes: tuple[UnresolvedDiagnostic, ...] = ()
    """Hints about what the translator added, moved or fixed. Each is also printed as a comment."""
    interface: Mapping[str, Any] | None = None
    """Its entry in the interface JSON."""
    printed: Any = field(default=None, init=False)
    """The printer's result, so that it is printed once between edits that change it."""


@dataclass(slots=True, eq=False)
class ConstantDeclaration(Declaration):
    type: WgslType | None
    """It is printed only for a scalar."""
    initializer: Expression | None
    is_override: bool = False


@dataclass(slots=True, eq=False)
class StructDeclaration(Declaration):
    fields: Sequence[StructField]


@dataclass(slots=True, eq=False)
class VariableDeclaration(Declaration):
    type: WgslType
    address_space: str = ""
    """Empty for a texture or sampler."""
    access_mode: str = ""
    """Empty for the default of the address space."""
    initializer: Expression | None = None
    element_count: Expression | None = None
    """An override expression that replaces the length of `type`, for a workgroup array."""


@dataclass(slots=True, eq=False)
class PolyfillDeclaration(Declaration):
    """An instantiation of the file `template` in polyfills/."""

    template: str
    type: WgslType
    operation: str = ""


@dataclass(slots=True, eq=False)
class FunctionDeclaration(Declaration):
    parameters: Sequence[FunctionParameter]
    return_type: WgslType
    body: list[Statement]
    return_attributes: tuple[Attribute, ...] = ()
    signature_source: Instruction | None = None
    """The OpFunction, where `origin` is an OpEntryPoint."""
