"""Rules for comparisons, logical operations, OpSelect and optimization hints."""

from ....grammar import Op
from ...checks.componentwise import check_same_component_count, match_element_count
from ...checks.operations import (
    FLOAT_COMPARISONS,
    FLOAT_TESTS,
    ORDER_RELATIONS,
    check_if_first_matches,
    register_operation,
)
from ...checks.requirements import require_capability
from ...constraints import (
    BOOL,
    BOOLS,
    FLOATS,
    INTS,
    SAME_TYPE,
    match_bools,
    match_component_type,
    match_type,
    match_width,
)
from ...views import OperandView

_INT_COMPARISONS = " ".join(
    [Op.IEqual, Op.INotEqual] + [f"Op{sign}{order}" for sign in "US" for order in ORDER_RELATIONS]
)


def _check_same_type_as_first(operand: OperandView) -> None:
    if operand.inst.arguments[0].type.count == operand.type.count:
        match_type(0)(operand)


_FLOATS, _INTS = (FLOATS, check_same_component_count), (INTS, check_same_component_count)

register_operation(
    FLOAT_COMPARISONS,
    BOOLS,
    _FLOATS,
    (*_FLOATS, check_if_first_matches(FLOATS, (match_component_type(0), _check_same_type_as_first))),
)
register_operation(_INT_COMPARISONS, BOOLS, _INTS, (*_INTS, check_if_first_matches(INTS, match_width(0))))
register_operation(FLOAT_TESTS, BOOLS, _FLOATS)
register_operation("OpAny OpAll", BOOL, match_bools("vector"))
register_operation(
    "OpLogicalEqual OpLogicalNotEqual OpLogicalOr OpLogicalAnd OpLogicalNot", BOOLS, SAME_TYPE, SAME_TYPE
)
register_operation(Op.AssumeTrueKHR, None, BOOL)
register_operation(Op.ExpectKHR, INTS | BOOLS, SAME_TYPE, SAME_TYPE)

_HANDLE_OPS = (Op.TypeImage, Op.TypeSampler, Op.TypeSampledImage)


def _check_select_result_type(result: OperandView) -> None:
    type, context = result.declared_type, result.context
    if type.is_pointer:
        if context.addressing_model == "Logical":
            require_capability(result, context, "Selecting a pointer", "VariablePointersStorageBuffer")
    elif type.op in _HANDLE_OPS:
        require_capability(result, context, "Selecting an image or sampler", "BindlessTextureNV")
    elif type.is_matrix or type.is_struct or type.op == Op.TypeArray:
        result.require_condition(context.version >= (1, 4), "be a scalar, vector or pointer before SPIR-V 1.4")
    else:
        result.require_condition(
            type.is_scalar or type.is_vector, "be a scalar, a pointer or a composite of fixed size"
        )


def _check_condition_component_count(condition: OperandView) -> None:
    result, type = condition.inst.type, condition.type
    expected = result.count if result.is_vector else 1
    if type.count == expected or (result.is_vector and None in (expected, type.count)):
        return
    if type.is_vector:
        condition.require_condition(result.is_vector, f"be a scalar for the non-vector Result Type {result}")
        match_element_count(expected, f"like the Result Type, {result}")(condition)
    condition.require_condition(
        condition.context.version >= (1, 4), f"have {expected} components before SPIR-V 1.4, like {result}"
    )


register_operation(
    Op.Select, _check_select_result_type, (BOOLS, _check_condition_component_count), SAME_TYPE, SAME_TYPE
)
