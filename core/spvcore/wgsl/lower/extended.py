"""Modf and Frexp of GLSL.std.450, which have two results. WGSL returns them in a struct that has no name."""

from functools import partial

from ...model import Symbol
from ..ast.constructors import make_call, make_composite, make_concrete, make_member_access
from ..ast.expressions import Expression
from ..ast.types import Scalar, make_opaque_type
from ..memory.emitter import Emitter
from ..memory.pointers import resolve_lvalue
from ..opcodes import make_glsl_key
from ..operators.folding import convert_number
from ..operators.integers import convert_integer
from .instructions import LOWERINGS


def _decompose_float(function: str, emitter: Emitter, operand: Symbol, scalar: Scalar) -> tuple[Expression, Expression]:
    """Return the fraction, and the whole part or exponent, which is a `scalar`."""
    original = argument = emitter.get_operand(operand)
    if function == "frexp":
        # naga gives an f16 a 16-bit exponent, which it then rejects. An f32 decomposes into the same parts.
        argument = convert_number(emitter.database, original, original.type.with_scalar(Scalar.F32))
    parts = emitter.spill_to_let(make_call(function, make_opaque_type(function), make_concrete(argument)), "parts")
    if function == "frexp":
        second = make_member_access(parts, "exp", argument.type.with_scalar(Scalar.I32))
    else:
        second = make_member_access(parts, "whole", argument.type)
    fraction = convert_number(emitter.database, make_member_access(parts, "fract", argument.type), original.type)
    return fraction, convert_integer(emitter.database, second, scalar) if scalar.is_integer else second


def _lower_struct_form(function: str, emitter: Emitter, operand: Symbol) -> Expression:
    type = emitter.result_type
    return make_composite(type, _decompose_float(function, emitter, operand, type.get_part_type(1).source_scalar))


def _lower_pointer_form(function: str, emitter: Emitter, operand: Symbol, pointer: Symbol) -> Expression:
    lvalue = resolve_lvalue(emitter, pointer)
    fraction, second = _decompose_float(function, emitter, operand, lvalue.type.source_scalar)
    lvalue.store_value(emitter, second)
    return fraction


for _name in ("Modf", "Frexp"):
    LOWERINGS[make_glsl_key(_name)] = partial(_lower_pointer_form, _name.lower())
    LOWERINGS[make_glsl_key(f"{_name}Struct")] = partial(_lower_struct_form, _name.lower())
