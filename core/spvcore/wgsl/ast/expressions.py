"""Expression nodes, and the symbols that identifiers refer to.

Nodes are never modified, and compare by structure. Create them with the functions in `constructors`, which derive
`stage`, `value` and `is_simple` and apply local simplifications.

Terms:
    simple: a literal, an identifier, or a part of one with simple indexes. It reads as well repeated as named.
    value local: a local that holds one SSA value, as opposed to a variable.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import Any, NamedTuple

from ...model import Instruction, Symbol
from .types import TypeKind, WgslType


class EvaluationStage(IntEnum):
    """The earliest stage at which a WGSL compiler may evaluate an expression."""

    CONST = 0
    OVERRIDE = 1
    RUNTIME = 2


class Storage(Enum):
    """Which writes can change what a symbol holds."""

    IMMUTABLE = auto()
    FUNCTION = auto()
    """Assignments, and calls that are passed its address."""
    PRIVATE = auto()
    """Assignments, and any call: a private variable, or the pointee of a pointer parameter."""
    SHARED = auto()
    """Also writes to other shared symbols, which may alias it: a writable buffer or a workgroup variable."""


class Effect(Enum):
    """What a call depends on or changes, besides its arguments."""

    NONE = auto()
    READS_SHARED = auto()
    CONVERGENT = auto()
    """The result depends on which invocations are active: derivatives and subgroup operations."""
    WRITES_SHARED = auto()
    """Atomic operations and texture stores."""
    WRITES_ANY = auto()
    """User functions and barriers: anything may change but the function variables whose address is not passed."""


class Global(NamedTuple):
    """A module-scope variable, constant or override."""

    name: str
    storage: Storage = Storage.IMMUTABLE


@dataclass(slots=True, eq=False)
class Local:
    """A parameter, variable or value of one function. The passes choose its name and where it is declared."""

    type: WgslType
    storage: Storage
    origin: Symbol | str | None
    """The id that it translates, the name prefix of a temporary, or None if `name` is fixed."""
    sources: Sequence[Instruction] = ()
    name: str = ""
    is_inlinable: bool = False
    """A value local whose name the author did not choose."""
    is_declared: bool = False
    """It needs no declaration statement: a parameter or a `for` counter."""
    is_loop_carried: bool = False
    """A variable that keeps its contents between loop iterations, which a declaration in the loop would reset."""
    initializer: Expression | None = None
    source_name: str = ""
    """The name that the author chose, before it was made unique. It is empty for a temporary of any compiler."""


@dataclass(slots=True)
class Expression:
    type: WgslType
    operands: tuple[Expression, ...]
    stage: EvaluationStage
    value: Any
    """The number, Boolean or tuple of parts that it evaluates to, or None if that is unknown."""
    is_simple: bool


@dataclass(slots=True)
class Constant(Expression):
    """A scalar literal, a vector whose `operands` are constants, or the zero value of a composite (no `operands`)."""

    has_suffix: bool = False
    """An i32 or f32 is spelled with its suffix, so that it is not an abstract number."""
    is_hexadecimal: bool = False


@dataclass(slots=True)
class Identifier(Expression):
    symbol: Local | Global


@dataclass(slots=True)
class Unary(Expression):
    operator: str


@dataclass(slots=True)
class Binary(Expression):
    operator: str


@dataclass(slots=True)
class Call(Expression):
    function: str
    effect: Effect


@dataclass(slots=True)
class Composite(Expression):
    """A value constructor whose operands are the parts of `type`. Those of a vector may be shorter vectors."""


@dataclass(slots=True)
class Conversion(Expression):
    """A value constructor that converts its one operand to the scalar of `type`."""


@dataclass(slots=True)
class Bitcast(Expression):
    pass


@dataclass(slots=True)
class MemberAccess(Expression):
    member: str


@dataclass(slots=True)
class Swizzle(Expression):
    components: tuple[int, ...]


@dataclass(slots=True)
class IndexAccess(Expression):
    """`operands` are the base and the index."""


@dataclass(slots=True)
class AddressOf(Expression):
    pass


@dataclass(slots=True)
class Dereference(Expression):
    pass


_REFERENCE_NODES = frozenset({MemberAccess, Swizzle, IndexAccess, AddressOf, Dereference})


def find_root_symbol(reference: Expression) -> Local | Global | None:
    """Return the symbol that `reference` is part of or points into, or None if it is a computed value."""
    while type(reference) in _REFERENCE_NODES:
        reference = reference.operands[0]
    return reference.symbol if type(reference) is Identifier else None


def is_shared_symbol(symbol: Local | Global) -> bool:
    """Return whether other invocations may write what `symbol` holds or points to."""
    if type(symbol) is Local and symbol.type.kind is TypeKind.POINTER:
        return symbol.type.arguments[0] not in ("function", "private")
    return symbol.storage is Storage.SHARED


def iter_nodes(*expressions: Expression) -> Iterator[Expression]:
    """Iterate over `expressions` and all of their operands, outer nodes first."""
    nodes = list(expressions)
    for node in nodes:
        nodes += node.operands
    return iter(nodes)


def collect_locals(*expressions: Expression) -> list[Local]:
    """Return the local that each identifier in `expressions` refers to, with repeats."""
    found, worklist = [], list(expressions)
    for node in worklist:
        if node.operands:
            worklist += node.operands
        elif type(node) is Identifier and type(node.symbol) is Local:
            found.append(node.symbol)
    return found
