"""Finds the Offset, ArrayStride and MatrixStride decorations of a type that violate a set of layout rules."""

from collections.abc import Iterator
from typing import NamedTuple

from ...grammar import Op
from ...grammar.names import Decoration
from ...model import DecorationInfo, Type
from ...model.buffer_layout import (
    VEC4_SIZE,
    LaidOutType,
    LayoutCalculator,
    MemberLayout,
    get_offset_decoration,
    get_stride_decoration,
    round_up,
)
from ...support.graphs import compute_postorder
from ..formatting import format_type


class LayoutViolation(NamedTuple):
    type: Type
    """The struct or array."""
    member: int | None
    message: str
    """A predicate whose subject is `type`, or its member `member`."""
    decoration: DecorationInfo | None = None
    """The invalid decoration, or None if a decoration is missing."""
    vuid: str | None = None


def find_layout_violations(type: Type, layout: LayoutCalculator) -> Iterator[LayoutViolation]:
    """Yield the violations in `type` and its nested types, innermost first.

    A type with a violation has no reliable size, so the stride of an enclosing array is not compared with that size.
    """

    def get_children(parent: LaidOutType) -> list[LaidOutType]:
        if parent.type.is_struct:
            return [field.laid_out for field in layout.get_member_layouts(parent.type)]
        return parent.children

    invalid_types: set[Type] = set()
    for laid_out in compute_postorder(LaidOutType(type), get_children):
        has_valid_children = invalid_types.isdisjoint(child.type for child in laid_out.children)
        violations = list(_find_own_violations(laid_out, layout, has_valid_children))
        yield from violations
        if violations or not has_valid_children:
            invalid_types.add(laid_out.type)
    if layout.rules.is_relaxed and not invalid_types:
        yield from _find_straddling_vectors(type, layout)


def _find_own_violations(
    laid_out: LaidOutType, layout: LayoutCalculator, has_valid_children: bool
) -> Iterator[LayoutViolation]:
    if laid_out.type.is_array:
        yield from _find_array_violations(laid_out, layout, has_valid_children)
    elif laid_out.type.is_struct:
        missing = list(_find_undecorated_members(laid_out.type))
        yield from missing or _find_member_violations(laid_out.type, layout)


def _find_array_violations(
    laid_out: LaidOutType, layout: LayoutCalculator, has_valid_children: bool
) -> Iterator[LayoutViolation]:
    array = laid_out.type
    decoration = get_stride_decoration(array)
    if decoration is None:
        yield LayoutViolation(array, None, "needs an ArrayStride")
        return
    stride = layout.get_byte_count(decoration)
    if stride is None:
        return
    alignment = layout.measure_type(laid_out).alignment
    element_size = layout.measure_type(laid_out.children[0]).size
    min_stride = max(element_size, 1) if has_valid_children else 1
    if stride % alignment:
        message = f"needs an ArrayStride that is a multiple of {alignment}, not {stride}"
        yield LayoutViolation(array, None, message, decoration)
    elif stride < min_stride:
        message = f"needs an ArrayStride of at least {min_stride} for {format_type(array.element)}, not {stride}"
        yield LayoutViolation(array, None, message, decoration)


def _find_undecorated_members(struct: Type) -> Iterator[LayoutViolation]:
    decorations = struct.decorations
    for member, type in enumerate(struct.members):
        if get_offset_decoration(struct, member) is None:
            yield LayoutViolation(struct, member, "needs an Offset")
        elif type.innermost.is_matrix:
            if not (decorations.has(Decoration.RowMajor, member) or decorations.has(Decoration.ColMajor, member)):
                yield LayoutViolation(struct, member, "needs RowMajor or ColMajor")
            elif not decorations.has(Decoration.MatrixStride, member):
                yield LayoutViolation(struct, member, "needs a MatrixStride")


def _find_member_violations(struct: Type, layout: LayoutCalculator) -> Iterator[LayoutViolation]:
    previous: MemberLayout | None = None
    for field in layout.get_member_layouts(struct):
        violation = _find_offset_violation(struct, field, previous, layout)
        violation = violation or _find_matrix_violation(struct, field, layout)
        if violation:
            yield violation
        previous = None if violation else field


def _find_offset_violation(
    struct: Type, field: MemberLayout, previous: MemberLayout | None, layout: LayoutCalculator
) -> LayoutViolation | None:
    def make_violation(message: str, vuid: str | None = None) -> LayoutViolation:
        return LayoutViolation(struct, field.member, message, get_offset_decoration(struct, field.member), vuid)

    if field.offset % field.alignment:
        return make_violation(f"needs an Offset that is a multiple of {field.alignment}, not {field.offset}")
    if previous is None:
        return None
    previous_type = previous.laid_out.type
    if previous_type.op == Op.TypeRuntimeArray:
        message = f"cannot have a greater Offset than member {previous.member}, which is a runtime array"
        return make_violation(message, "StandaloneSpirv-OpTypeRuntimeArray-04680")
    is_padded = not layout.rules.is_scalar and (previous_type.is_array or previous_type.is_struct)
    end = round_up(previous.end, previous.alignment) if is_padded else previous.end
    if field.offset < end:
        return make_violation(
            f"needs an Offset of at least {end}, where member {previous.member} ends, not {field.offset}"
        )
    return None


def _find_matrix_violation(struct: Type, field: MemberLayout, layout: LayoutCalculator) -> LayoutViolation | None:
    matrix = field.laid_out._replace(type=field.laid_out.type.innermost)
    if not matrix.type.is_matrix:
        return None
    stride = matrix.matrix_stride
    alignment = layout.measure_type(matrix).alignment
    vector_size = layout.measure_matrix_vector(matrix).size
    if stride % alignment:
        message = f"needs a MatrixStride that is a multiple of {alignment}, not {stride}"
    elif stride < vector_size:
        vector = "row" if matrix.is_row_major else "column"
        message = f"needs a MatrixStride of at least {vector_size}, the size of a {vector}, not {stride}"
    else:
        return None
    return LayoutViolation(struct, field.member, message, struct.decorations.get(Decoration.MatrixStride, field.member))


def _find_straddling_vectors(type: Type, layout: LayoutCalculator) -> Iterator[LayoutViolation]:
    """Yield the vectors that improperly straddle a 16-byte boundary.

    That depends on the enclosing structure's offset, so the walk visits pairs of a type and its offset modulo 16.
    """

    def get_children(node: tuple[Type, int]) -> list[tuple[Type, int]]:
        parent, start = node
        if parent.is_struct:
            fields = layout.get_member_layouts(parent)
            return [(field.laid_out.type, (start + field.offset) % VEC4_SIZE) for field in fields]
        if not parent.is_array or not parent.innermost.is_struct:
            return []
        stride = layout.get_byte_count(get_stride_decoration(parent)) or 0
        element_count = min(parent.count or 1, VEC4_SIZE)
        return [(parent.element, (start + index * stride) % VEC4_SIZE) for index in range(element_count)]

    for struct, start in compute_postorder((type, 0), get_children):
        if not struct.is_struct:
            continue
        for field in layout.get_member_layouts(struct):
            misalignment = (start + field.offset) % VEC4_SIZE
            if field.laid_out.type.is_vector and misalignment and misalignment + field.size > VEC4_SIZE:
                message = (
                    f"must not straddle a {VEC4_SIZE}-byte boundary, "
                    f"but it is a vector of {field.size} bytes that begins {misalignment} bytes after one"
                )
                yield LayoutViolation(struct, field.member, message, get_offset_decoration(struct, field.member))
