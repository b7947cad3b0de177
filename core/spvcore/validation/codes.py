"""The diagnostic codes that the views and type constraints report on behalf of any rule."""

from ..support.diagnostics import Code

OPERAND_TYPE = Code(
    "operand-type",
    "An operand or Result Type does not have a type that its instruction accepts. SPIR-V has no implicit conversions.",
)
OPERAND_VALUE = Code(
    "operand-value",
    "A literal or constant operand is outside the set of values that the instruction or the target environment "
    "defines a behavior for.",
)
OPERAND_KIND = Code(
    "operand-kind",
    "An id is defined by the wrong kind of instruction, such as a type where a value is required. Types, values, "
    "labels and functions share one id space, but are not interchangeable.",
)
