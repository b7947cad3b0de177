"""The GLSL.std.450 instructions that have one result."""

from functools import partial

from ..ast.constructors import cast_signedness
from ..ast.expressions import Expression
from ..ast.types import Scalar, TypeKind, WgslType
from ..opcodes import make_glsl_key
from ..query import QueryDatabase
from .arithmetic import ANY_SIGN, SIGNED, UNSIGNED, build_polyfill_call, build_with_signedness
from .folding import build_operation, convert_number
from .polyfills import call_polyfill
from .registry import OPERATORS, Operator, register_operator

_SAME_NAME = """
    Round Trunc Floor Ceil Fract Radians Degrees Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Atan2 Pow
    Exp Log Exp2 Log2 Sqrt InverseSqrt Determinant Step Fma Length Distance Cross
"""
_FUNCTIONS: dict[str, tuple[str, Scalar]] = {
    **{name: (name[0].lower() + name[1:], ANY_SIGN) for name in _SAME_NAME.split()},
    **{f"F{name}": (name.lower(), ANY_SIGN) for name in ("Abs", "Sign", "Min", "Max", "Clamp", "Mix")},
    **{f"S{name}": (name.lower(), SIGNED) for name in ("Abs", "Sign", "Min", "Max", "Clamp")},
    **{f"U{name}": (name.lower(), UNSIGNED) for name in ("Min", "Max", "Clamp")},
    "RoundEven": ("round", ANY_SIGN),
    "SmoothStep": ("smoothstep", ANY_SIGN),
    "FindILsb": ("firstTrailingBit", ANY_SIGN),
    "FindSMsb": ("firstLeadingBit", SIGNED),
    "FindUMsb": ("firstLeadingBit", UNSIGNED),
}
_PACKED_FORMATS = {
    "Snorm4x8": "4x8snorm",
    "Unorm4x8": "4x8unorm",
    "Snorm2x16": "2x16snorm",
    "Unorm2x16": "2x16unorm",
    "Half2x16": "2x16float",
}
# The built-in function, which takes only vectors, and the polyfill for scalars.
_GEOMETRIC_FUNCTIONS = {
    "Reflect": ("reflect", "reflect_scalar"),
    "Refract": ("refract", "refract_scalar"),
    "FaceForward": ("faceForward", "face_forward_scalar"),
}


def _build_packing(function: str, database: QueryDatabase, type: WgslType, operand: Expression) -> Expression:
    return cast_signedness(build_operation(database, function, type.with_scalar(UNSIGNED), operand), type.scalar)


def _build_geometric_call(
    function: str, scalar_template: str, database: QueryDatabase, type: WgslType, *operands: Expression
) -> Expression:
    # The eta of Refract may have another width.
    arguments = [convert_number(database, operand, operand.type.with_scalar(type.scalar)) for operand in operands]
    if type.kind is TypeKind.SCALAR:
        return call_polyfill(database, scalar_template, type, *arguments)
    return build_operation(database, function, type, *arguments)


_OPERATORS: dict[str, Operator] = {
    **{name: partial(build_with_signedness, *function) for name, function in _FUNCTIONS.items()},
    **{f"Pack{name}": partial(_build_packing, f"pack{suffix}") for name, suffix in _PACKED_FORMATS.items()},
    **{
        f"Unpack{name}": partial(build_with_signedness, f"unpack{suffix}", UNSIGNED)
        for name, suffix in _PACKED_FORMATS.items()
    },
    **{name: partial(_build_geometric_call, *functions) for name, functions in _GEOMETRIC_FUNCTIONS.items()},
    **{name: partial(build_polyfill_call, name.lower()) for name in ("NMin", "NMax", "NClamp")},
}
OPERATORS.update({make_glsl_key(name): operator for name, operator in _OPERATORS.items()})


@register_operator(make_glsl_key("Normalize"))
def _build_normalization(database: QueryDatabase, type: WgslType, operand: Expression) -> Expression:
    return build_operation(database, "sign" if type.kind is TypeKind.SCALAR else "normalize", type, operand)


@register_operator(make_glsl_key("MatrixInverse"))
def _build_inverse(database: QueryDatabase, type: WgslType, matrix: Expression) -> Expression:
    return call_polyfill(database, f"inverse{type.length}", type, matrix)


@register_operator(make_glsl_key("Ldexp"))
def _build_ldexp(database: QueryDatabase, type: WgslType, significand: Expression, exponent: Expression) -> Expression:
    return build_operation(database, "ldexp", type, significand, cast_signedness(exponent, SIGNED))
