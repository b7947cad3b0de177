"""Atomic operations. WGSL's are relaxed, take their signedness from the variable, and may fail spuriously.

An operation that WGSL lacks becomes a retry loop around a compare-exchange. A float is stored as the bits of a u32.
"""

from collections.abc import Callable
from functools import partial

from ...grammar import Op
from ...model import Symbol
from ..ast.constructors import (
    cast_signedness,
    make_address_of,
    make_binary,
    make_call,
    make_i32,
    make_member_access,
    make_runtime_call,
)
from ..ast.expressions import Call, Effect, Expression
from ..ast.statements import Break, If, Loop
from ..ast.types import BOOL, F32, VOID, Scalar, WgslType, make_opaque_type
from ..errors import UNSUPPORTED_INSTRUCTION, TranslationError
from ..memory.emitter import Emitter
from ..memory.helper_invocations import get_helper_flag, needs_helper_flag
from ..memory.lvalues import LValue
from ..memory.pointers import resolve_lvalue
from ..operators.arithmetic import ANY_SIGN, SIGNED, UNSIGNED
from ..operators.folding import reinterpret_bits
from ..operators.polyfills import call_polyfill
from .barriers import check_atomic_ordering
from .instructions import LOWERINGS, register_lowering

type _Transform = Callable[[Expression], Expression]

_FUNCTIONS = {
    Op.AtomicLoad: ("atomicLoad", ANY_SIGN),
    Op.AtomicStore: ("atomicStore", ANY_SIGN),
    Op.AtomicExchange: ("atomicExchange", ANY_SIGN),
    Op.AtomicIAdd: ("atomicAdd", ANY_SIGN),
    Op.AtomicIIncrement: ("atomicAdd", ANY_SIGN),
    Op.AtomicISub: ("atomicSub", ANY_SIGN),
    Op.AtomicIDecrement: ("atomicSub", ANY_SIGN),
    Op.AtomicAnd: ("atomicAnd", ANY_SIGN),
    Op.AtomicOr: ("atomicOr", ANY_SIGN),
    Op.AtomicXor: ("atomicXor", ANY_SIGN),
    Op.AtomicSMin: ("atomicMin", SIGNED),
    Op.AtomicSMax: ("atomicMax", SIGNED),
    Op.AtomicUMin: ("atomicMin", UNSIGNED),
    Op.AtomicUMax: ("atomicMax", UNSIGNED),
}
_NON_ATOMIC_FUNCTIONS = {"atomicMin": "min", "atomicMax": "max"}
_FLOAT_POLYFILLS = {Op.AtomicFMinEXT: "nmin", Op.AtomicFMaxEXT: "nmax"}
_COUNTING_OPS = (Op.AtomicIIncrement, Op.AtomicIDecrement)
_EXCHANGE_RESULT = make_opaque_type("atomic_compare_exchange_result")


def _apply_to_atomic(emitter: Emitter, pointer: Symbol, operation: _Transform) -> Expression | None:
    """Call `operation` with a reference to the atomic, and return its result if that is used."""
    pointee = pointer.type.pointee
    if pointee.is_int and pointee.width != 32:
        message = f"WGSL has no atomic operations on {pointee.width}-bit integers; use a 32-bit integer"
        raise TranslationError(UNSUPPORTED_INSTRUCTION, message)
    if pointee.is_vector or pointee.width == 16:
        message = "WGSL has atomic operations only on 32-bit scalars; pack the value into one"
        raise TranslationError(UNSUPPORTED_INSTRUCTION, message)
    inst = emitter.inst
    is_used = inst.result is not None and (emitter.database.count_uses(inst.result) > 0 or inst.op == Op.AtomicLoad)

    def apply_to_lvalue(lvalue: LValue) -> Expression | None:
        value = operation(lvalue.get_atomic_reference(emitter))
        if is_used:
            return reinterpret_bits(emitter.database, value, emitter.result_type)
        if isinstance(value, Call):
            emitter.emit_call(value)
        return None

    type = emitter.result_type if is_used else VOID
    return resolve_lvalue(emitter, pointer).dispatch_action(emitter, type, apply_to_lvalue)


def _call_atomic(
    function: str, atomic: Expression, *operands: Expression, result: WgslType | None = None
) -> Expression:
    integer = atomic.type.element
    arguments = [make_address_of(atomic), *(cast_signedness(operand, integer.scalar) for operand in operands)]
    return make_runtime_call(function, result or integer, *arguments, effect=Effect.WRITES_SHARED)


def _lower_integer_atomic(
    function: str, sign: Scalar, emitter: Emitter, pointer: Symbol, scope: Symbol, semantics: Symbol, *values: Symbol
) -> Expression | None:
    check_atomic_ordering(emitter, scope, semantics)
    operands = [make_i32(1)] if emitter.inst.op in _COUNTING_OPS else [emitter.get_operand(value) for value in values]

    def build_access(atomic: Expression) -> Expression:
        integer = atomic.type.element
        if sign in (ANY_SIGN, integer.scalar):
            return _call_atomic(
                function, atomic, *(reinterpret_bits(emitter.database, one, integer) for one in operands)
            )
        operand = cast_signedness(operands[0], sign)
        return _emit_update_loop(
            emitter,
            atomic,
            operand.type,
            lambda old: make_call(_NON_ATOMIC_FUNCTIONS[function], old.type, old, operand),
        )

    return _apply_to_atomic(emitter, pointer, build_access)


LOWERINGS.update({op: partial(_lower_integer_atomic, *row) for op, row in _FUNCTIONS.items()})


@register_lowering(Op.AtomicFAddEXT, *_FLOAT_POLYFILLS)
def _lower_float_atomic(
    emitter: Emitter, pointer: Symbol, scope: Symbol, semantics: Symbol, value: Symbol
) -> Expression | None:
    check_atomic_ordering(emitter, scope, semantics)

    def compute_new_value(old: Expression) -> Expression:
        operand, template = emitter.get_operand(value), _FLOAT_POLYFILLS.get(emitter.inst.op)
        return (
            call_polyfill(emitter.database, template, F32, old, operand)
            if template
            else make_binary("+", F32, old, operand)
        )

    return _apply_to_atomic(emitter, pointer, lambda atomic: _emit_update_loop(emitter, atomic, F32, compute_new_value))


def _emit_update_loop(
    emitter: Emitter, atomic: Expression, type: WgslType, compute_new_value: _Transform
) -> Expression:
    """Apply `compute_new_value` atomically to the bits of `atomic` as a `type`, and return the old bits."""
    database, old = emitter.database, emitter.create_variable("old", atomic.type.element)
    emitter.emit_assignment(old, _call_atomic("atomicLoad", atomic))
    new = reinterpret_bits(database, compute_new_value(reinterpret_bits(database, old, type)), old.type)
    _emit_retry_loop(emitter, atomic, old, old, new, lambda is_exchanged: is_exchanged)
    return old


@register_lowering(Op.AtomicCompareExchange, Op.AtomicCompareExchangeWeak)
def _lower_compare_exchange(
    emitter: Emitter, pointer: Symbol, scope: Symbol, equal: Symbol, _unequal: Symbol, value: Symbol, comparator: Symbol
) -> Expression | None:
    """WGSL's exchange may fail although the values are equal, so it is retried until it succeeds or they differ."""
    check_atomic_ordering(emitter, scope, equal)

    def build_access(atomic: Expression) -> Expression:
        old = emitter.create_variable("old", atomic.type.element)
        expected = cast_signedness(emitter.get_operand(comparator), old.type.scalar)
        is_unequal = make_binary("!=", BOOL, old, expected)
        new = emitter.get_operand(value)
        _emit_retry_loop(
            emitter, atomic, old, expected, new, lambda is_exchanged: make_binary("||", BOOL, is_exchanged, is_unequal)
        )
        return old

    return _apply_to_atomic(emitter, pointer, build_access)


def _emit_retry_loop(
    emitter: Emitter, atomic: Expression, old: Expression, expected: Expression, new: Expression, is_done: _Transform
) -> None:
    """Each attempt assigns the variable `old`. `is_done` builds the exit condition from the attempt's success."""
    with emitter.enter_block() as body:
        attempt = _call_atomic("atomicCompareExchangeWeak", atomic, expected, new, result=_EXCHANGE_RESULT)
        result = emitter.spill_to_let(attempt, "exchange")
        emitter.emit_assignment(old, make_member_access(result, "old_value", old.type))
        condition = is_done(make_member_access(result, "exchanged", BOOL))
        if needs_helper_flag(emitter.database, emitter.function):
            condition = make_binary("||", BOOL, condition, get_helper_flag(emitter.database))
        emitter.emit_statement(If(emitter.sources, condition, [Break(emitter.sources)]))
    emitter.emit_statement(Loop(emitter.sources, body))
