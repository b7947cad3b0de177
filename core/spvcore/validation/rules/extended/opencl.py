"""Rules for OpenCL.std."""

from functools import partial

from ....grammar import Op
from ....model import Type
from ....support.diagnostics import Code, FixHint
from ...checks.extended_sets import OPENCL
from ...checks.operands import check_pointee_is_result_type, match_storage_class
from ...codes import OPERAND_VALUE
from ...constraints import (
    FLOAT,
    FLOATS,
    INT32,
    INTS,
    RESULT,
    SAME_TYPE,
    VOID,
    OperandCheck,
    OperandChecks,
    TypeConstraint,
    match_component_type,
    match_count,
    match_floats,
    match_ints,
    match_pointer_to,
    match_type,
    match_width,
    register_signature,
)
from ...formatting import format_type
from ...registry import rule
from ...views import InstructionView, OperandView, RuleContext

NEEDS_PHYSICAL_ADDRESSING = Code(
    "needs-physical-addressing",
    "An OpenCL.std instruction takes a size_t under the Logical addressing model. The width of size_t is the width of "
    "a pointer, which only physical addressing defines.",
)

register_opencl = partial(register_signature, extended=OPENCL)

_SIZE_WIDTHS = {"Physical32": 32, "Physical64": 64, "PhysicalStorageBuffer64": 64}
_WRITABLE_CLASSES = ("Generic", "CrossWorkgroup", "Workgroup", "Function")
_WRITABLE = match_storage_class(*_WRITABLE_CLASSES)
_READABLE = match_storage_class("UniformConstant", *_WRITABLE_CLASSES)

_VALID_SIZE = TypeConstraint(
    "a scalar or a vector of 2, 3, 4, 8 or 16 components", lambda type: type.count in (None, 1, 2, 3, 4, 8, 16)
)
_GEOMETRIC_SIZE = TypeConstraint("a scalar or a vector of at most 4 components", lambda type: (type.count or 0) <= 4)
_SHUFFLE_VECTOR = match_ints(count=(2, 4, 8, 16)) | match_floats(count=(2, 4, 8, 16))
_FLOATS, _INTEGERS, _NUMBERS = (FLOATS, _VALID_SIZE), (INTS, _VALID_SIZE), (INTS | FLOATS, _VALID_SIZE)
_VECTORS = (match_ints(count="vector") | match_floats(count="vector"), _VALID_SIZE)
_INTS_LIKE_RESULT = (INTS, match_count(RESULT), match_width(RESULT))
_LENGTH_OPERAND = (FLOATS, _GEOMETRIC_SIZE, match_component_type(RESULT))


def _match_pointee(pointee: TypeConstraint) -> OperandCheck:
    typed = match_pointer_to(pointee)
    return TypeConstraint(typed.description, lambda type: type.op == Op.TypeUntypedPointerKHR or typed.matches(type))


def _check_result_pointer(pointer: OperandView) -> None:
    if pointer.type.op != Op.TypeUntypedPointerKHR:
        check_pointee_is_result_type(pointer)


def _check_int_pointer(pointer: OperandView) -> None:
    _match_pointee(match_ints(32, pointer.inst.type.count or "vector"))(pointer)


def _check_component_pointer(pointer: OperandView) -> None:
    inst = pointer.inst
    component = (inst.arguments[0].type if inst.type.is_void else inst.type).scalar
    pointer.require_condition(
        pointer.type.pointee == component, f"be a pointer to {format_type(component)}, the vector's component type"
    )


def _check_half_result_width(operand: OperandView) -> None:
    type = operand.inst.type
    operand.expect(match_ints(type.scalar.width // 2, type.count or "vector"))


def _check_second_matches_first(first: OperandView) -> None:
    """Require argument 1 to have the type of `first`. As a check on `first`, it is skipped if `first` is invalid."""
    for second in first.inst.arguments[1:2]:
        match_type(0)(second)


def _check_size_t(operand: OperandView) -> None:
    model = operand.context.addressing_model
    if width := _SIZE_WIDTHS.get(model or ""):
        operand.require_condition(
            match_ints(width, 1).matches(operand.type), f"be a size_t (a {width}-bit integer under {model})"
        )


def _check_result_count(operand: OperandView) -> None:
    count = operand.inst.type.count
    operand.require_condition(
        count in (None, operand.value), f"be {count}, the number of components of the Result Type", OPERAND_VALUE
    )


def _is_string_type(type: Type) -> bool:
    character = type.element if type.is_array else type
    return character.is_int and character.width == 8


def _check_format_storage_class(format: OperandView) -> None:
    if format.context.has_extension("SPV_EXT_relaxed_printf_string_address_space"):
        _READABLE(format)
    elif format.type.storage_class in _WRITABLE_CLASSES:
        format.require_condition(
            False,
            "point into UniformConstant without SPV_EXT_relaxed_printf_string_address_space",
            actual=f"{format} points into {format.type.storage_class}",
            fix_hint=FixHint("extension", "SPV_EXT_relaxed_printf_string_address_space"),
        )
    else:
        match_storage_class("UniformConstant")(format)


_APPROXIMATE_NAMES = "cos divide exp exp2 exp10 log log2 log10 powr recip rsqrt sin sqrt tan"
_SIGN_PREFIXED_NAMES = "abs abs_diff add_sat hadd rhadd clamp mad_hi mad_sat max min mul_hi sub_sat"

register_opencl(
    "acos acosh acospi asin asinh asinpi atan atan2 atanh atanpi atan2pi cbrt ceil copysign cos cosh cospi erfc erf "
    "exp exp2 exp10 expm1 fabs fdim floor fma fmax fmin fmod hypot lgamma log log2 log10 log1p logb mad maxmag minmag "
    "nextafter pow powr remainder rint round rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma trunc "
    "fclamp degrees fmax_common fmin_common mix radians step smoothstep sign",
    _FLOATS, SAME_TYPE, SAME_TYPE, SAME_TYPE,
)  # fmt: skip
register_opencl(
    [f"{kind}_{name}" for kind in ("half", "native") for name in _APPROXIMATE_NAMES.split()],
    _FLOATS,
    SAME_TYPE,
    SAME_TYPE,
)
register_opencl("fract modf sincos", _FLOATS, SAME_TYPE, (_WRITABLE, _check_result_pointer))
register_opencl("frexp lgamma_r", _FLOATS, SAME_TYPE, (_WRITABLE, _check_int_pointer))
register_opencl("remquo", _FLOATS, SAME_TYPE, SAME_TYPE, (_WRITABLE, _check_int_pointer))
register_opencl("ilogb", (match_ints(32), _VALID_SIZE), (FLOATS, match_count(RESULT)))
register_opencl("ldexp pown rootn", _FLOATS, SAME_TYPE, (match_ints(32), match_count(RESULT)))
register_opencl("nan", _FLOATS, _INTS_LIKE_RESULT)

register_opencl(
    [f"{sign}_{name}" for sign in "su" for name in _SIGN_PREFIXED_NAMES.split()],
    _INTEGERS,
    SAME_TYPE,
    SAME_TYPE,
    SAME_TYPE,
)
register_opencl("clz ctz rotate popcount", _INTEGERS, SAME_TYPE, SAME_TYPE)
register_opencl("s_mad24 u_mad24 s_mul24 u_mul24", (match_ints(32), _VALID_SIZE), SAME_TYPE, SAME_TYPE, SAME_TYPE)
register_opencl(
    "s_upsample u_upsample",
    (match_ints((16, 32, 64)), _VALID_SIZE),
    (_check_half_result_width, _check_second_matches_first),
)

register_opencl("cross", match_floats(count=(3, 4)), SAME_TYPE, SAME_TYPE)
register_opencl("length fast_length distance fast_distance", FLOAT, (*_LENGTH_OPERAND, _check_second_matches_first))
register_opencl("normalize fast_normalize", (FLOATS, _GEOMETRIC_SIZE), SAME_TYPE)

register_opencl("bitselect", _NUMBERS, SAME_TYPE, SAME_TYPE, SAME_TYPE)
register_opencl("select", _NUMBERS, SAME_TYPE, SAME_TYPE, _INTS_LIKE_RESULT)
register_opencl("shuffle", _SHUFFLE_VECTOR, (_SHUFFLE_VECTOR, match_component_type(RESULT)), _INTS_LIKE_RESULT)
register_opencl(
    "shuffle2",
    _SHUFFLE_VECTOR,
    (_SHUFFLE_VECTOR, match_component_type(RESULT), _check_second_matches_first),
    (),
    _INTS_LIKE_RESULT,
)
register_opencl(
    "printf", INT32, (_check_format_storage_class, _match_pointee(TypeConstraint("8-bit integers", _is_string_type)))
)

_HALF_POINTER = _match_pointee(match_floats(16, 1))
_MEMORY_SIGNATURES: dict[str, tuple[OperandChecks, ...]] = {
    "vloadn": (_VECTORS, _check_size_t, (_READABLE, _check_component_pointer), _check_result_count),
    "vstoren": (VOID, _VECTORS, _check_size_t, (_WRITABLE, _check_component_pointer)),
    "vload_half": (FLOAT, _check_size_t, (_READABLE, _HALF_POINTER)),
    "vload_halfn vloada_halfn": (
        (match_floats(count="vector"), _VALID_SIZE), _check_size_t, (_READABLE, _HALF_POINTER), _check_result_count,
    ),
    "vstore_half vstore_half_r": (VOID, match_floats((32, 64), 1), _check_size_t, (_WRITABLE, _HALF_POINTER)),
    "vstore_halfn vstore_halfn_r vstorea_halfn vstorea_halfn_r": (
        VOID, (match_floats((32, 64), "vector"), _VALID_SIZE), _check_size_t, (_WRITABLE, _HALF_POINTER),
    ),
    "prefetch": (VOID, (match_storage_class("CrossWorkgroup"), match_pointer_to(INTS | FLOATS)), _check_size_t),
}  # fmt: skip
for _names, _checks in _MEMORY_SIGNATURES.items():
    register_opencl(_names, *_checks)


@rule(" ".join(_MEMORY_SIGNATURES).split(), extended=OPENCL)
def check_physical_addressing(inst: InstructionView, context: RuleContext) -> None:
    addressing_model = context.addressing_model
    if addressing_model and addressing_model not in _SIZE_WIDTHS:
        inst.fail(
            NEEDS_PHYSICAL_ADDRESSING,
            f"{inst.name} requires the Physical32 or Physical64 addressing model, not {addressing_model}",
            related=[
                (model.operands[0], "the addressing model is declared here")
                for model in context.find_by_opcode(Op.MemoryModel)
            ],
            cause=NEEDS_PHYSICAL_ADDRESSING,
        )
