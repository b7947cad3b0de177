"""Finds the WGSL type that stores a value with every byte at its SPIR-V offset.

WGSL has no offsets or strides, only `@size`. So members are sorted and padded, an element that is narrower than its
stride is wrapped in a struct, a row-major matrix is stored transposed, and a misaligned vector becomes scalars. A
vector whose components invocations access concurrently is stored as an array, and narrow integers are packed into
words. Where even that cannot match the layout,
there is no stored type, and the buffer is accessed as raw words.

Terms:
    stored type: the type that memory is declared with, as opposed to the type of a value loaded from it.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ...model import Symbol
from ..analysis.components import find_racing_holders, find_split_holders
from ..analysis.usage import Holder, find_atomic_targets
from ..ast.declarations import Attribute, StructDeclaration, StructField
from ..ast.types import (
    COMPONENT_NAMES,
    F16,
    I32,
    U32,
    Member,
    Scalar,
    TypeKind,
    WgslType,
    make_array_type,
    make_atomic_type,
    make_transposed_type,
    round_up,
)
from ..printer import mangle_type
from ..query import QueryDatabase, query
from .definitions import translate_type_partially
from .identifiers import assign_unique_names
from .names import derive_name, get_global_name
from .packing import NO_SOURCE_INDEX, has_narrow_integers, has_partial_word_stores, pack_members
from .types import can_place_members, declare_struct, iter_nested_types

PADDED_MEMBER = "value"
_UNIFORM_ALIGNMENT = 16


class _Sharing(NamedTuple):
    """How invocations share the numbers in one holder."""

    is_atomic: bool = False
    is_split: bool = False
    """The components of its vectors must be separate memory locations."""


def _get_sharing(database: QueryDatabase, holder: Holder) -> _Sharing:
    return _Sharing(holder in find_atomic_targets(database).holders, holder in find_split_holders(database))


def has_concurrent_access(database: QueryDatabase, variable: Symbol) -> bool:
    """Return whether `variable` needs atomics or split vectors."""
    return variable in find_atomic_targets(database).variables or bool(find_racing_holders(database, variable))


def find_stored_type(database: QueryDatabase, variable: Symbol, type: WgslType) -> WgslType | None:
    """Return the stored type of `variable`, which holds a `type`."""
    has_narrow_stores = has_narrow_integers(type) and has_partial_word_stores(database, variable)
    is_concurrent = has_narrow_stores or has_concurrent_access(database, variable)
    sharing = _get_sharing(database, (variable, None)) if is_concurrent else _Sharing()
    return _find_member_type(database, Member("", type, 0), sharing, is_concurrent)


def _find_member_type(
    database: QueryDatabase, member: Member, sharing: _Sharing, is_concurrent: bool
) -> WgslType | None:
    """`sharing` applies to the numbers in `member` itself, and `is_concurrent` to the structs within it."""
    type = member.type
    if type.kind is TypeKind.STRUCT and type.symbol:
        return find_stored_struct(database, type.symbol, is_concurrent)
    if type.kind is TypeKind.ARRAY:
        element = _find_member_type(database, member._replace(type=type.element), sharing, is_concurrent)
        if element == type.element and (type.is_exact or type.stride is None):
            return type
        return element and _make_strided_array(database, element, type.length, type.stride)
    if type.kind is TypeKind.MATRIX:
        matrix = make_transposed_type(type) if member.is_row_major else type
        vector = _get_stored_numbers(matrix.element, sharing)
        is_natural = vector == matrix.element and member.matrix_stride in (None, matrix.align)
        stored = matrix if is_natural else _make_strided_array(database, vector, matrix.length, member.matrix_stride)
        return stored and stored._replace(is_transposed=member.is_row_major)
    return None if type.is_narrow and member.offset is not None else _get_stored_numbers(type, sharing)


def _get_stored_numbers(type: WgslType, sharing: _Sharing) -> WgslType:
    """Return the stored type of a scalar or vector. An atomic float is stored as its bits."""
    if type.is_wide:
        # It has no atomic operations, and its words are never accessed separately.
        return type
    if sharing.is_atomic and (type.is_integer or type.scalar is Scalar.F32):
        atomic = make_atomic_type(I32 if type.scalar is Scalar.I32 else U32)
        return atomic if type.kind is TypeKind.SCALAR else make_array_type(atomic, type.length)
    return make_array_type(type.element, type.length) if sharing.is_split and type.kind is TypeKind.VECTOR else type


def _make_strided_array(database: QueryDatabase, element: WgslType, length: int, stride: int | None) -> WgslType | None:
    if stride is None or stride == round_up(element.size, element.align):
        return make_array_type(element, length)
    if stride < element.size or stride % element.align:
        return None
    name = f"Stride{stride}_{mangle_type(element)}"
    field = StructField(PADDED_MEMBER, element, (Attribute("size", (stride,)),))
    database.add_declaration(StructDeclaration(name, [field]))
    return make_array_type(
        WgslType(TypeKind.PADDED, inner=element, name=name, size=stride, align=element.align), length
    )


@query
def find_stored_struct(database: QueryDatabase, symbol: Symbol, is_concurrent: bool) -> WgslType | None:
    """With `is_concurrent`, return the stored type for variables that need atomics or split vectors."""
    type = translate_type_partially(database, symbol)
    has_offsets = all(member.offset is not None for member in type.members)
    members = _find_stored_members(database, symbol, is_concurrent)
    if members is None:
        return None
    if is_concurrent and members == _find_stored_members(database, symbol, False):
        return find_stored_struct(database, symbol, False)
    if tuple(members) == type.members and (type.is_exact or not has_offsets or not members):
        return type
    if has_offsets:
        members.sort(key=lambda member: member.offset or 0)
        if members and members[0].offset:
            members.insert(0, Member("padding", F16 if members[0].offset < U32.size else U32, NO_SOURCE_INDEX, 0))
        if not can_place_members(members):
            return None
    name = get_global_name(database, symbol)
    if is_concurrent:
        nested_kinds = {nested.kind for member in members for nested in iter_nested_types(member.type)}
        name = derive_name(database, name, "atomic" if TypeKind.ATOMIC in nested_kinds else "stored_split")
    elif not symbol.declared_type.is_block or type.name == name:
        # A block's own name goes to its stored type, unless its value type has taken it.
        name = derive_name(database, name, "stored")
    return declare_struct(database, symbol, name, _rename_added_members(members, type), has_offsets)


def _find_stored_members(database: QueryDatabase, symbol: Symbol, is_concurrent: bool) -> list[Member] | None:
    members: list[Member] = []
    unstored: list[Member] = []
    for member in translate_type_partially(database, symbol).members:
        if not _is_omitted(member.type):
            sharing = _get_sharing(database, (symbol, member.source_index)) if is_concurrent else _Sharing()
            stored = _find_member_type(database, member, sharing, is_concurrent)
            is_storable = stored is not None and (member.offset or 0) % stored.align == 0
            if not is_storable and member.offset is not None and has_narrow_integers(member.type):
                unstored.append(member)
            elif stored is None:
                return None
            else:
                members += _split_misaligned_vector(member._replace(type=stored))
    return pack_members(members, unstored, is_concurrent) if unstored else members


def _is_omitted(type: WgslType) -> bool:
    """A type that WGSL lacks becomes padding, and an empty struct takes no space."""
    return all(nested.kind in (TypeKind.ARRAY, TypeKind.STRUCT, TypeKind.OPAQUE) for nested in iter_nested_types(type))


def _split_misaligned_vector(member: Member) -> Iterator[Member]:
    type, offset = member.type, member.offset
    if type.kind is not TypeKind.VECTOR or offset is None or offset % type.align == 0:
        yield member
        return
    for index in range(type.length):
        name = f"{member.name}_{COMPONENT_NAMES[index]}"
        yield Member(name, type.element, member.source_index, offset + index * type.element.size)


def _rename_added_members(members: list[Member], value_type: WgslType) -> list[Member]:
    """Make the names of `members` unique. Those that `value_type` has keep theirs."""
    original = {(member.source_index, member.name) for member in value_type.members}
    ordered = sorted(enumerate(members), key=lambda item: (item[1].source_index, item[1].name) not in original)
    names = assign_unique_names((index, member.name) for index, member in ordered)
    return [member._replace(name=names[index]) for index, member in enumerate(members)]


def is_uniform_compatible(stored: WgslType) -> bool:
    """In a uniform buffer, arrays and structs must be aligned to 16 bytes."""
    for type in iter_nested_types(stored):
        if type.kind is TypeKind.ARRAY and round_up(type.element.size, type.element.align) % _UNIFORM_ALIGNMENT:
            return False
        for member in type.members:
            if member.type.kind in (TypeKind.ARRAY, TypeKind.STRUCT) and (member.offset or 0) % _UNIFORM_ALIGNMENT:
                return False
        for member, next_member in pairwise(type.members):
            distance = (next_member.offset or 0) - (member.offset or 0)
            if member.type.kind is TypeKind.STRUCT and distance < round_up(member.type.size, _UNIFORM_ALIGNMENT):
                return False
    return True
