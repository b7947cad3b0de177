"""The capabilities of *narrow* types: 8-bit and 16-bit integers and floats."""

from ...grammar import Op
from ...grammar.names import StorageClass
from ...model import Type
from ...support.diagnostics import Code

ENCODED_FLOAT = Code(
    "encoded-float",
    "An instruction is applied to bfloat16 or 8-bit floats. Most instructions are defined only for IEEE 754 types, so "
    "convert such values with OpFConvert first.",
)
_ARITHMETIC_CAPABILITIES = {(Op.TypeInt, 8): "Int8", (Op.TypeInt, 16): "Int16", (Op.TypeFloat, 16): "Float16"}
NARROW_ACCESS = {
    StorageClass.StorageBuffer: {8: "StorageBuffer8BitAccess", 16: "StorageBuffer16BitAccess"},
    StorageClass.PhysicalStorageBuffer: {8: "StorageBuffer8BitAccess", 16: "StorageBuffer16BitAccess"},
    StorageClass.Uniform: {8: "UniformAndStorageBuffer8BitAccess", 16: "UniformAndStorageBuffer16BitAccess"},
    StorageClass.PushConstant: {8: "StoragePushConstant8", 16: "StoragePushConstant16"},
    StorageClass.Input: {16: "StorageInputOutput16"},
    StorageClass.Output: {16: "StorageInputOutput16"},
    StorageClass.Workgroup: {
        8: "WorkgroupMemoryExplicitLayout8BitAccessKHR",
        16: "WorkgroupMemoryExplicitLayout16BitAccessKHR",
    },
}
"""The capability that enables narrow accesses, by storage class and bit width."""


def find_narrow_numbers(type: Type) -> list[tuple[int, str]]:
    """Return the bit width and the arithmetic capability of each narrow scalar type in `type`."""
    if not type.has_narrow_scalar:
        return []
    numbers = ((part.op, part.width) for part in type.contained_types if not part.encoding)
    return [(number[1], _ARITHMETIC_CAPABILITIES[number]) for number in numbers if number in _ARITHMETIC_CAPABILITIES]
