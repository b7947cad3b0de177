"""Loads, stores and memory copies."""

from ...grammar import Op
from ...grammar.names import StorageClass
from ...model import Symbol
from ..analysis.usage import is_handle_type
from ..ast.constructors import (
    make_address_of,
    make_binary,
    make_conversion,
    make_i32,
    make_index_access,
    make_runtime_call,
    make_u32,
)
from ..ast.expressions import Effect, Expression
from ..ast.types import F32, U32, Scalar, TypeKind, is_same_type
from ..globals.types import make_unsupported_type_error
from ..memory.emitter import Emitter
from ..memory.lvalues import ReferenceLValue, build_composite
from ..memory.pointers import resolve_lvalue
from ..operators.folding import reinterpret_bits
from ..operators.integers import convert_integer
from ..operators.polyfills import call_polyfill
from .composites import has_reference_result
from .instructions import register_lowering
from .logical_copies import convert_logically


@register_lowering(Op.Load)
def _lower_load(emitter: Emitter, pointer: Symbol, *_memory_operands: object) -> Expression | None:
    if has_reference_result(emitter):
        return None
    type, lvalue = emitter.result_type, resolve_lvalue(emitter, pointer)
    if emitter.inst not in emitter.unproven_uniform_values:
        return lvalue.load_value(emitter)
    is_workgroup = pointer.type.storage_class == StorageClass.Workgroup
    if is_workgroup and isinstance(lvalue, ReferenceLValue) and lvalue.is_direct and not lvalue.is_component:
        address = make_address_of(lvalue.reference)
        return make_runtime_call("workgroupUniformLoad", type, address, effect=Effect.WRITES_ANY)
    return make_provably_uniform(emitter, lvalue.load_value(emitter))


def make_provably_uniform(emitter: Emitter, value: Expression) -> Expression:
    """Return `value`, which is equal throughout the workgroup, in a form that WGSL's analysis knows to be uniform."""
    type, database = value.type, emitter.database
    if type.kind is not TypeKind.SCALAR:
        spilled = emitter.spill_to_let(value)

        def convert_part(index: Expression) -> Expression:
            return emitter.spill_to_let(make_provably_uniform(emitter, make_index_access(spilled, index)))

        return build_composite(emitter, type, convert_part)
    if type.scalar is Scalar.BOOL:
        return make_binary("!=", type, make_provably_uniform(emitter, make_conversion(U32, value)), make_u32(0))
    word = make_conversion(F32, value) if type.scalar is Scalar.F16 else value
    bits = call_polyfill(
        database, "workgroup_uniform", U32, reinterpret_bits(database, word, U32), effect=Effect.WRITES_ANY
    )
    restored = reinterpret_bits(database, bits, word.type)
    return restored if word is value else make_conversion(type, restored)


@register_lowering(Op.Store)
def _lower_store(emitter: Emitter, pointer: Symbol, stored: Symbol, *_memory_operands: object) -> None:
    if not stored.type.is_scalar and not stored.type.is_vector and is_handle_type(stored.type):
        # The variable is only an alias of `stored`. Resolving it rejects any other use.
        resolve_lvalue(emitter, pointer)
        return
    value, lvalue = emitter.get_operand(stored), resolve_lvalue(emitter, pointer)
    # With --relax-struct-store, the two types need only match logically.
    if value.type.kind is lvalue.type.kind is TypeKind.STRUCT and not is_same_type(value.type, lvalue.type):
        value = convert_logically(emitter, emitter.spill_to_let(value), lvalue.type)
    lvalue.store_value(emitter, value)


def check_typed_pointer(pointer: Symbol) -> None:
    if pointer.type.op == Op.TypeUntypedPointerKHR:
        raise make_unsupported_type_error(pointer.type)


@register_lowering(Op.CopyMemory)
def _lower_memory_copy(emitter: Emitter, target: Symbol, source: Symbol, *_memory_operands: object) -> None:
    check_typed_pointer(target)
    check_typed_pointer(source)
    # This rejects a type that WGSL lacks.
    emitter.translate_type(target.type.pointee)
    value = resolve_lvalue(emitter, source).load_value(emitter)
    resolve_lvalue(emitter, target).store_value(emitter, value)


@register_lowering(Op.ArrayLength)
def _lower_array_length(emitter: Emitter, struct: Symbol, member: int) -> Expression | None:
    array = resolve_lvalue(emitter, struct).select_part(emitter, make_i32(member))
    length = array.dispatch_action(emitter, U32, lambda lvalue: lvalue.get_array_length(emitter))
    return length and convert_integer(emitter.database, length, emitter.result_type.source_scalar)
