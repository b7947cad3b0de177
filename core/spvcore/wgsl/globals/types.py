"""Builds and checks WGSL types. `definitions` translates SPIR-V types with these, and `layout` those of buffers."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from ...grammar import Op
from ...model import Symbol, Type
from ..ast.declarations import Attribute, StructDeclaration, StructField
from ..ast.types import (
    BOOL,
    SCALARS,
    U32,
    Member,
    ScalarKind,
    TypeKind,
    WgslType,
    make_vector_type,
    round_up,
)
from ..errors import LIMIT, UNSUPPORTED_TYPE, TranslationError, make_malformed_error
from ..query import QueryDatabase
from ..unsupported import STORED_POINTER_CAUSE, find_type_feature

MAX_ARRAY_LENGTH = 65535
"""Outside a storage buffer."""


def get_type_id(type: Type) -> Symbol:
    if type.symbol is None:
        raise make_malformed_error("A type that this instruction needs is missing or malformed")
    return type.symbol


def translate_scalar_type(type: Type) -> WgslType:
    if type.is_bool:
        return BOOL
    if not type.is_scalar:
        raise make_malformed_error(f"{type.name} is not a scalar type")
    kind = ScalarKind.FLOAT if type.is_float else ScalarKind.SIGNED if type.signed else ScalarKind.UNSIGNED
    scalar = SCALARS.get((kind, type.width))
    if scalar is None or type.encoding:
        if feature := find_type_feature(type):
            raise feature.make_error()
        noun = "floats" if type.is_float else "integers"
        subject = f"{type.encoding} floats" if type.encoding else f"{type.width}-bit {noun}"
        raise TranslationError(UNSUPPORTED_TYPE, f"{subject} are not supported in WGSL; use 32-bit {noun}")
    return make_vector_type(scalar, 1)


def make_unsupported_type_error(type: Type) -> TranslationError:
    """Return the error for a pointer or opaque `type` that is used as a value."""
    if feature := find_type_feature(type):
        return feature.make_error()
    if type.is_pointer:
        message = "A pointer cannot be stored or returned in WGSL; use an index instead"
        return TranslationError(UNSUPPORTED_TYPE, message, cause=STORED_POINTER_CAUSE)
    if type.image or type.op == Op.TypeSampler:
        message = "An image or sampler cannot be stored or returned in WGSL; run spirv-opt --legalize-hlsl"
    else:
        message = f"{type.op} is not supported in WGSL; rewrite the shader without it"
    return TranslationError(UNSUPPORTED_TYPE, message)


def iter_nested_types(type: WgslType) -> Iterator[WgslType]:
    """Yield `type` and each distinct type within it."""
    visited, worklist = {type}, [type]
    for outer in worklist:
        yield outer
        for inner in [member.type for member in outer.members] or filter(None, [outer.inner]):
            if inner not in visited:
                visited.add(inner)
                worklist.append(inner)


def check_array_lengths(database: QueryDatabase, type: WgslType, symbol: Symbol | None = None) -> None:
    """Reject an array in `type` that only a storage buffer may hold. The error is at the definition of `symbol`."""
    if type.kind not in (TypeKind.ARRAY, TypeKind.STRUCT):
        return
    inst = database.find_definition(symbol) if symbol else None
    for nested in iter_nested_types(type):
        if nested.kind is TypeKind.ARRAY and not nested.length:
            message = "WGSL has runtime-sized arrays only in storage buffers; access the elements one at a time"
            raise TranslationError(UNSUPPORTED_TYPE, message, inst)
        if nested.length > MAX_ARRAY_LENGTH:
            message = f"Outside a storage buffer, a WGSL array has at most {MAX_ARRAY_LENGTH:,} elements"
            raise TranslationError(LIMIT, f"{message}; shorten it, or move it to a storage buffer", inst)


def is_exact_member(member: Member) -> bool:
    """Return whether WGSL's default layout of `member` equals its SPIR-V layout, its offset aside."""
    inner = member.type
    while inner.kind is TypeKind.ARRAY:
        inner = inner.element
    if inner.kind is TypeKind.MATRIX and (member.is_row_major or member.matrix_stride != inner.align):
        return False
    return member.type.is_exact


def can_place_members(members: Sequence[Member]) -> bool:
    """Return whether WGSL can put `members` at their offsets, in this order."""
    spans = []
    for member in members:
        if member.offset is None or member.offset % member.type.align:
            return False
        spans.append((member.offset, member.offset + member.type.size))
    return all(end <= next_start for (_, end), (next_start, _) in pairwise(spans))


def declare_struct(
    database: QueryDatabase, symbol: Symbol, name: str, members: Sequence[Member], keeps_offsets: bool
) -> WgslType:
    """With `keeps_offsets`, which requires `can_place_members`, each member is widened to reach the next."""
    fields, end = [], 0
    for member, next_member in zip(members, [*members[1:], None], strict=False):
        start = round_up(end, member.type.align)
        end, attributes = start + member.type.size, []
        next_offset = next_member.offset if keeps_offsets and next_member else None
        if next_member and next_offset and next_offset != round_up(end, next_member.type.align):
            end = next_offset
            attributes.append(Attribute("size", (end - start,)))
        fields.append(StructField(member.name, member.type, tuple(attributes)))
    # WGSL has no empty struct.
    fields = fields or [StructField("unused", U32)]
    database.add_declaration(StructDeclaration(name, fields, origin=database.get_definition(symbol)))
    align = max((member.type.align for member in members), default=U32.align)
    size = round_up(end or U32.size, align)
    positions: dict[int, list[int]] = {}
    for position, member in enumerate(members):
        for source_index in member.packed_indexes or (member.source_index,):
            positions.setdefault(source_index, []).append(position)
    return WgslType(
        TypeKind.STRUCT,
        name=name,
        members=tuple(members),
        size=size,
        align=align,
        symbol=symbol,
        member_positions=positions,
    )
