"""Rules for GLSL.std.450."""

from functools import partial

from ....grammar import Op
from ...checks.extended_sets import GLSL
from ...checks.operands import check_pointee_is_result_type, match_storage_class
from ...codes import OPERAND_VALUE
from ...constraints import (
    FLOAT,
    FLOATS,
    INT32,
    INTS,
    POINTER,
    RESULT,
    SAME_TYPE,
    TypeConstraint,
    check_signature,
    match_component_type,
    match_count,
    match_floats,
    match_ints,
    match_width,
    register_signature,
)
from ...execution_models import require_execution_model
from ...formatting import format_type
from ...registry import rule
from ...views import InstructionView, OperandView, RuleContext

register_glsl = partial(register_signature, extended=GLSL)

_SQUARE_MATRIX = TypeConstraint("a square matrix", lambda type: type.is_matrix and type.count == type.element.count)
_INTS_LIKE_RESULT = (INTS, match_count(RESULT), match_width(RESULT))
_LENGTH_OPERAND = (FLOATS, match_component_type(RESULT))
_PAIR_STRUCT = TypeConstraint(
    "a struct of two members, the first a floating-point scalar or vector",
    lambda type: type.is_struct and type.count == 2 and FLOATS.matches(type.members[0]),
)


def _check_first_member_type(operand: OperandView) -> None:
    operand.expect_type(operand.inst.type.members[0], "the first member of the Result Type")


def _check_equal_member_types(result: OperandView) -> None:
    result.require_condition(len(set(result.declared_type.members)) == 1, "have two members of the same type")


def _check_exponent_type(operand: OperandView) -> None:
    """Check the exponent in the pointer operand of Frexp, or in the result struct of FrexpStruct."""
    type = operand.subject_type
    significand, exponent = type.members if type.is_struct else (operand.inst.type, type.pointee)
    widths = (16, 32) if operand.context.has_extension("SPV_AMD_gpu_shader_int16") else 32
    expected = match_ints(widths, significand.count or "vector")
    operand.require_condition(
        expected.matches(exponent), f"{'end with' if type.is_struct else 'point to'} {expected.description}"
    )


register_glsl(
    "Round RoundEven Trunc FAbs FSign Floor Ceil Fract Sqrt InverseSqrt FMin FMax FClamp NMin NMax NClamp FMix Step "
    "SmoothStep Fma Normalize FaceForward Reflect",
    FLOATS, SAME_TYPE, SAME_TYPE, SAME_TYPE,
)  # fmt: skip
register_glsl(
    "Radians Degrees Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Atan2 Pow Exp Log Exp2 Log2",
    match_floats((16, 32)), SAME_TYPE, SAME_TYPE,
)  # fmt: skip
register_glsl(
    "SAbs SSign UMin SMin UMax SMax UClamp SClamp FindILsb",
    INTS,
    _INTS_LIKE_RESULT,
    _INTS_LIKE_RESULT,
    _INTS_LIKE_RESULT,
)
register_glsl("FindSMsb FindUMsb", match_ints(32), _INTS_LIKE_RESULT)

register_glsl("Determinant", FLOAT, (_SQUARE_MATRIX, match_component_type(RESULT)))
register_glsl("MatrixInverse", _SQUARE_MATRIX, SAME_TYPE)
register_glsl("Length", FLOAT, _LENGTH_OPERAND)
register_glsl("Distance", FLOAT, _LENGTH_OPERAND, (*_LENGTH_OPERAND, match_count(0)))
register_glsl("Cross", match_floats(count=3), SAME_TYPE, SAME_TYPE)
register_glsl("Refract", FLOATS, SAME_TYPE, SAME_TYPE, FLOAT)

register_glsl("Modf", FLOATS, SAME_TYPE, check_pointee_is_result_type)
register_glsl("ModfStruct", (_PAIR_STRUCT, _check_equal_member_types), _check_first_member_type)
register_glsl("Frexp", FLOATS, SAME_TYPE, (POINTER, _check_exponent_type))
register_glsl("FrexpStruct", (_PAIR_STRUCT, _check_exponent_type), _check_first_member_type)
register_glsl("Ldexp", FLOATS, SAME_TYPE, (INTS, match_count(RESULT)))

for _formats, _packed, _unpacked in [
    ("Snorm4x8 Unorm4x8", INT32, match_floats(32, 4)),
    ("Snorm2x16 Unorm2x16 Half2x16", INT32, match_floats(32, 2)),
    ("Double2x32", match_floats(64, 1), match_ints(32, 2)),
]:
    register_glsl([f"Pack{name}" for name in _formats.split()], _packed, _unpacked)
    register_glsl([f"Unpack{name}" for name in _formats.split()], _unpacked, _packed)


def _check_interpolant(operand: OperandView) -> None:
    # HLSL compilers pass the loaded value, and legalization later replaces it with the pointer.
    if operand.context.options.before_hlsl_legalization and operand.op == Op.Load:
        pointer = operand.definition.operands[0].type
        is_input = pointer.storage_class == "Input" and pointer.pointee == operand.inst.type
        operand.require_condition(
            is_input,
            f"be loaded from an Input {format_type(operand.inst.type)}",
            actual=f"it is loaded through {pointer}",
        )
    else:
        check_pointee_is_result_type(operand)
        match_storage_class("Input")(operand)


@rule("InterpolateAtCentroid", "InterpolateAtSample", "InterpolateAtOffset", extended=GLSL)
def check_interpolation(inst: InstructionView, context: RuleContext) -> None:
    """Interpolant must point to an Input of the Result Type, in the Fragment execution model."""
    widths = (16, 32) if context.has_extension("SPV_AMD_gpu_shader_half_float") else 32
    position = match_floats(widths, 2) if inst.name == "InterpolateAtOffset" else INT32
    check_signature(inst, match_floats(widths), _check_interpolant, position)
    require_execution_model(inst, ["Fragment"])


@rule("IMix", extended=GLSL)
def check_reserved_imix(inst: InstructionView, context: RuleContext) -> None:
    inst.fail(OPERAND_VALUE, f"IMix is reserved in {GLSL}; use OpSelect to select between integers")
