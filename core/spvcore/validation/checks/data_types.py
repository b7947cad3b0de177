"""The check on operands that must name a non-void type."""

from ...model import Type
from ..codes import OPERAND_KIND
from ..views import OperandView


def expect_data_type(operand: OperandView) -> Type:
    """Require `operand` to be a type other than OpTypeVoid, and return that type."""
    operand.require_condition(operand.is_type, "be a type", OPERAND_KIND)
    operand.require_condition(
        not operand.declared_type.is_void, "be a non-void type", actual=f"{operand} is OpTypeVoid"
    )
    return operand.declared_type
