"""Packs the struct members that hold 8- and 16-bit integers into members made of 32-bit words.

Only those members, and any that share a word with them, lose their own types. The rest of the struct keeps its layout.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ...grammar import Op
from ...grammar.names import StorageClass
from ...model import Symbol, Type
from ..analysis.usage import iter_transitive_users
from ..ast.types import (
    U32,
    Member,
    Scalar,
    TypeKind,
    WgslType,
    make_array_type,
    make_atomic_type,
    make_vector_type,
    round_up,
)
from ..errors import make_malformed_error
from ..opcodes import WRITING_OPS
from ..query import QueryDatabase, query
from .definitions import translate_type_partially
from .types import get_type_id, iter_nested_types

WORD_SIZE = 4
NO_SOURCE_INDEX = -1
_MAX_JOINED_NAME_COUNT = 3


class _MemberRun(NamedTuple):
    """Adjacent members, and the range of bytes that they span."""

    members: list[Member]
    start: int
    end: int
    is_packed: bool


def has_narrow_integers(type: WgslType) -> bool:
    return any(nested.is_narrow for nested in iter_nested_types(type))


def _has_partial_words(type: WgslType) -> bool:
    return any(0 < nested.source_scalar.width < 32 for nested in iter_nested_types(type))


@query
def has_partial_word_stores(database: QueryDatabase, variable: Symbol) -> bool:
    """Return whether anything narrower than a word is written to the buffer `variable`."""

    def translate_pointee(pointer: Type) -> WgslType:
        return translate_type_partially(database, get_type_id(pointer.pointee.innermost))

    pointer = database.get_type(variable)
    is_buffer = pointer.storage_class in (StorageClass.StorageBuffer, StorageClass.Uniform)
    if not is_buffer or not _has_partial_words(translate_pointee(pointer)):
        return False
    return any(
        _has_partial_words(translate_pointee(symbol.type))
        for user, symbol in iter_transitive_users(database, variable)
        if user.op in WRITING_OPS or (user.op == Op.CopyMemory and user.ids[0] is symbol)
    )


def pack_members(stored: Sequence[Member], unstored: Sequence[Member], is_atomic: bool) -> list[Member]:
    """Return the members of a stored struct: words for the `unstored` ones, and the `stored` ones outside those."""
    runs: list[_MemberRun] = []
    flagged = [*((member, False) for member in stored), *((member, True) for member in unstored)]
    for member, is_packed in sorted(flagged, key=lambda item: require_decoration(item[0].offset)):
        start = require_decoration(member.offset)
        size = measure_extent(member, {}) if is_packed else member.type.size
        run = _align_run(_MemberRun([member], start, start + size, is_packed))
        while runs and (run.is_packed or runs[-1].is_packed) and run.start < runs[-1].end:
            previous = runs.pop()
            start, end = min(previous.start, run.start), max(previous.end, run.end)
            run = _align_run(_MemberRun([*previous.members, *run.members], start, end, True))
        runs.append(run)
    return [_make_packed_member(run, is_atomic) if run.is_packed else run.members[0] for run in runs]


def _align_run(run: _MemberRun) -> _MemberRun:
    if not run.is_packed:
        return run
    return run._replace(start=run.start - run.start % WORD_SIZE, end=round_up(run.end, WORD_SIZE))


def _make_packed_member(run: _MemberRun, is_atomic: bool) -> Member:
    names = [member.name for member in run.members]
    name = "_".join(names) if len(names) <= _MAX_JOINED_NAME_COUNT else f"{names[0]}_to_{names[-1]}"
    word, count = make_atomic_type(U32) if is_atomic else U32, (run.end - run.start) // WORD_SIZE
    nested = [inner for member in run.members for inner in iter_nested_types(member.type)]
    if any(inner.kind is TypeKind.ARRAY and not inner.length for inner in nested):
        type = make_array_type(word, 0)
    elif count == 1:
        type = word
    else:
        type = make_array_type(word, count)
        # Uniform buffers and immediate data take a vector but not this array. Writing a word of it could be a race.
        is_never_written = not is_atomic and all(inner.source_scalar.width < 32 for inner in nested)
        if is_never_written and count <= 4 and run.start % make_vector_type(Scalar.U32, count).align == 0:
            type = make_vector_type(Scalar.U32, count)
    indexes = tuple(member.source_index for member in run.members)
    return Member(name, type, NO_SOURCE_INDEX, run.start, packed_indexes=indexes)


def measure_extent(member: Member, struct_extents: dict[WgslType, int]) -> int:
    """Return how many bytes `member` spans, with one element in a runtime-sized array. `struct_extents` memoizes it."""
    type = member.type
    if type.kind is TypeKind.STRUCT:
        if type not in struct_extents:
            ends = (require_decoration(inner.offset) + measure_extent(inner, struct_extents) for inner in type.members)
            struct_extents[type] = max(ends, default=0)
        return struct_extents[type]
    if type.kind is TypeKind.ARRAY:
        last_offset = max(type.length - 1, 0) * require_decoration(type.stride)
        return last_offset + measure_extent(member._replace(type=type.element), struct_extents)
    if type.kind is TypeKind.MATRIX:
        columns, rows = type.length, type.element.length
        vector_count, vector_length = (rows, columns) if member.is_row_major else (columns, rows)
        return (vector_count - 1) * require_decoration(member.matrix_stride) + vector_length * type.element.element.size
    return type.source_scalar.width // 8 * type.length if type.is_narrow else type.size


def require_decoration(value: int | None) -> int:
    if value is None:
        raise make_malformed_error("A type in this buffer lacks an Offset, ArrayStride or MatrixStride decoration")
    return value
