"""Explicit layouts: the sizes and alignments that Offset, ArrayStride and MatrixStride give types in memory."""

from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import NamedTuple

from ..config.environments import Environment
from ..config.options import Options
from ..grammar import Op
from ..grammar.names import Decoration, StorageClass
from ..support.graphs import compute_postorder
from .nodes import DecorationInfo, Symbol, Type
from .opcodes import SPEC_CONSTANT_OPS

VEC4_SIZE = 16
"""The size in bytes of four 32-bit components: the std140 alignment, and the boundary a vector must not straddle."""

_POINTER_SIZE = 8


class LayoutRules(NamedTuple):
    """A set of alignment rules, from the Vulkan specification's "Offset and Stride Assignment"."""

    is_scalar: bool = False
    """Scalar alignment: every type is aligned like its scalar components."""
    is_extended: bool = False
    """Extended alignment: arrays, matrices and structures are aligned to a multiple of VEC4_SIZE."""
    is_relaxed: bool = False
    """Relaxed block layout: a vector member has scalar alignment, but must not improperly straddle VEC4_SIZE."""

    @staticmethod
    def from_storage_class(storage: str, type: Type, env: Environment, options: Options) -> LayoutRules:
        """Return the rules for a variable of `type` in the storage class `storage`."""
        is_workgroup = storage == StorageClass.Workgroup
        is_scalar = options.workgroup_scalar_block_layout if is_workgroup else options.scalar_block_layout
        if is_scalar:
            return LayoutRules(is_scalar=True)
        is_uniform_buffer = storage == StorageClass.Uniform and not type.innermost.decorations.has(
            Decoration.BufferBlock
        )
        return LayoutRules(
            is_extended=is_uniform_buffer and not options.uniform_buffer_standard_layout,
            is_relaxed=options.relax_block_layout or (env.is_vulkan and env.api_version >= (1, 1)),
        )

    def __str__(self) -> str:
        if self.is_scalar:
            return "scalar"
        name = "std140" if self.is_extended else "std430"
        return f"relaxed {name}" if self.is_relaxed else name


class SizeAndAlignment(NamedTuple):
    size: int
    """In bytes, excluding trailing padding. 0 if it is not known until run time."""
    alignment: int


class LaidOutType(NamedTuple):
    """A type, with the RowMajor and MatrixStride decorations of the structure member that contains it."""

    type: Type
    is_row_major: bool = False
    matrix_stride: int = 0

    @staticmethod
    def from_member(struct: Type, index: int) -> LaidOutType:
        type = struct.members[index]
        if not type.innermost.is_matrix:
            return LaidOutType(type)
        matrix_stride = struct.decorations.get_value(Decoration.MatrixStride, index) or 0
        return LaidOutType(type, struct.decorations.has(Decoration.RowMajor, index), matrix_stride)

    @property
    def children(self) -> list[LaidOutType]:
        """A struct's members, or an array's element."""
        if self.type.is_struct:
            return [LaidOutType.from_member(self.type, index) for index in range(len(self.type.members))]
        return [self._replace(type=self.type.element)] if self.type.is_array else []


class MemberLayout(NamedTuple):
    """The layout of a structure member that has an Offset."""

    member: int
    laid_out: LaidOutType
    offset: int
    size: int
    alignment: int
    """The required alignment of `offset`."""
    padding: int = 0
    """The number of bytes between its end and the next member. Negative if they overlap."""

    @property
    def end(self) -> int:
        return self.offset + self.size


def round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment


def get_offset_decoration(struct: Type, member: int) -> DecorationInfo | None:
    return struct.decorations.get(Decoration.Offset, member) or struct.decorations.get(Decoration.OffsetIdEXT, member)


def get_stride_decoration(array: Type) -> DecorationInfo | None:
    return array.decorations.get(Decoration.ArrayStride) or array.decorations.get(Decoration.ArrayStrideIdEXT)


def get_descriptor_sizes(options: Options) -> dict[str, SizeAndAlignment]:
    """Return the size and alignment, by type opcode, of each heap descriptor whose layout `options` set."""
    layouts = {
        Op.TypeBufferEXT: options.buffer_descriptor_layout,
        Op.TypeAccelerationStructureKHR: options.buffer_descriptor_layout,
        Op.TypeImage: options.image_descriptor_layout,
        Op.TypeSampler: options.sampler_descriptor_layout,
        Op.TypeTensorARM: options.tensor_descriptor_layout,
    }
    return {op: SizeAndAlignment(layout[0], layout[1] or 1) for op, layout in layouts.items() if layout}


def _get_constant_value(constant: Symbol) -> int | None:
    return None if constant.info.op in SPEC_CONSTANT_OPS else constant.info.value


class LayoutCalculator:
    """Computes sizes and alignments under one set of `rules`. It caches them, so discard it after an edit."""

    def __init__(
        self,
        rules: LayoutRules,
        descriptors: Mapping[str, SizeAndAlignment] | None = None,
        get_constant: Callable[[Symbol], int | None] = _get_constant_value,
    ) -> None:
        self.rules = rules
        self._descriptors = descriptors or {}
        self._get_constant = get_constant
        self._sizes: dict[LaidOutType, SizeAndAlignment] = {}
        self._member_layouts: dict[Type, list[MemberLayout]] = {}

    def get_byte_count(self, decoration: DecorationInfo | None) -> int | None:
        """Return the offset or stride in `decoration`, or None if it is absent or a specialization constant."""
        value: Symbol | int | None = decoration.value if decoration else None
        return self._get_constant(value) if isinstance(value, Symbol) else value

    def measure_type(self, laid_out: LaidOutType) -> SizeAndAlignment:
        sizes = self._sizes
        if laid_out not in sizes:
            for nested in compute_postorder(laid_out, self._get_unmeasured_children):
                sizes[nested] = self._compute_size(nested)
        return sizes[laid_out]

    def get_member_layouts(self, struct: Type) -> list[MemberLayout]:
        """Return the layouts of the members of `struct` that have an Offset, in ascending offset order."""
        if (layouts := self._member_layouts.get(struct)) is None:
            layouts = self._member_layouts[struct] = self._compute_member_layouts(struct)
        return layouts

    def _compute_member_layouts(self, struct: Type) -> list[MemberLayout]:
        layouts = []
        for member, laid_out in enumerate(LaidOutType(struct).children):
            if (offset := self.get_byte_count(get_offset_decoration(struct, member))) is not None:
                size = self.measure_type(laid_out).size
                layouts.append(MemberLayout(member, laid_out, offset, size, self._get_member_alignment(laid_out)))
        layouts.sort(key=lambda layout: layout.offset)
        padded = [layout._replace(padding=following.offset - layout.end) for layout, following in pairwise(layouts)]
        return padded + layouts[-1:]

    def measure_matrix_vector(self, matrix: LaidOutType) -> SizeAndAlignment:
        """Return the size and alignment of a column of `matrix`, or of a row if it is RowMajor."""
        component_count = matrix.type.count if matrix.is_row_major else matrix.type.element.count
        return self._measure_vector(matrix.type, component_count or 0)

    def _get_unmeasured_children(self, laid_out: LaidOutType) -> list[LaidOutType]:
        return [child for child in laid_out.children if child not in self._sizes]

    def _get_member_alignment(self, member: LaidOutType) -> int:
        is_relaxed = self.rules.is_relaxed and member.type.is_vector
        return _get_scalar_size(member.type) if is_relaxed else self.measure_type(member).alignment

    def _compute_size(self, laid_out: LaidOutType) -> SizeAndAlignment:
        type = laid_out.type
        if type.is_struct and type.members:
            layouts = self.get_member_layouts(type)
            size = layouts[-1].end if layouts else 0
            alignment = max(map(self._get_member_alignment, laid_out.children))
        elif type.is_array:
            size, alignment = self._sizes[laid_out.children[0]]
            stride = self.get_byte_count(get_stride_decoration(type)) or 0
            size = (type.count - 1) * stride + size if type.count else 0
        elif type.is_matrix:
            size, alignment = self.measure_matrix_vector(laid_out)
            if laid_out.is_row_major:
                size += ((type.element.count or 1) - 1) * laid_out.matrix_stride
            else:
                size = (type.count or 0) * laid_out.matrix_stride
        elif type.is_pointer:
            return SizeAndAlignment(_POINTER_SIZE, _POINTER_SIZE)
        elif type.scalar.width:
            return self._measure_vector(type, type.count or 0)
        else:
            return self._descriptors.get(type.op, SizeAndAlignment(0, 1))
        return SizeAndAlignment(size, round_up(alignment, VEC4_SIZE) if self.rules.is_extended else alignment)

    def _measure_vector(self, type: Type, count: int) -> SizeAndAlignment:
        scalar_size = _get_scalar_size(type)
        if self.rules.is_scalar or count < 2:
            return SizeAndAlignment(count * scalar_size, scalar_size)
        return SizeAndAlignment(count * scalar_size, (2 if count == 2 else 4) * scalar_size)


def _get_scalar_size(type: Type) -> int:
    return max(1, type.scalar.width // 8)
