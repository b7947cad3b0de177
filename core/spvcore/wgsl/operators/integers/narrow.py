"""Arithmetic on narrow integers: the 32-bit operation on extended operands, and then normalization."""

from typing import NamedTuple

from ....grammar import Op
from ...ast.constructors import make_constant, with_type
from ...ast.expressions import Expression
from ...ast.types import SCALARS, ScalarKind, WgslType
from ...opcodes import make_glsl_key
from ...query import QueryDatabase
from ..registry import OPERATORS
from .representation import convert_integer, convert_signedness, make_unemulated_error

_SIGNED, _UNSIGNED = ScalarKind.SIGNED, ScalarKind.UNSIGNED


class _NarrowRule(NamedTuple):
    operand_kind: ScalarKind | None
    """How the operands must be extended. None if either way will do, as long as they agree."""
    can_overflow: bool
    """The 32-bit result may be outside the range of the narrow type of `operand_kind`."""


_ORDERINGS = ("LessThan", "LessThanEqual", "GreaterThan", "GreaterThanEqual")
_EXTREMA = ("Min", "Max", "Clamp")
_KEYS_BY_RULE = {
    _NarrowRule(None, True): (Op.IAdd, Op.ISub, Op.IMul, Op.Not, Op.ShiftLeftLogical, Op.BitFieldInsert, Op.SNegate),
    _NarrowRule(None, False): (Op.BitwiseAnd, Op.BitwiseOr, Op.BitwiseXor, Op.IEqual, Op.INotEqual),
    _NarrowRule(_SIGNED, True): (Op.SDiv, Op.ConvertFToS, make_glsl_key("SAbs")),
    _NarrowRule(_SIGNED, False): (
        *(Op.SRem, Op.SMod, Op.ShiftRightArithmetic, Op.BitFieldSExtract, Op.ConvertSToF),
        *(f"OpS{ordering}" for ordering in _ORDERINGS),
        *(make_glsl_key(f"S{name}") for name in (*_EXTREMA, "Sign")),
        *map(make_glsl_key, ("FindSMsb", "Ldexp")),
    ),
    _NarrowRule(_UNSIGNED, True): (Op.ConvertFToU, *map(make_glsl_key, ("FindUMsb", "FindILsb"))),
    _NarrowRule(_UNSIGNED, False): (
        *(Op.UDiv, Op.UMod, Op.ShiftRightLogical, Op.BitFieldUExtract, Op.ConvertUToF, Op.BitCount, Op.BitReverse),
        *(f"OpU{ordering}" for ordering in _ORDERINGS),
        *(make_glsl_key(f"U{name}") for name in _EXTREMA),
    ),
}
_RULES = {key: rule for rule, keys in _KEYS_BY_RULE.items() for key in keys}


def build_narrow_operation(database: QueryDatabase, key: str, type: WgslType, *operands: Expression) -> Expression:
    if (rule := _RULES.get(key)) is None:
        raise make_unemulated_error(key, "8- or 16-bit")
    kind = rule.operand_kind or (type if type.is_integer else operands[0].type).scalar.kind
    # The low bits of a modular operation depend only on the low bits of its operands.
    is_modular = rule == _NarrowRule(None, True)
    arguments = [
        convert_signedness(database, operand, kind) if operand.type.is_narrow and not is_modular else operand
        for operand in operands
    ]
    if not type.is_integer:
        return OPERATORS[key](database, type, *arguments)
    target, word = type.source_scalar, type.with_scalar(SCALARS[kind, 32])
    result = OPERATORS[key](database, word, *arguments)
    if key == Op.BitReverse:
        result = OPERATORS[Op.ShiftRightLogical](database, word, result, make_constant(32 - target.width, word))
    range_type = word if rule.can_overflow else type.with_scalar(SCALARS[kind, target.width])
    return convert_integer(database, with_type(result, range_type), target)
