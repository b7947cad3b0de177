"""Rules for the storage class, initializer and data type of OpVariable and OpUntypedVariableKHR."""

from ....grammar import Op
from ....grammar.names import Decoration, StorageClass
from ....model import VARIABLE_OPS, Type
from ....support.diagnostics import Code
from ....support.graphs import compute_postorder
from ....support.messages import format_list
from ...checks.descriptors import is_heap
from ...checks.operands import expect_definition
from ...checks.pointers import get_data_type, get_storage_class, has_built_in_members
from ...checks.storage_classes import RAY_STORAGE, STORAGE_CLASS
from ...checks.variables import VARIABLE_TYPE, reject_variable_type
from ...codes import OPERAND_KIND
from ...constraints import match_type_opcode
from ...registry import rule
from ...views import InstructionView, RuleContext

INITIALIZER = Code(
    "initializer",
    "A variable has an initializer that its storage class does not allow. Memory that the client API or another stage "
    "provides cannot be initialized by the shader.",
)

_UNINITIALIZED_STORAGE = (
    StorageClass.Input,
    StorageClass.TaskPayloadWorkgroupEXT,
    StorageClass.HitObjectAttributeNV,
    StorageClass.HitObjectAttributeEXT,
)
_VULKAN_INITIALIZER_STORAGE = (StorageClass.Function, StorageClass.Private, StorageClass.Output, StorageClass.Workgroup)
_SHADER_ALLOCATED_STORAGE = (StorageClass.Function, StorageClass.Private, StorageClass.Workgroup)
_BOOLEAN_STORAGE = frozenset(
    {*_SHADER_ALLOCATED_STORAGE, *RAY_STORAGE, StorageClass.CrossWorkgroup, StorageClass.UniformConstant}
    | {StorageClass.TaskPayloadWorkgroupEXT, StorageClass.NodePayloadAMDX}
)


@rule(VARIABLE_OPS)
def check_variable_storage_class(variable: InstructionView, context: RuleContext) -> None:
    """Storage Class must match the Result Type, and must be Function if and only if the variable is in a function."""
    storage = variable.operands[0]
    pointer_op = Op.TypePointer if variable.op == Op.Variable else Op.TypeUntypedPointerKHR
    pointer = variable.type
    variable.result_type.expect(match_type_opcode(pointer_op))
    if variable.is_in_function:
        storage.require_condition(
            storage.value == StorageClass.Function, "be Function inside a function", STORAGE_CLASS
        )
    else:
        actual = f"{variable.result} is outside any function"
        storage.require_condition(
            storage.value != StorageClass.Function, "not be Function at module scope", STORAGE_CLASS, actual=actual
        )
    if storage.value != pointer.storage_class:
        requirement = f"be {pointer.storage_class}, the storage class of its type {pointer}"
        storage.require_condition(False, requirement, STORAGE_CLASS, related=[(pointer, f"{pointer} is defined here")])
    is_allocatable = storage.value not in (StorageClass.Generic, StorageClass.PhysicalStorageBuffer)
    storage.require_condition(is_allocatable, "not be Generic or PhysicalStorageBuffer", STORAGE_CLASS)


@rule(Op.UntypedVariableKHR)
def check_untyped_variable_data_type(variable: InstructionView, context: RuleContext) -> None:
    storage = get_storage_class(variable)
    missing_message = f"The {storage} variable {variable.result} requires a Data Type"
    if type_operand := variable.get_operand("Data Type"):
        type_operand.require_condition(type_operand.is_type, "be a type", OPERAND_KIND)
    elif storage in _SHADER_ALLOCATED_STORAGE:
        variable.fail(VARIABLE_TYPE, missing_message)
    elif context.env.is_vulkan and storage != StorageClass.UniformConstant:
        variable.fail(VARIABLE_TYPE, f"{missing_message} in Vulkan", vuid="StandaloneSpirv-OpUntypedVariableKHR-11167")
    elif context.env.is_vulkan and not is_heap(variable.result):
        message = f"{missing_message} in Vulkan, unless it is the built-in SamplerHeapEXT or ResourceHeapEXT"
        variable.fail(VARIABLE_TYPE, message, vuid="StandaloneSpirv-OpUntypedVariableKHR-11347")


@rule(VARIABLE_OPS)
def check_variable_initializer(variable: InstructionView, context: RuleContext) -> None:
    initializer = variable.get_operand("Initializer")
    if initializer is None:
        return
    storage, data_type = get_storage_class(variable), get_data_type(variable)
    is_static = initializer.is_constant or (initializer.op in VARIABLE_OPS and initializer.info.is_global)
    expect_definition(initializer, is_static, "a constant or a module-scope variable")
    if data_type:
        initializer.expect_type(data_type, f"the data type of {variable.result}")
    if context.env.is_vulkan and storage not in _VULKAN_INITIALIZER_STORAGE:
        allowed = format_list(_VULKAN_INITIALIZER_STORAGE)
        message = f"In Vulkan, a variable with an initializer must have the storage class {allowed}, not {storage}"
        context.report(initializer, INITIALIZER, message, vuid="StandaloneSpirv-OpVariable-04651")
    elif storage in _UNINITIALIZED_STORAGE:
        context.report(initializer, INITIALIZER, f"The {storage} variable {variable.result} cannot have an initializer")
    elif context.env.is_vulkan and storage == StorageClass.Workgroup:
        initializer.require_condition(
            initializer.op == Op.ConstantNull,
            "be an OpConstantNull for a Workgroup variable in Vulkan",
            INITIALIZER,
            actual=f"{initializer} is an {initializer.op}",
            vuid="StandaloneSpirv-OpVariable-04734",
        )


@rule(VARIABLE_OPS)
def check_boolean_storage_class(variable: InstructionView, context: RuleContext) -> None:
    """A Boolean has no defined bit pattern, so it must not be in externally visible memory, except as a built-in."""
    storage, data_type = get_storage_class(variable), get_data_type(variable)
    if storage in _BOOLEAN_STORAGE or not data_type.contains_type(Op.TypeBool):
        return
    if storage not in (StorageClass.Input, StorageClass.Output):
        reject_variable_type(variable, "not contain a Boolean type")
    if not variable.result.has_decoration(Decoration.BuiltIn) and any(
        nested_type.scalar.is_bool for nested_type in compute_postorder(data_type, _get_non_built_in_children)
    ):
        reject_variable_type(
            variable, "not contain a Boolean unless it is a built-in", vuid="StandaloneSpirv-Input-07290"
        )


def _get_non_built_in_children(type: Type) -> tuple[Type, ...]:
    if type.is_array:
        return (type.element,)
    return () if has_built_in_members(type) else type.members
