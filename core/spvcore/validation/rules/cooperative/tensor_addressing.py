"""Rules for the layouts and views of SPV_NV_tensor_addressing, and for the matrix accesses that use them."""

from ....grammar import CORE, Op
from ...checks.cooperative import KHR_MATRIX, SHARED_MEMORY, expect_callback
from ...checks.operands import check_by_title, expect_count, get_constant_type_operand
from ...codes import OPERAND_KIND, OPERAND_VALUE
from ...constraints import INT32, SAME_TYPE, TypeConstraint, match_type_opcode, register_signature
from ...registry import rule
from ...views import InstructionView, OperandView, RuleContext

_LAYOUT, _VIEW = match_type_opcode(Op.TypeTensorLayoutNV), match_type_opcode(Op.TypeTensorViewNV)
_BUFFER_ADDRESS = TypeConstraint(
    "a PhysicalStorageBuffer pointer", lambda type: type.storage_class == "PhysicalStorageBuffer"
)
_MAX_DIMENSION_COUNT = 5

_VALUES_PER_DIMENSION = {
    Op.TensorLayoutSetDimensionNV: 1,
    Op.TensorLayoutSetStrideNV: 1,
    Op.TensorLayoutSetBlockSizeNV: 1,
    Op.TensorLayoutSliceNV: 2,
    Op.TensorViewSetDimensionNV: 1,
    Op.TensorViewSetStrideNV: 1,
}

register_signature([Op.CreateTensorLayoutNV], _LAYOUT)
register_signature([Op.CreateTensorViewNV], _VIEW)


def _expect_in_range(operand: OperandView, allowed: range, requirement: str) -> int | None:
    operand.require_condition(operand.is_value, "be a value", OPERAND_KIND)
    operand.expect(INT32)
    operand.require_condition(operand.constant is None or operand.constant in allowed, requirement, OPERAND_VALUE)
    return operand.constant


def _check_dimension_count(inst: InstructionView) -> int | None:
    return _expect_in_range(
        inst.operands[0], range(1, _MAX_DIMENSION_COUNT + 1), f"be from 1 to {_MAX_DIMENSION_COUNT}"
    )


@rule(Op.TypeTensorLayoutNV)
def check_tensor_layout_type(inst: InstructionView, context: RuleContext) -> None:
    _check_dimension_count(inst)
    mode_count = len(CORE.get_kind("TensorClampMode").by_value)
    _expect_in_range(inst.operands[1], range(mode_count), f"be a TensorClampMode, from 0 to {mode_count - 1}")


@rule(Op.TypeTensorViewNV)
def check_tensor_view_type(inst: InstructionView, context: RuleContext) -> None:
    dimensions = _check_dimension_count(inst)
    has_dimensions, *permutation = inst.operands[1:]
    has_dimensions.require_condition(has_dimensions.type.is_bool, "be a Boolean scalar")
    if dimensions:
        expect_count(inst, permutation, dimensions, "permutation value", "one for each dimension")
    seen: set[int | None] = set()
    for position in permutation:
        value = _expect_in_range(position, range(len(permutation)), f"be from 0 to {len(permutation) - 1}")
        position.require_condition(
            value is None or value not in seen, "differ from the rest of the permutation", OPERAND_VALUE
        )
        seen.add(value)


@rule(_VALUES_PER_DIMENSION, Op.TensorLayoutSetClampValueNV, Op.TensorViewSetClipNV)
def check_tensor_setter_operands(inst: InstructionView, context: RuleContext) -> None:
    original, *values = inst.operands
    dimensions = get_constant_type_operand(inst.result_type.expect(_VIEW if "View" in inst.op else _LAYOUT), 0)
    for value in values:
        with context.isolate_failure():
            value.expect(INT32)
    SAME_TYPE(original)
    if dimensions and (values_per_dimension := _VALUES_PER_DIMENSION.get(inst.op)):
        expect_count(
            inst,
            values,
            values_per_dimension * dimensions,
            "value",
            f"{values_per_dimension} for each dimension of {inst.type}",
        )


@rule(Op.CooperativeMatrixLoadTensorNV, Op.CooperativeMatrixStoreTensorNV)
def check_tensor_access(inst: InstructionView, context: RuleContext) -> None:
    is_load = inst.has_result_type
    matrix, layout = inst.operands[1:3]
    if is_load:
        inst.result_type.expect(KHR_MATRIX)
    check_by_title(
        inst, {"Pointer": SHARED_MEMORY, "Object": SAME_TYPE if is_load else KHR_MATRIX, "TensorLayout": _LAYOUT}
    )
    for view in inst.get_parameters("TensorView"):
        view.expect(_VIEW)
    for decode in inst.get_parameters("DecodeFunc"):
        decode.require_condition(is_load, "be omitted from a store", OPERAND_VALUE, actual=f"it is {decode}")
        coordinates = _match_coordinate_array(get_constant_type_operand(layout.type, 0))
        expect_callback(decode, matrix.type.scalar, [_BUFFER_ADDRESS, coordinates, coordinates], or_more=True)


def _match_coordinate_array(dimensions: int | None) -> TypeConstraint:
    return TypeConstraint(
        f"an array of {dimensions} coordinates" if dimensions else "an array of coordinates",
        lambda type: type.op == Op.TypeArray and (dimensions is None or type.count in (None, dimensions)),
    )
