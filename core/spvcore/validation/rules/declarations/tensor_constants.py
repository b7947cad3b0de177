"""Rules for constant tensors, whose constituents are the slices of the outermost dimension."""

from ....grammar import Op
from ....model import Type
from ...checks.composites import expect_constituent, expect_constituent_count
from ...registry import rule
from ...views import InstructionView, RuleContext


def _get_shape(tensor: Type, context: RuleContext) -> list[int | None]:
    """Return the dimensions of `tensor`, or [] unless its Shape is a composite constant."""
    shape = context.get_id(tensor).definition.get_operand("Shape")
    if shape is None or shape.op not in (Op.ConstantComposite, Op.SpecConstantComposite):
        return []
    return [size.constant for size in shape.definition.operands]


@rule(Op.ConstantComposite, Op.SpecConstantComposite)
def check_tensor_constituents(inst: InstructionView, context: RuleContext) -> None:
    tensor = inst.type
    if tensor.op != Op.TypeTensorARM:
        return
    inst.result_type.require_condition(
        context.get_id(tensor).definition.get_operand("Shape"), "have a Shape", actual=f"{tensor} has none"
    )
    if not (shape := _get_shape(tensor, context)):
        return
    outer_size, *inner_shape = shape
    expect_constituent_count(inst, len(inst.operands), outer_size)
    for index, constituent in enumerate(inst.operands):
        if not inner_shape:
            expect_constituent(constituent, index)
            continue
        type = constituent.type
        constituent.require_condition(
            type.op == tensor.op and type.element == tensor.element, f"be a tensor of {tensor.element}"
        )
        actual = _get_shape(type, context) or inner_shape
        is_same_shape = len(actual) == len(inner_shape) and all(
            None in (a, b) or a == b for a, b in zip(actual, inner_shape, strict=True)
        )
        constituent.require_condition(is_same_shape, f"have the shape of {tensor} without its first dimension")
