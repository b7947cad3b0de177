"""Rules for integer and mixed-precision dot products. A *factor* is one of the two vector operands."""

from ....grammar import Op
from ...checks.operations import check_if_first_matches, operation_rule, register_operation
from ...checks.requirements import require_capability
from ...constraints import INT, SAME_TYPE, UINT, TypeConstraint, match_count, match_floats, match_ints, match_width
from ...views import InstructionView, OperandView, RuleContext

_PACKED = match_ints(32, 1)
_FACTOR = TypeConstraint(
    "an integer vector, or a 32-bit integer that packs one", (match_ints(count="vector") | _PACKED).matches
)
_UNSIGNED = TypeConstraint("a vector of unsigned integers", lambda type: not (type.is_vector and type.element.signed))


def _check_component_width(factor: OperandView) -> None:
    result, type = factor.inst.type, factor.type
    if type.is_vector:
        factor.require_condition(
            type.element.width <= result.width, f"have components no wider than the Result Type, {result}"
        )


def _check_input_capability(factor: OperandView) -> None:
    type = factor.type
    if not type.is_vector:
        require_capability(factor, factor.context, "A dot product of packed vectors", "DotProductInput4x8BitPacked")
        has_format = factor.inst.get_operand("Packed Vector Format")
        factor.require_condition(has_format, "be a vector unless a Packed Vector Format is given")
    elif (type.count, type.element.width) == (4, 8):
        require_capability(
            factor,
            factor.context,
            "A dot product of four 8-bit integers",
            "DotProductInput4x8Bit",
            "DotProductInputAll",
        )
    else:
        require_capability(factor, factor.context, f"A dot product of {type}", "DotProductInputAll")


def _check_same_packing(factor: OperandView) -> None:
    first = factor.inst.arguments[0]
    factor.require_condition(
        factor.type.is_vector == first.type.is_vector,
        f"be {'a vector' if first.type.is_vector else 'a packed integer'}, like {first}",
    )


_FIRST_FACTOR = (_FACTOR, _check_component_width, _check_input_capability)
_SECOND_FACTOR = (_FACTOR, check_if_first_matches(_FACTOR, (_check_same_packing, match_count(0), match_width(0))))

register_operation(Op.SDot, INT, _FIRST_FACTOR, _SECOND_FACTOR)
register_operation(Op.SUDot, INT, _FIRST_FACTOR, (*_SECOND_FACTOR, _UNSIGNED))
register_operation(Op.UDot, UINT, (*_FIRST_FACTOR, _UNSIGNED), (*_SECOND_FACTOR, _UNSIGNED))
register_operation(Op.SDotAccSat, INT, _FIRST_FACTOR, _SECOND_FACTOR, SAME_TYPE)
register_operation(Op.SUDotAccSat, INT, _FIRST_FACTOR, (*_SECOND_FACTOR, _UNSIGNED), SAME_TYPE)
register_operation(Op.UDotAccSat, UINT, (*_FIRST_FACTOR, _UNSIGNED), (*_SECOND_FACTOR, _UNSIGNED), SAME_TYPE)


def _check_encoding_capability(factor: OperandView) -> None:
    if factor.type.scalar.encoding:
        require_capability(factor, factor.context, "A mixed dot product of bfloat16", "DotProductBFloat16AccVALVE")
    else:
        capability = f"DotProductFloat16AccFloat{factor.inst.type.width}VALVE"
        require_capability(factor, factor.context, "A mixed dot product of 16-bit floats", capability)


def _check_result_encoding(factor: OperandView) -> None:
    result = factor.inst.type
    factor.require_condition(
        factor.type.scalar.encoding == result.encoding, f"have the encoding of the Result Type, {result}"
    )


def _check_first_factor_encoding(factor: OperandView) -> None:
    first = factor.inst.arguments[0]
    factor.require_condition(factor.type.scalar.encoding == first.type.scalar.encoding, f"have the encoding of {first}")


_FLOAT16_VEC2, _FLOAT8_VEC4 = match_floats(16, 2), match_floats(8, 4)

register_operation(
    Op.FDot2MixAcc32VALVE,
    match_floats(32, 1),
    (_FLOAT16_VEC2, _check_encoding_capability),
    (_FLOAT16_VEC2, _check_first_factor_encoding),
    SAME_TYPE,
)
register_operation(
    Op.FDot2MixAcc16VALVE,
    match_floats(16, 1),
    (_FLOAT16_VEC2, _check_result_encoding, _check_encoding_capability),
    (_FLOAT16_VEC2, _check_result_encoding),
    SAME_TYPE,
)
register_operation(Op.FDot4MixAcc32VALVE, match_floats(32, 1), _FLOAT8_VEC4, _FLOAT8_VEC4, SAME_TYPE)


@operation_rule(Op.Dot)
def check_bfloat16_dot_capability(inst: InstructionView, context: RuleContext) -> None:
    if inst.type.encoding == "BFloat16KHR":
        require_capability(inst.result_type, context, "OpDot of bfloat16", "BFloat16DotProductKHR")
