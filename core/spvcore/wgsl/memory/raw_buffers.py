"""Buffers that are accessed as 32-bit words, at offsets that the shader computes.

That is how 8- and 16-bit integers are stored. It is also the last resort for a layout that no WGSL type can match, and
for a binding that is declared with several types.
"""

from dataclasses import dataclass, replace
from functools import reduce

from ..ast.constructors import (
    cast_signedness,
    make_address_of,
    make_binary,
    make_call,
    make_conversion,
    make_index_access,
    make_literal,
    make_member_access,
    make_runtime_call,
    make_u32,
    make_unary,
)
from ..ast.expressions import Constant, Effect, Expression
from ..ast.types import F16, SCALARS, U32, VOID, Member, Scalar, ScalarKind, TypeKind, make_array_type, make_vector_type
from ..builder import FunctionBuilder
from ..globals.packing import WORD_SIZE, require_decoration
from ..operators.folding import build_operation, reinterpret_bits
from ..operators.integers import build_bitcast, restore_emulated_type
from .lvalues import LValue, ReferenceLValue, UnsupportedLValue

_VEC2F = make_vector_type(Scalar.F32, 2)


@dataclass(slots=True)
class RawBufferLValue(LValue):
    words: ReferenceLValue
    """One u32 or atomic, a vector or array of them, or in a uniform buffer an array of vec4u."""
    offset: int = 0
    dynamic_offsets: tuple[tuple[Expression, int], ...] = ()
    """The indexes that are not constant, each with its stride."""
    member: Member | None = None
    """The innermost struct member that contains it, which gives the layout of matrices."""
    component_stride: int | None = None
    """In a column of a row-major matrix."""

    def select_part(self, builder: FunctionBuilder, index: Expression) -> LValue:
        type = self.type
        part_type = type.get_part_type(index.value)
        if part_type.kind is TypeKind.OPAQUE and part_type.error:
            return UnsupportedLValue(part_type, part_type.error)
        part = RawBufferLValue(
            part_type, self.words, self.offset, self.dynamic_offsets, self.member, self.component_stride
        )
        if type.kind is TypeKind.STRUCT:
            part.member = type.members[index.value]
            part.offset += require_decoration(part.member.offset)
            return part
        if type.kind is TypeKind.MATRIX and self.member:
            stride = require_decoration(self.member.matrix_stride)
            if self.member.is_row_major:
                part.component_stride, stride = stride, part_type.element.size
        elif type.kind is TypeKind.ARRAY:
            stride = require_decoration(type.stride)
        else:
            stride = self.component_stride or part_type.source_scalar.width // 8
        if isinstance(index, Constant) and 0 <= index.value * stride < 2**31:
            part.offset += index.value * stride
        else:
            part.dynamic_offsets += ((cast_signedness(index, Scalar.U32), stride),)
        return part

    def load_value(self, builder: FunctionBuilder) -> Expression:
        database, type = builder.database, self.type
        if whole_words := self._find_word_view():
            return build_bitcast(database, type, builder.spill_to_let(whole_words.load_value(builder), "packed"))
        if type.kind is not TypeKind.SCALAR:
            return super().load_value(builder)
        word = self._select_word(builder).load_value(builder)
        if type is F16:
            halves = make_call("unpack2x16float", _VEC2F, word)
            return make_conversion(F16, make_index_access(halves, self._build_index(builder, F16.size, 2)))
        value = reinterpret_bits(database, word, type)
        if not type.is_narrow:
            return value
        return make_call("extractBits", type, value, self._build_shift(builder), make_u32(type.source_scalar.width))

    def store_value(self, builder: FunctionBuilder, value: Expression) -> None:
        database, type = builder.database, self.type
        if whole_words := self._find_word_view():
            spilled = restore_emulated_type(builder.spill_to_let(value), type)
            whole_words.store_value(builder, build_bitcast(database, whole_words.type, spilled))
        elif type.kind is not TypeKind.SCALAR:
            super().store_value(builder, value)
        elif type.source_scalar.width == 32:
            self._select_word(builder).store_value(builder, reinterpret_bits(database, value, U32))
        else:
            self._store_partial_word(builder, restore_emulated_type(builder.spill_to_let(value), type))

    def _find_word_view(self) -> RawBufferLValue | None:
        """Return a vector of 8- or 16-bit components as a u32 or vec2u, if it always fills whole words."""
        type = self.type
        if type.kind is not TypeKind.VECTOR or type.source_scalar.width >= 32 or self.component_stride:
            return None
        size = type.source_scalar.width // 8 * type.length
        if any(amount % WORD_SIZE for amount in (size, self.offset, *(stride for _, stride in self.dynamic_offsets))):
            return None
        return replace(self, type=make_vector_type(Scalar.U32, size // WORD_SIZE))

    def _store_partial_word(self, builder: FunctionBuilder, value: Expression) -> None:
        """Atomically, since another invocation may be writing the rest of the word."""
        self.words.check_writable()
        database, unsigned = builder.database, SCALARS[ScalarKind.UNSIGNED, self.type.source_scalar.width]
        bits = build_bitcast(database, make_vector_type(unsigned, 1), value)
        mask: Expression = make_literal(unsigned.maximum, U32, is_hexadecimal=True)
        shift = self._build_shift(builder)
        if shift.value != 0:
            shift = builder.spill_to_let(shift, "shift")
            bits, mask = (make_binary("<<", U32, operand, shift) for operand in (bits, mask))
        for function, operand in (("atomicAnd", make_unary("~", mask)), ("atomicOr", bits)):
            pointer = make_address_of(self.get_atomic_reference(builder))
            builder.emit_call(make_runtime_call(function, VOID, pointer, operand, effect=Effect.WRITES_SHARED))

    def _build_shift(self, builder: FunctionBuilder) -> Expression:
        """Return the position of the lowest bit of a scalar within its word."""
        width = self.type.source_scalar.width
        index = self._build_index(builder, width // 8, 32 // width)
        if isinstance(index, Constant):
            return make_u32(index.value * width)
        return build_operation(builder.database, "*", U32, index, make_u32(width))

    def get_atomic_reference(self, builder: FunctionBuilder) -> Expression:
        return self._select_word(builder).get_atomic_reference(builder)

    def get_array_length(self, builder: FunctionBuilder) -> Expression:
        size = make_binary("*", U32, self.words.get_array_length(builder), make_u32(WORD_SIZE))
        remaining = make_binary("-", U32, size, make_u32(self.offset)) if self.offset else size
        stride = require_decoration(self.type.stride)
        return remaining if stride == 1 else make_binary("/", U32, remaining, make_u32(stride))

    def _select_word(self, builder: FunctionBuilder) -> LValue:
        if self.words.type.kind is TypeKind.SCALAR:
            return self.words
        if self.words.type.element.kind is not TypeKind.VECTOR:
            return self.words.select_part(builder, self._build_index(builder, WORD_SIZE))
        vector = self.words.select_part(builder, self._build_index(builder, 4 * WORD_SIZE))
        return vector.select_part(builder, self._build_index(builder, WORD_SIZE, 4))

    def _build_index(self, builder: FunctionBuilder, unit: int, modulus: int = 0) -> Expression:
        """Return the offset in units of `unit` bytes, and modulo `modulus` unless that is 0."""

        def apply_operator(operator: str, left: Expression, right: Expression) -> Expression:
            return build_operation(builder.database, operator, U32, left, right)

        offsets = [
            (index, stride) for index, stride in self.dynamic_offsets if not modulus or stride % (unit * modulus)
        ]
        if not offsets:
            return make_u32(self.offset // unit % modulus if modulus else self.offset // unit)
        scale = unit if all(stride % unit == 0 for _, stride in offsets) else 1
        terms = [
            index if stride == scale else apply_operator("*", index, make_u32(stride // scale))
            for index, stride in offsets
        ]
        if self.offset >= scale:
            terms.append(make_u32(self.offset // scale))
        total = reduce(lambda left, right: apply_operator("+", left, right), terms)
        if scale != unit:
            total = apply_operator("/", total, make_u32(unit))
        return apply_operator("%", total, make_u32(modulus)) if modulus else total


@dataclass(slots=True)
class BufferLValue(ReferenceLValue):
    """A reference into a buffer, whose stored structs may have members that are packed into words."""

    def _select_member(self, index: int) -> LValue:
        stored = self.reference.type.find_members(index)
        if not stored or not stored[0].packed_indexes:
            return super()._select_member(index)
        member, packed = self.type.members[index], stored[0]
        is_array, count = packed.type.kind is TypeKind.ARRAY, packed.type.length
        words_type = make_array_type(U32, packed.type.length) if is_array else make_vector_type(Scalar.U32, count or 1)
        words = ReferenceLValue(words_type, make_member_access(self.reference, packed.name, packed.type))
        offset = require_decoration(member.offset) - require_decoration(packed.offset)
        return RawBufferLValue(member.type, words, offset, member=member)
