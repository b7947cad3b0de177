"""Rules for NonSemantic.ClspvReflection, which describes the kernels that clspv compiled."""

from ....grammar import Op
from ....support.messages import format_list
from ...checks.debug_operands import STRING, check_number
from ...checks.extended_sets import CLSPV_REFLECTION, expect_set_version, require_set_version
from ...checks.operands import check_by_title, expect_definition, get_defining_opcode, match_result_of
from ...codes import OPERAND_KIND, OPERAND_VALUE
from ...constraints import VOID, OperandCheck, OperandChecks
from ...registry import rule
from ...views import InstructionView, OperandView, RuleContext

_MAX_VERSION = 7
_ADDED_BY_VERSION = {
    2: "SpecConstantSubgroupMaxSize",
    3: "ArgumentPointerPushConstant ArgumentPointerUniform ProgramScopeVariablesStorageBuffer "
    "ProgramScopeVariablePointerRelocation ImageArgumentInfoChannelOrderPushConstant "
    "ImageArgumentInfoChannelDataTypePushConstant ImageArgumentInfoChannelOrderUniform "
    "ImageArgumentInfoChannelDataTypeUniform",
    4: "ArgumentStorageTexelBuffer ArgumentUniformTexelBuffer",
    5: "ConstantDataPointerPushConstant ProgramScopeVariablePointerPushConstant PrintfInfo PrintfBufferStorageBuffer "
    "PrintfBufferPointerPushConstant",
}
_FIRST_VERSION = {name: version for version, names in _ADDED_BY_VERSION.items() for name in names.split()}
_UNCHECKED = ("NormalizedSamplerMaskPushConstant", "WorkgroupVariableSize")


def _match_same_import(name: str) -> OperandCheck:
    """Return a check that an operand is the result of the instruction `name`, from the same OpExtInstImport."""

    def check_operand(operand: OperandView) -> None:
        expect_definition(operand, get_defining_opcode(operand) == name, f"the result of {name}")
        expected_set, actual_set = operand.inst.operands[0], operand.definition.operands[0]
        operand.require_condition(
            expected_set.symbol is actual_set.symbol,
            f"come from {expected_set}",
            OPERAND_KIND,
            actual=f"it comes from {actual_set}",
        )

    return check_operand


_NUMERIC_OPERANDS = (
    "NumArguments,Flags,Address Qualifier,Access Qualifier,Type Qualifier,Ordinal,DescriptorSet,Binding,Offset,Size,"
    "SpecId,ElemSize,X,Y,Z,Dim,Mask,ObjectOffset,PointerOffset,PointerSize,PrintfID,ArgumentSizes,BufferSize"
)
_OPERANDS: dict[str, OperandChecks] = {
    **dict.fromkeys(_NUMERIC_OPERANDS.split(","), check_number),
    **dict.fromkeys(["Name", "Type Name", "Attributes", "Data", "FormatString"], STRING),
    **dict.fromkeys(["Kernel", "Decl"], _match_same_import("Kernel")),
    "ArgInfo": _match_same_import("ArgumentInfo"),
}


@rule(extended=CLSPV_REFLECTION)
def check_reflection_operands(inst: InstructionView, context: RuleContext) -> None:
    expect_set_version(inst.operands[0].definition.operands[0], 1, _MAX_VERSION)
    inst.result_type.expect(VOID)
    require_set_version(inst, _FIRST_VERSION.get(inst.name, 1))
    if inst.name not in _UNCHECKED:
        check_by_title(
            inst, _OPERANDS | {"Kernel": match_result_of(Op.Function)} if inst.name == "Kernel" else _OPERANDS
        )


@rule("Kernel", extended=CLSPV_REFLECTION)
def check_kernel_entry_point(inst: InstructionView, context: RuleContext) -> None:
    """Kernel must be a GLCompute entry point, and Name must be the name of that entry point."""
    function, name, *optional_operands = inst.arguments
    if optional_operands:
        require_set_version(inst, 5, optional_operands[0])
    entries = [entry.get_entry_point() for entry in function.get_annotations(Op.EntryPoint)]
    function.require_condition(entries, "be an entry point", OPERAND_KIND, actual=f"no OpEntryPoint names {function}")
    for entry in entries:
        function.require_condition(
            entry.model == "GLCompute", "be a GLCompute entry point only", OPERAND_KIND, actual=f"it is {entry}"
        )
    STRING(name)
    names = [entry.name for entry in entries]
    kernel_name = name.definition.operands[0].value
    expected = format_list(f'"{entry_name}"' for entry_name in names)
    name.require_condition(
        kernel_name in names,
        f"be the entry point's name, {expected}",
        OPERAND_VALUE,
        actual=f'{name} is "{kernel_name}"',
    )
