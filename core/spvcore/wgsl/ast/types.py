"""WGSL types, with their size and alignment and with the layout that the SPIR-V declared for them.

Terms:
    part: a vector component, matrix column, array element or struct member.
    exact: WGSL's default layout of the type equals the layout given by its SPIR-V decorations.
    narrow, wide: an integer of 8 or 16 bits, and one of 64 bits. `operators.integers` describes how they are held.
"""

from collections.abc import Mapping
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from ...model import Symbol
from ..errors import ErrorReason


class ScalarKind(Enum):
    NONE = auto()
    BOOL = auto()
    SIGNED = auto()
    UNSIGNED = auto()
    FLOAT = auto()


class Scalar(Enum):
    """A scalar kind and a width in bits."""

    NONE = ScalarKind.NONE, 0
    """The `scalar` of a type that is not a scalar, vector or matrix."""
    BOOL = ScalarKind.BOOL, 32
    I32 = ScalarKind.SIGNED, 32
    U32 = ScalarKind.UNSIGNED, 32
    F32 = ScalarKind.FLOAT, 32
    F16 = ScalarKind.FLOAT, 16
    # WGSL lacks these, so they are only ever the `emulated` scalar of a type.
    I8 = ScalarKind.SIGNED, 8
    U8 = ScalarKind.UNSIGNED, 8
    I16 = ScalarKind.SIGNED, 16
    U16 = ScalarKind.UNSIGNED, 16
    I64 = ScalarKind.SIGNED, 64
    U64 = ScalarKind.UNSIGNED, 64

    def __init__(self, kind: ScalarKind, width: int) -> None:
        self.kind = kind
        self.width = width
        self.is_float = kind is ScalarKind.FLOAT
        self.is_integer = kind in (ScalarKind.SIGNED, ScalarKind.UNSIGNED)
        # The range of an integer.
        self.minimum = -(1 << width - 1) if kind is ScalarKind.SIGNED else 0
        self.maximum = self.minimum + (1 << width) - 1

    # Enum's own hash is written in Python, and scalars key many tables.
    __hash__ = object.__hash__

    def wrap_integer(self, value: int) -> int:
        """Return `value` reduced to the range of this integer scalar."""
        return (value - self.minimum) % (1 << self.width) + self.minimum


SCALARS = {(scalar.kind, scalar.width): scalar for scalar in Scalar}
COMPONENT_NAMES = "xyzw"
MAX_FINITE = {Scalar.F16: 65504.0, Scalar.F32: 3.4028234663852886e38}
STRUCT_FORMATS = {Scalar.I32: "i", Scalar.U32: "I", Scalar.F32: "f", Scalar.F16: "e"}
"""Format characters for the `struct` module."""


class TypeKind(Enum):
    VOID = auto()
    SCALAR = auto()
    VECTOR = auto()
    MATRIX = auto()
    ARRAY = auto()
    STRUCT = auto()
    ATOMIC = auto()
    PADDED = auto()
    """A struct that only widens its one member, `value`, to an array stride."""
    POINTER = auto()
    OPAQUE = auto()
    """A texture, a sampler, a built-in function's result struct, or a SPIR-V type that WGSL lacks."""


class Member(NamedTuple):
    name: str
    type: WgslType
    source_index: int
    """The index of the SPIR-V member that this member holds, or holds a component of."""
    offset: int | None = None
    matrix_stride: int | None = None
    is_row_major: bool = False
    packed_indexes: tuple[int, ...] = ()
    """For a member that is made of words, the indexes of the SPIR-V members whose bytes those hold."""


class WgslType(NamedTuple):
    """`==` compares layouts too; `is_same_type` compares as WGSL does."""

    kind: TypeKind
    scalar: Scalar = Scalar.NONE
    length: int = 0
    """The number of components, columns or elements: 1 for a scalar, 0 for a runtime-sized array."""
    inner: WgslType | None = None
    """The component, column, element or pointee type."""
    name: str = ""
    """The identifier of a struct or opaque type."""
    arguments: tuple[WgslType | str, ...] = ()
    """The template arguments of a pointer or opaque type. A string is an enumerant, such as an access mode."""
    members: tuple[Member, ...] = ()
    size: int = 0
    align: int = 1
    stride: int | None = None
    """The ArrayStride decoration of an array."""
    is_exact: bool = False
    is_transposed: bool = False
    """The type stores a matrix by rows."""
    symbol: Symbol | None = None
    """The OpTypeStruct that a struct translates."""
    error: ErrorReason | None = None
    """Why WGSL does not support the type or one of its parts."""
    emulated: Scalar | None = None
    """The narrow or wide integer that each component of the SPIR-V scalar or vector is."""
    member_positions: Mapping[int, list[int]] = frozendict()
    """By the index of a SPIR-V member, the positions of the `members` that hold it."""

    @property
    def source_scalar(self) -> Scalar:
        """The scalar of the SPIR-V type."""
        return self.emulated or self.scalar

    @property
    def is_narrow(self) -> bool:
        return self.emulated is not None and self.emulated.width < 32

    @property
    def is_wide(self) -> bool:
        return self.emulated is not None and self.emulated.width > 32

    @property
    def component_count(self) -> int:
        """The number of components of the SPIR-V scalar or vector."""
        return 1 if self.is_wide and self.kind is TypeKind.VECTOR else self.length

    @property
    def element(self) -> WgslType:
        if self.inner is None:
            raise TypeError(f"{self.kind} has no element type")
        return self.inner

    @property
    def is_float(self) -> bool:
        return self.scalar.is_float

    @property
    def is_integer(self) -> bool:
        return self.scalar.is_integer

    @property
    def is_scalar_or_vector(self) -> bool:
        return self.kind is TypeKind.SCALAR or self.kind is TypeKind.VECTOR

    @property
    def part_count(self) -> int:
        return len(self.members) if self.kind is TypeKind.STRUCT else self.length

    def get_part_type(self, index: int) -> WgslType:
        return self.members[index].type if self.kind is TypeKind.STRUCT else self.element

    def find_members(self, source_index: int) -> list[Member]:
        """Return the members that hold the SPIR-V member at `source_index`, or its components or bytes."""
        return [self.members[position] for position in self.member_positions.get(source_index, ())]

    def with_scalar(self, scalar: Scalar) -> WgslType:
        """Return the scalar or vector type that has this type's length and components of `scalar`."""
        return make_vector_type(scalar, self.length)

    def __hash__(self) -> int:
        # Hashing `members` would take exponential time on structs that share member types.
        return hash((self.name, self.length, self.size))


def is_same_type(left: WgslType, right: WgslType) -> bool:
    """Return whether `left` and `right` are one type to WGSL, whatever their SPIR-V layouts."""
    if left is right:
        return True
    if left.kind is not right.kind or left.scalar is not right.scalar or left.length != right.length:
        return False
    if left.name or right.name:
        return left.name == right.name and left.arguments == right.arguments
    return left.inner is None or is_same_type(left.inner, right.element)


def round_up(size: int, align: int) -> int:
    return -(-size // align) * align


@cache
def make_vector_type(scalar: Scalar, length: int) -> WgslType:
    """Return the interned vector type, or the scalar type if `length` is 1."""
    size = scalar.width // 8
    if scalar is Scalar.NONE or not 1 <= length <= 4:
        raise ValueError(f"there is no vector of {length} components of {scalar}")
    if scalar.is_integer and scalar.width != 32:
        return _make_emulated_type(scalar, length)
    if length == 1:
        return WgslType(TypeKind.SCALAR, scalar, 1, size=size, align=size, is_exact=True)
    component, align = make_vector_type(scalar, 1), size * round_up(length, 2)
    return WgslType(TypeKind.VECTOR, scalar, length, component, size=size * length, align=align, is_exact=True)


def _make_emulated_type(scalar: Scalar, length: int) -> WgslType:
    component = make_vector_type(scalar, 1) if length > 1 else None
    if scalar.width < 32:
        held = make_vector_type(SCALARS[scalar.kind, 32], length)._replace(inner=component, is_exact=False)
    else:
        held = make_array_type(component, length, component.size) if component else make_vector_type(Scalar.U32, 2)
    return held._replace(emulated=scalar)


@cache
def make_matrix_type(scalar: Scalar, column_count: int, row_count: int) -> WgslType:
    column = make_vector_type(scalar, row_count)
    size = column.align * column_count
    return WgslType(TypeKind.MATRIX, scalar, column_count, column, size=size, align=column.align, is_exact=True)


def make_transposed_type(matrix: WgslType) -> WgslType:
    return make_matrix_type(matrix.scalar, matrix.element.length, matrix.length)


def make_array_type(element: WgslType, length: int, stride: int | None = None) -> WgslType:
    """`length` is 0 for a runtime-sized array. `stride` is the ArrayStride decoration, if there is one."""
    natural_stride = round_up(element.size, element.align)
    return WgslType(
        TypeKind.ARRAY,
        length=length,
        inner=element,
        size=natural_stride * max(length, 1),
        align=element.align,
        stride=stride,
        is_exact=element.is_exact and stride == natural_stride,
        error=element.error,
    )


def make_atomic_type(integer: WgslType) -> WgslType:
    return WgslType(TypeKind.ATOMIC, inner=integer, size=4, align=4)


def make_pointer_type(address_space: str, pointee: WgslType) -> WgslType:
    access_mode = ("read_write",) if address_space == "storage" else ()
    return WgslType(TypeKind.POINTER, inner=pointee, name="ptr", arguments=(address_space, pointee, *access_mode))


def make_opaque_type(name: str, *arguments: WgslType | str, error: ErrorReason | None = None) -> WgslType:
    return WgslType(TypeKind.OPAQUE, name=name, arguments=arguments, error=error)


BOOL = make_vector_type(Scalar.BOOL, 1)
I32 = make_vector_type(Scalar.I32, 1)
U32 = make_vector_type(Scalar.U32, 1)
F32 = make_vector_type(Scalar.F32, 1)
F16 = make_vector_type(Scalar.F16, 1)
VOID = WgslType(TypeKind.VOID)
