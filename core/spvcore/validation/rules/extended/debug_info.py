"""Rules for the operands and placement of OpenCL.DebugInfo.100 and NonSemantic.Shader.DebugInfo instructions."""

from ....grammar import Op
from ....model.sections import LayoutState
from ....syntax.expected_operands import EXTENDED_OPS
from ...checks import debug_operands as kinds
from ...checks.debug_operands import (
    BASIC_TYPE,
    CONSTANT,
    DEBUG_SETS,
    STRING,
    TYPE,
    TYPE_OR_PARAMETER,
    allow_debug_info_none,
    check_number,
    check_specializable_number,
    match_definition,
)
from ...checks.extended_sets import SHADER_DEBUG_INFO, require_set_version
from ...checks.operands import check_by_title
from ...checks.section_order import LAYOUT_ORDER
from ...codes import OPERAND_VALUE
from ...constraints import INT, VOID, OperandChecks, apply_checks
from ...registry import rule
from ...specification import report_as_warnings
from ...views import InstructionView, RuleContext

_NUMERIC_OPERANDS = (
    "Version,DWARF Version,Language,Encoding,FPEncoding,Flags,Storage Class,Type Qualifier,Line,Column,Scope Line,"
    "Arg Number,Line Start,Line End,Column Start,Column End,OpCode"
)
_DEFAULT_CHECKS: dict[str, OperandChecks] = {
    **dict.fromkeys(_NUMERIC_OPERANDS.split(","), check_number),
    **dict.fromkeys(["Name", "Linkage Name", "File", "Text"], STRING),
    **dict.fromkeys(["Parent", "Scope"], kinds.SCOPE),
    **dict.fromkeys(["Inlined", "Inlined At"], match_definition(["DebugInlinedAt"])),
    **dict.fromkeys(["Size", "Offset"], CONSTANT),
    "Source": match_definition(["DebugSource"]),
    "Base Type": TYPE,
    "Type": TYPE_OR_PARAMETER,
    "Local Variable": match_definition(["DebugLocalVariable"]),
    "Expression": match_definition(["DebugExpression"]),
    "Indexes": kinds.check_index,
}
"""The checks on an operand, by its name in the grammar."""

_FUNCTION_TYPE = match_definition(["DebugTypeFunction"])
_OVERRIDES: dict[str, dict[str, OperandChecks]] = {
    "DebugTypeArray": {"Component Counts": kinds.check_array_length},
    "DebugTypeVector": {"Base Type": BASIC_TYPE},
    "DebugTypeMatrix": {"Vector Type": match_definition(["DebugTypeVector"]), "Vector Count": kinds.check_vector_size},
    "DebugTypeVectorIdEXT": {"Component Type": BASIC_TYPE, "Component Count": check_specializable_number},
    "DebugTypeCooperativeMatrixKHR": {
        "Component Type": BASIC_TYPE,
        **dict.fromkeys(["Scope", "Rows", "Columns", "Use"], check_specializable_number),
    },
    "DebugTypedef": {"Base Type": BASIC_TYPE},
    "DebugTypeFunction": {"Return Type": kinds.RETURN_TYPE, "Parameter Types": TYPE_OR_PARAMETER},
    "DebugTypeEnum": {"Underlying Type": TYPE, "Size": kinds.check_enum_size},
    "DebugTypeComposite": {
        "Size": allow_debug_info_none(CONSTANT),
        "Members": match_definition(["DebugTypeMember", "DebugFunction", "DebugTypeInheritance"]),
    },
    "DebugTypeMember": {"Parent": match_definition(["DebugTypeComposite"]), "Value": CONSTANT},
    "DebugTypeInheritance": dict.fromkeys(["Child", "Parent"], kinds.check_class_or_struct),
    "DebugTypeTemplate": {
        "Target": match_definition(["DebugTypeComposite", "DebugFunction"]),
        "Parameters": match_definition(kinds.TEMPLATE_PARAMETERS),
    },
    "DebugTypeTemplateParameter": {"Actual Type": TYPE, "Value": allow_debug_info_none(CONSTANT)},
    "DebugGlobalVariable": {
        "Type": TYPE,
        "Flags": (),
        "Variable": kinds.check_global_storage,
        "Static Member Declaration": match_definition(["DebugTypeMember"]),
    },
    "DebugFunctionDeclaration": {"Type": _FUNCTION_TYPE},
    "DebugFunction": {
        "Type": _FUNCTION_TYPE,
        "Function": match_definition([Op.Function, kinds.NONE]),
        "Declaration": match_definition(["DebugFunctionDeclaration"]),
    },
    "DebugFunctionDefinition": {
        "Function": match_definition(["DebugFunction"]),
        "Definition": match_definition([Op.Function]),
    },
    "DebugDeclare": {"Variable": kinds.DECLARED, "Indexes": INT},
    "DebugOperation": {"Operands ...": check_number},
    "DebugExpression": {"Operands ...": match_definition(["DebugOperation"])},
    "DebugBuildIdentifier": {"Identifier": STRING},
    "DebugStoragePath": {"Path": STRING},
    "DebugEntryPoint": {
        "Entry Point": match_definition(["DebugFunction"]),
        "Compilation Unit": match_definition(["DebugCompilationUnit"]),
        **dict.fromkeys(["Compiler Signature", "Command-line Arguments"], STRING),
    },
}
_OPERANDS = {name: _DEFAULT_CHECKS | overrides for name, overrides in _OVERRIDES.items()}

_INTEGER_CONSTANT = allow_debug_info_none(kinds.check_integer_constant)
_OPTIONAL_STRING = allow_debug_info_none(STRING)
_ADVISORY_DEFAULTS: dict[str, OperandChecks] = {
    **dict.fromkeys(["Line", "Column", "Discriminator", "Tag"], _INTEGER_CONSTANT),
    **dict.fromkeys(["Name", "Template Name", "Value"], _OPTIONAL_STRING),
    "Source": allow_debug_info_none(match_definition(["DebugSource"])),
    "Parent": allow_debug_info_none(
        match_definition([*kinds.SCOPES, "DebugLexicalBlockDiscriminator", "DebugModuleINTEL"], "a lexical scope")
    ),
}
_ADVISORY_OVERRIDES: dict[str, dict[str, OperandChecks]] = {
    "DebugTypePtrToMember": {
        "Member Type": TYPE_OR_PARAMETER,
        "Parent": allow_debug_info_none(match_definition(["DebugTypeComposite", "DebugTypeTemplate"])),
    },
    "DebugTypeTemplateTemplateParameter": {},
    "DebugTypeTemplateParameterPack": {
        "Template Parameters": allow_debug_info_none(match_definition(kinds.TEMPLATE_PARAMETERS))
    },
    "DebugLexicalBlockDiscriminator": {},
    "DebugInlinedVariable": {
        "Variable": allow_debug_info_none(match_definition(["DebugLocalVariable"])),
        "Inlined": allow_debug_info_none(match_definition(["DebugInlinedAt"])),
    },
    "DebugMacroDef": {"Source": _OPTIONAL_STRING},
    "DebugMacroUndef": {
        "Source": _OPTIONAL_STRING,
        "Macro": allow_debug_info_none(match_definition(["DebugMacroDef"])),
    },
    "DebugImportedEntity": {"Entity": kinds.check_debug_instruction},
    "DebugModuleINTEL": dict.fromkeys(["ConfigurationMacros", "IncludePath", "APINotesFile"], _OPTIONAL_STRING),
}
_ADVISORY_OPERANDS = {name: _ADVISORY_DEFAULTS | overrides for name, overrides in _ADVISORY_OVERRIDES.items()}
"""spirv-val accepts any operands for these instructions, so a mismatch is a warning."""

_FIRST_ENUMERATOR_INDEX = 8
_LAYOUT_CHECKED_SETS = ("DebugInfo", *DEBUG_SETS)
_FUNCTION_LOCAL_INSTRUCTIONS = frozenset(
    {"DebugScope", "DebugNoScope", "DebugDeclare", "DebugValue", "DebugLine", "DebugNoLine", "DebugFunctionDefinition"}
)


def check_debug_operands(inst: InstructionView, context: RuleContext) -> None:
    with context.isolate_failure():
        inst.result_type.expect(VOID)
    if inst.name == "DebugTypeEnum":
        _check_enum(inst)
    elif inst.name in _ADVISORY_OPERANDS:
        specification = (
            "SPV_INTEL_debug_module" if inst.name == "DebugModuleINTEL" else str(inst.imported_set).rstrip(".")
        )
        with report_as_warnings(context, f"{specification}, {inst.name}"):
            check_by_title(inst, _ADVISORY_OPERANDS[inst.name])
    elif inst.extended:
        check_by_title(inst, _OPERANDS.get(inst.extended, _DEFAULT_CHECKS))
    if inst.name == "DebugTypeVector":
        kinds.check_vector_size(inst.arguments[1])


def _check_enum(inst: InstructionView) -> None:
    """Check DebugTypeEnum, whose trailing value and name pairs have no operand names in the grammar."""
    checks_by_title = _OPERANDS["DebugTypeEnum"]
    for index, operand in enumerate(inst.arguments[: len(inst.arguments) // 2 * 2]):
        if not operand.is_id:
            continue
        if index < _FIRST_ENUMERATOR_INDEX:
            checks = checks_by_title[operand.spec.title]
        else:
            checks = STRING if index % 2 else CONSTANT
        with inst.context.isolate_failure():
            apply_checks(checks, operand)


def check_debug_instruction_placement(inst: InstructionView, context: RuleContext) -> None:
    if inst.name in _FUNCTION_LOCAL_INSTRUCTIONS:
        if not inst.is_in_function:
            inst.fail(LAYOUT_ORDER, f"{inst.name} must be inside a function")
    elif inst.is_in_function:
        _reject_misplaced_declaration(inst)


@rule(Op.FunctionEnd)
def check_debug_info_after_function(end: InstructionView, context: RuleContext) -> None:
    """A module-level debug instruction must not follow a function."""
    inst = end.next
    while inst and inst.op in EXTENDED_OPS:
        with context.isolate_failure():
            if str(inst.imported_set) in _LAYOUT_CHECKED_SETS and inst.name not in _FUNCTION_LOCAL_INSTRUCTIONS:
                _reject_misplaced_declaration(inst)
        inst = inst.next


def _reject_misplaced_declaration(inst: InstructionView) -> None:
    inst.fail(LAYOUT_ORDER, f"{inst.name} must be among the type declarations, before the first function")


for _set_name in DEBUG_SETS:
    rule(extended=_set_name)(check_debug_operands)
for _set_name in _LAYOUT_CHECKED_SETS:
    rule(extended=_set_name)(check_debug_instruction_placement)


@rule("DebugTypeVectorIdEXT", "DebugTypeCooperativeMatrixKHR", extended=SHADER_DEBUG_INFO)
def check_debug_type_version(inst: InstructionView, context: RuleContext) -> None:
    require_set_version(inst, 101)


@rule("DebugFunctionDefinition", extended=SHADER_DEBUG_INFO)
def check_debug_function_definition(inst: InstructionView, context: RuleContext) -> None:
    """DebugFunctionDefinition must be in the first block of the function that it names."""
    definition, function = inst.arguments[1], inst.function.result
    is_enclosing = definition.symbol is function.symbol
    definition.require_condition(
        is_enclosing, f"be {function}, the enclosing function", OPERAND_VALUE, actual=f"it is {definition}"
    )
    first = inst.cfg.blocks[:1]
    if inst.layout_state is not LayoutState.PARAMETERS and first and inst.block is not first[0]:
        message = f"{inst.name} must be in the first block of {function}"
        inst.fail(LAYOUT_ORDER, message, related=[(first[0].label, "that block begins here")])
