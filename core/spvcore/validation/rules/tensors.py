"""Tensor types and instructions (SPV_ARM_tensors)."""

from ...grammar import Op
from ...model import Type
from ..checks.operands import get_constant_type_operand, match_array
from ..codes import OPERAND_KIND, OPERAND_VALUE
from ..constraints import INT, TypeConstraint, check_constant
from ..formatting import format_type
from ..registry import rule
from ..views import InstructionView, OperandView, RuleContext

_RANK_INDEX = 1
_RANKED_TENSOR = TypeConstraint(
    "a tensor whose type has a Rank", lambda type: type.op == Op.TypeTensorARM and type.operands[_RANK_INDEX:]
)
_INTEGER_ARRAY = TypeConstraint("an array of integers", lambda type: type.op == Op.TypeArray and type.element.is_int)

_FORBIDDEN_TENSOR_OPERANDS = {
    Op.TensorReadARM: ("MakeElementAvailableARM",),
    Op.TensorWriteARM: ("MakeElementVisibleARM", "OutOfBoundsValueARM"),
}


def _expect_dimension_array(operand: OperandView, rank: int | None) -> None:
    """`operand` must be an array of integers, with `rank` elements if both lengths are known."""
    operand.expect(match_array(rank, INT) if rank and operand.type.count else _INTEGER_ARRAY)


@rule(Op.TypeTensorARM)
def check_tensor_type(inst: InstructionView, context: RuleContext) -> None:
    """Element Type must be a scalar type, Rank a positive constant, and Shape a constant array of positive sizes."""
    element = inst.operands[0]
    rank = inst.get_operand("Rank")
    shape = inst.get_operand("Shape")
    with context.isolate_failure():
        element.require_condition(element.is_type, "be a type", OPERAND_KIND)
        element.require_condition(element.declared_type.is_scalar, "be a scalar type")
    if rank:
        check_constant(rank)
        rank.expect(INT)
        rank.require_condition(rank.constant != 0, "be at least 1", OPERAND_VALUE)
    if rank and shape:
        check_constant(shape)
        _expect_dimension_array(shape, rank.constant)
        if shape.op == Op.ConstantComposite:
            for index, size in enumerate(shape.definition.operands):
                shape.require_condition(
                    size.constant != 0, "have only positive dimensions", OPERAND_VALUE, actual=f"dimension {index} is 0"
                )


def _expect_elements(operand: OperandView, element: Type) -> None:
    type = operand.subject_type
    has_element_type = (type.element if type.op == Op.TypeArray else type) == element
    operand.require_condition(
        has_element_type, f"be {format_type(element)}, the tensor's Element Type, or an array of it"
    )


@rule(_FORBIDDEN_TENSOR_OPERANDS)
def check_tensor_access(inst: InstructionView, context: RuleContext) -> None:
    """Coordinates must match the tensor's Rank, the data its Element Type, and the Tensor Operands the opcode."""
    tensor, coordinates = inst.operands[:2]
    type = tensor.expect(_RANKED_TENSOR)
    with context.isolate_failure():
        _expect_dimension_array(coordinates, get_constant_type_operand(type, _RANK_INDEX))
    with context.isolate_failure():
        _expect_elements(inst.get_operand("Object") or inst.result_type, type.element)
    if mask := inst.get_operand("TensorOperands"):
        for name in _FORBIDDEN_TENSOR_OPERANDS[inst.op]:
            actual = "that bit is set"
            mask.require_condition(name not in mask.value, f"not include {name}", OPERAND_VALUE, actual=actual)
        for name in sorted(mask.value & {"MakeElementAvailableARM", "MakeElementVisibleARM"}):
            mask.require_condition(
                "NonPrivateElementARM" in mask.value,
                f"include NonPrivateElementARM together with {name}",
                OPERAND_VALUE,
            )
        for fallback in inst.get_parameters("OutOfBoundsValueARM"):
            fallback.require_condition(
                type.element in (fallback.type.scalar, fallback.type.element),
                f"be {format_type(type.element)}, the tensor's Element Type",
            )


@rule(Op.TensorQuerySizeARM)
def check_tensor_size_query(inst: InstructionView, context: RuleContext) -> None:
    """Dimension must be an integer constant less than the tensor's Rank."""
    tensor, dimension = inst.operands
    with context.isolate_failure():
        inst.result_type.expect(INT)
    rank = get_constant_type_operand(tensor.expect(_RANKED_TENSOR), _RANK_INDEX)
    check_constant(dimension)
    dimension.expect(INT)
    if rank and dimension.constant is not None:
        dimension.require_condition(
            0 <= dimension.constant < rank, f"be less than {rank}, the Rank of {tensor}", OPERAND_VALUE
        )
