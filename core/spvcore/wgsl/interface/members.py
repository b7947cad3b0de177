"""Describes the bytes of a buffer for the host.

This reads the SPIR-V's types. The WGSL has the same bytes, but may declare them padded, transposed or as raw words.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ...grammar import Op
from ...grammar.names import Decoration
from ...model import Symbol, Type
from ..errors import TranslationError
from ..globals.definitions import get_array_length
from ..globals.names import get_global_name, get_member_names
from ..globals.types import get_type_id
from ..query import QueryDatabase, query

_TYPE_SUFFIXES = {"f32": "f", "f16": "h", "i32": "i", "u32": "u"}
_POINTER_SIZE = 8


@dataclass(frozen=True, eq=False)
class StructLayout:
    """Compared by identity, as nested layouts form a graph that can have exponentially many paths."""

    members: list[dict[str, Any]]
    size: int
    """Up to the end of its last member."""
    nested_structs: dict[str, StructLayout]

    def describe_members(self) -> list[dict[str, Any]]:
        return list(map(dict, self.members))


@query
def measure_block(database: QueryDatabase, variable: Symbol) -> StructLayout | None:
    """Return None if `variable` has no block, as a texel buffer does not, or if the block has no explicit layout."""
    block = database.get_type(variable).pointee.innermost
    with suppress(TranslationError):
        return _measure_struct(database, get_type_id(block)) if block.is_struct else None
    return None


def describe_nested_structs(blocks: Iterable[StructLayout]) -> dict[str, list[dict[str, Any]]]:
    """Return the members of each struct within `blocks`, by its name."""
    structs = {}
    for block in blocks:
        worklist = list(block.nested_structs.items())
        for name, layout in worklist:
            if name not in structs:
                structs[name] = layout.describe_members()
                worklist += layout.nested_structs.items()
    return structs


@query
def _measure_struct(database: QueryDatabase, symbol: Symbol) -> StructLayout | None:
    names, decorations = get_member_names(database, symbol), database.get_decorations(symbol)
    members, nested_structs = [], {}
    for index, type in enumerate(symbol.declared_type.members):
        element, lengths, strides = type, [], []
        while element.is_array:
            lengths.append(get_array_length(database, get_type_id(element)) if element.op == Op.TypeArray else None)
            strides.append(element.decorations.get_value(Decoration.ArrayStride))
            element = element.element
        offset, details = decorations.get_value(Decoration.Offset, index), dict[str, Any]()
        size: int | None
        if element.is_struct:
            if (nested := _measure_struct(database, get_type_id(element))) is None:
                return None
            type_name, size = get_global_name(database, get_type_id(element)), nested.size
            nested_structs[type_name] = nested
        elif element.is_matrix:
            stride = decorations.get_value(Decoration.MatrixStride, index)
            details = {"matrix_stride": stride, "row_major": decorations.has(Decoration.RowMajor, index)}
            vector_count = element.element.count if details["row_major"] else element.count
            type_name, size = _format_numeric_type(element), stride and stride * vector_count
        elif element.is_pointer:
            type_name, size = "u64", _POINTER_SIZE
        else:
            type_name, size = _format_numeric_type(element), (element.count or 1) * (element.scalar.width or 32) // 8
        if offset is None or size is None or None in strides:
            return None
        if lengths:
            details |= {"array_lengths": lengths, "array_strides": strides}
            size = (lengths[0] or 1) * strides[0]
        members.append({"name": names[index], "type": type_name, "offset": offset, "size": size, **details})
    end = max((member["offset"] + member["size"] for member in members), default=0)
    return StructLayout(members, end, nested_structs)


def _format_numeric_type(type: Type) -> str:
    """Spell `type` as WGSL does, or as it would if it had that width: `vec3f`, `u8`, `vec2<i64>`."""
    scalar = (type.element if type.is_matrix else type).scalar
    name = "bool" if scalar.is_bool else f"{'f' if scalar.is_float else 'i' if scalar.signed else 'u'}{scalar.width}"
    suffix = _TYPE_SUFFIXES.get(name, f"<{name}>")
    if type.is_matrix:
        return f"mat{type.count}x{type.element.count}{suffix}"
    return f"vec{type.count}{suffix}" if type.is_vector else name
