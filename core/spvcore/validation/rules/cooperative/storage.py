"""The rule on the storage class of variables that contain cooperative matrices or vectors."""

from ....grammar import Op
from ....model import COOPERATIVE_MATRIX_OPS, VARIABLE_OPS
from ....support.diagnostics import Code
from ...formatting import format_type
from ...registry import rule
from ...views import InstructionView, RuleContext

COOPERATIVE_STORAGE = Code(
    "cooperative-storage",
    "A cooperative matrix or vector is in a variable whose storage class is not Function or Private. Its "
    "representation is implementation-defined, so it has no layout in shared memory.",
)


@rule(VARIABLE_OPS)
def check_cooperative_storage_class(inst: InstructionView, context: RuleContext) -> None:
    storage = inst.operands[0]
    if storage.value in ("Function", "Private"):
        return
    type_operand = inst.get_operand("Data Type")
    data_type = type_operand.declared_type if type_operand else inst.type.pointee
    is_matrix = any(map(data_type.contains_type, COOPERATIVE_MATRIX_OPS))
    if is_matrix or (
        context.env.is_vulkan
        and data_type.contains_type(Op.TypeVectorIdEXT)
        and not context.has_capability("LongVectorEXT")
    ):
        noun = "matrix" if is_matrix else "vector"
        requirement = f"be Function or Private for the cooperative {noun} in {format_type(data_type)}"
        storage.require_condition(False, requirement, COOPERATIVE_STORAGE)
