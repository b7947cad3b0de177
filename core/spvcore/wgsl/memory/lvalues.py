"""Lvalues: what pointers point to.

WGSL cannot always store a value as its own type, or in one piece: a matrix may be stored by rows, a number as an
atomic, an array of textures as separate bindings. An LValue hides that, and loads and stores the SPIR-V value.
It is not modified once it is returned, as functions share those of module-level variables.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..ast.constructors import (
    cast_signedness,
    make_address_of,
    make_binary,
    make_call,
    make_composite,
    make_i32,
    make_index_access,
    make_member_access,
    make_runtime_call,
    make_transpose,
    make_zero,
    with_type,
)
from ..ast.expressions import Effect, Expression, Local, Storage, find_root_symbol
from ..ast.statements import Assignment, LocalDeclaration, Loop, Switch, SwitchClause
from ..ast.types import BOOL, I32, U32, VOID, TypeKind, WgslType, make_transposed_type
from ..builder import FunctionBuilder
from ..errors import LIMIT, UNSUPPORTED_INSTRUCTION, ErrorReason, TranslationError
from ..globals.layout import PADDED_MEMBER
from ..operators.folding import guard_index, reinterpret_bits
from ..printer import format_wgsl_type

_MAX_UNROLLED_SIZE = 64
"""In bytes. A larger array is copied by a loop."""
_MAX_CONVERTED_PARTS = 4096
"""In one load or store. Nested structs can make the count exponential in the size of the module."""


@dataclass(slots=True)
class LValue(ABC):
    type: WgslType
    """The type of the value, as SPIR-V sees it."""

    @property
    def stored_type(self) -> WgslType | None:
        """None unless one WGSL reference holds the value."""
        return None

    @abstractmethod
    def select_part(self, builder: FunctionBuilder, index: Expression) -> LValue: ...

    def load_value(self, builder: FunctionBuilder) -> Expression:
        self._check_part_count()
        return build_composite(builder, self.type, lambda index: self.select_part(builder, index).load_value(builder))

    def store_value(self, builder: FunctionBuilder, value: Expression) -> None:
        self._check_part_count()
        spilled = builder.spill_to_let(value)

        def store_part(index: Expression) -> None:
            self.select_part(builder, index).store_value(builder, make_index_access(spilled, index))

        _visit_parts(builder, self.type, store_part)

    def get_atomic_reference(self, builder: FunctionBuilder) -> Expression:
        message = "WGSL has atomics only in storage buffers and workgroup variables; move the variable to one of those"
        raise TranslationError(UNSUPPORTED_INSTRUCTION, message)

    def get_array_length(self, builder: FunctionBuilder) -> Expression:
        message = "WGSL has runtime-sized arrays only in storage buffers; give the array a length"
        raise TranslationError(UNSUPPORTED_INSTRUCTION, message)

    def dispatch_action(
        self, builder: FunctionBuilder, type: WgslType, action: Callable[[LValue], Expression | None]
    ) -> Expression | None:
        """Run an `action` that needs one definite lvalue, and return its result, which is a `type`."""
        return action(self)

    def _check_part_count(self) -> None:
        if _count_converted_parts(self.type, self.stored_type, {}) > _MAX_CONVERTED_PARTS:
            message = (
                f"{format_wgsl_type(self.type)} is stored in another layout, and converting it takes more than "
                f"{_MAX_CONVERTED_PARTS:,} loads or stores; access its members separately"
            )
            raise TranslationError(LIMIT, message)


def _count_converted_parts(
    type: WgslType, stored: WgslType | None, counts: dict[tuple[WgslType, WgslType | None], int]
) -> int:
    """Count the accesses that copy a `type` which is stored as `stored`. `counts` memoizes the recursion."""
    if stored and stored.kind is TypeKind.PADDED:
        stored = stored.element
    if type == stored or type.kind not in (TypeKind.ARRAY, TypeKind.STRUCT):
        return 1
    if type.kind is TypeKind.ARRAY:
        copy_count = type.length if _is_unrolled(type) else 1
        return copy_count * _count_converted_parts(type.element, stored and stored.element, counts)
    if (type, stored) not in counts:
        stored_types = {member.source_index: member.type for member in stored.members} if stored else {}
        parts = (_count_converted_parts(one.type, stored_types.get(one.source_index), counts) for one in type.members)
        counts[type, stored] = sum(parts) or 1
    return counts[type, stored]


def _is_unrolled(type: WgslType) -> bool:
    return type.kind is not TypeKind.ARRAY or type.size <= _MAX_UNROLLED_SIZE


def _visit_parts(builder: FunctionBuilder, type: WgslType, action: Callable[[Expression], object]) -> None:
    """Call `action` with the index of each part of `type`, or once with the counter of a loop over them."""
    if _is_unrolled(type):
        for index in range(type.part_count):
            action(make_i32(index))
        return
    local = Local(I32, Storage.IMMUTABLE, "i", is_declared=True)
    counter = builder.add_local(local)
    with builder.enter_block() as body:
        action(counter)
    initializer = LocalDeclaration((), local, make_i32(0), is_mutable=True)
    condition = make_binary("<", BOOL, counter, make_i32(type.length))
    update = Assignment((), counter, make_binary("+", I32, counter, make_i32(1)))
    builder.emit_statement(Loop(builder.sources, body, [], initializer, condition, update))


def build_composite(
    builder: FunctionBuilder, type: WgslType, get_part: Callable[[Expression], Expression]
) -> Expression:
    """Return a value of `type` from the part that `get_part` gives for each index."""
    if _is_unrolled(type):
        return make_composite(type, [get_part(make_i32(index)) for index in range(type.part_count)])
    array = builder.create_variable("elements", type)
    _visit_parts(builder, type, lambda index: builder.emit_assignment(make_index_access(array, index), get_part(index)))
    return array


@dataclass(slots=True)
class ReferenceLValue(LValue):
    reference: Expression
    """A WGSL reference, whose type is the stored type."""
    is_component: bool = False
    """WGSL has no pointer to a vector component."""

    @property
    def stored_type(self) -> WgslType:
        return self.reference.type

    @property
    def is_direct(self) -> bool:
        """The value is stored as its own type."""
        return self.reference.type is self.type or self.reference.type == self.type

    def select_part(self, builder: FunctionBuilder, index: Expression) -> LValue:
        type, stored = self.type, self.reference.type
        if type.kind is TypeKind.STRUCT:
            return self._select_member(index.value)
        index = guard_index(builder.database, index, type.length)
        if stored.is_transposed:
            return _ColumnLValue(type.element, self._get_rows(), index)
        part = make_index_access(self.reference, index)
        if part.type.kind is TypeKind.PADDED:
            part = make_member_access(part, PADDED_MEMBER, part.type.element)
        return self.__class__(type.element, part, stored.kind is TypeKind.VECTOR)

    def _select_member(self, index: int) -> LValue:
        type, stored = self.type.members[index].type, self.reference.type.find_members(index)
        references = [make_member_access(self.reference, member.name, member.type) for member in stored]
        if len(references) == 1:
            return self.__class__(type, references[0])
        if references:
            return SplitLValue(type, tuple(ReferenceLValue(type.element, reference) for reference in references))
        return UnsupportedLValue(type, type.error) if type.error else _EmptyLValue(type)

    def _get_rows(self) -> ReferenceLValue:
        """Return a matrix that is stored by rows as the transpose that it is stored as."""
        rows = with_type(self.reference, self.reference.type._replace(is_transposed=False))
        return ReferenceLValue(make_transposed_type(self.type), rows)

    def load_value(self, builder: FunctionBuilder) -> Expression:
        stored = self.reference.type
        if self.is_direct:
            return self.reference
        if stored.is_scalar_or_vector:
            return cast_signedness(self.reference, self.type.scalar)
        if stored.kind is TypeKind.ATOMIC:
            bits = make_runtime_call("atomicLoad", stored.element, make_address_of(self.reference))
            return reinterpret_bits(builder.database, bits, self.type)
        if stored.is_transposed:
            return make_transpose(self._get_rows().load_value(builder))
        return super().load_value(builder)

    def check_writable(self) -> None:
        root = find_root_symbol(self.reference)
        if root is None or root.storage is Storage.IMMUTABLE:
            message = "This writes to a variable that is read-only; remove the write, or the NonWritable decoration"
            raise TranslationError(UNSUPPORTED_INSTRUCTION, message)

    def store_value(self, builder: FunctionBuilder, value: Expression) -> None:
        self.check_writable()
        stored = self.reference.type
        if self.is_direct or stored.is_scalar_or_vector:
            builder.emit_assignment(self.reference, cast_signedness(value, stored.scalar))
        elif stored.kind is TypeKind.ATOMIC:
            arguments = make_address_of(self.reference), reinterpret_bits(builder.database, value, stored.element)
            builder.emit_call(make_runtime_call("atomicStore", VOID, *arguments, effect=Effect.WRITES_SHARED))
        elif stored.is_transposed:
            self._get_rows().store_value(builder, make_transpose(value))
        else:
            super().store_value(builder, value)

    def get_atomic_reference(self, builder: FunctionBuilder) -> Expression:
        return self.reference if self.reference.type.kind is TypeKind.ATOMIC else super().get_atomic_reference(builder)

    def get_array_length(self, builder: FunctionBuilder) -> Expression:
        return make_call("arrayLength", U32, make_address_of(self.reference))


@dataclass(slots=True)
class _ColumnLValue(LValue):
    """A column of a matrix that is stored by rows."""

    rows: ReferenceLValue
    column: Expression

    def select_part(self, builder: FunctionBuilder, index: Expression) -> LValue:
        return self.rows.select_part(builder, index).select_part(builder, self.column)

    def load_value(self, builder: FunctionBuilder) -> Expression:
        if self.rows.is_direct:
            return make_index_access(make_transpose(self.rows.load_value(builder)), self.column)
        return super().load_value(builder)


@dataclass(slots=True)
class _EmptyLValue(LValue):
    """It is made only of empty structs, so it takes no space."""

    def select_part(self, builder: FunctionBuilder, index: Expression) -> LValue:
        return _EmptyLValue(self.type.get_part_type(index.value))

    def load_value(self, builder: FunctionBuilder) -> Expression:
        return make_zero(self.type)


@dataclass(slots=True)
class UnsupportedLValue(LValue):
    """Something that WGSL lacks, which is an error only if it is accessed."""

    reason: ErrorReason

    def select_part(self, builder: FunctionBuilder, index: Expression) -> LValue:
        raise TranslationError(*self.reason)

    def load_value(self, builder: FunctionBuilder) -> Expression:
        raise TranslationError(*self.reason)

    def store_value(self, builder: FunctionBuilder, value: Expression) -> None:
        raise TranslationError(*self.reason)

    def get_atomic_reference(self, builder: FunctionBuilder) -> Expression:
        raise TranslationError(*self.reason)

    def get_array_length(self, builder: FunctionBuilder) -> Expression:
        raise TranslationError(*self.reason)


@dataclass(slots=True)
class SplitLValue(LValue):
    """A composite whose parts are stored separately."""

    parts: tuple[LValue, ...]

    def select_part(self, builder: FunctionBuilder, index: Expression) -> LValue:
        if index.value is not None and 0 <= index.value < len(self.parts):
            return self.parts[int(index.value)]
        return DynamicLValue(self.parts[0].type, index, self.parts)


@dataclass(slots=True)
class DynamicLValue(LValue):
    """One of `options`, selected at run time by `index`. WGSL cannot compute a reference, so each use is a `switch`."""

    index: Expression
    options: Sequence[LValue]

    def select_part(self, builder: FunctionBuilder, index: Expression) -> LValue:
        options = [option.select_part(builder, index) for option in self.options]
        return DynamicLValue(options[0].type, self.index, options)

    def load_value(self, builder: FunctionBuilder) -> Expression:
        value = self.dispatch_action(builder, self.type, lambda option: option.load_value(builder))
        assert value
        return value

    def store_value(self, builder: FunctionBuilder, value: Expression) -> None:
        spilled = builder.spill_to_let(value)
        self.dispatch_action(builder, VOID, lambda option: option.store_value(builder, spilled))

    def dispatch_action(
        self, builder: FunctionBuilder, type: WgslType, action: Callable[[LValue], Expression | None]
    ) -> Expression | None:
        result = None if type is VOID else builder.create_variable("chosen", type)
        clauses = []
        for index, option in enumerate(self.options):
            with builder.enter_block() as body:
                value = option.dispatch_action(builder, type, action)
                if result and value:
                    builder.emit_assignment(result, value)
            clauses.append(SwitchClause([] if index == len(self.options) - 1 else [make_i32(index)], body))
        builder.emit_statement(Switch(builder.sources, self.index, clauses))
        return result
