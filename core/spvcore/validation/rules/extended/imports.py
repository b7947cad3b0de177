"""Rules for OpExtInstImport, and rules common to all non-semantic instruction sets."""

from ....grammar import Op
from ....model import is_debug_or_non_semantic_set
from ....model.sections import MODULE_LEVEL_SECTION, Section
from ....support.diagnostics import Code, FixHint
from ...checks.extended_sets import (
    GRAPH_DEBUG_INFO,
    SET_VERSION_RANGES,
    expect_set_version,
)
from ...codes import OPERAND_KIND
from ...registry import rule
from ...views import InstructionView, RuleContext

NON_SEMANTIC = Code(
    "non-semantic",
    "A non-semantic instruction set is imported without its extension, or is used where it would affect semantics. "
    "Tools must be able to strip these instructions without changing the module's behavior.",
)


_NON_SEMANTIC_EXTENSION = "SPV_KHR_non_semantic_info"
_GRAPH_EXTENSION = "SPV_ARM_graph"


@rule(Op.ExtInstImport)
def check_set_import(inst: InstructionView, context: RuleContext) -> None:
    name = inst.operands[0]
    if (
        name.value.startswith("NonSemantic.")
        and not context.has_extension(_NON_SEMANTIC_EXTENSION)
        and context.version < (1, 6)
    ):
        message = f'A non-semantic set requires OpExtension "{_NON_SEMANTIC_EXTENSION}", or SPIR-V 1.6'
        context.report(
            name, NON_SEMANTIC, message, fix_hint=FixHint("extension", _NON_SEMANTIC_EXTENSION), cause=NON_SEMANTIC
        )
    for prefix, (min_version, max_version) in SET_VERSION_RANGES.items():
        if name.value.startswith(prefix):
            expect_set_version(name, min_version, max_version)
    if name.value.startswith(GRAPH_DEBUG_INFO) and not context.has_extension(_GRAPH_EXTENSION):
        message = f'{name.value} describes graphs, so it requires OpExtension "{_GRAPH_EXTENSION}"'
        context.report(name, NON_SEMANTIC, message, fix_hint=FixHint("extension", _GRAPH_EXTENSION))


def is_non_semantic(inst: InstructionView) -> bool:
    imported = inst.imported_set
    return imported is not None and imported.is_non_semantic


@rule(Op.ExtInstWithForwardRefsKHR)
def check_forward_reference_instruction(inst: InstructionView, context: RuleContext) -> None:
    """OpExtInstWithForwardRefsKHR must be from a non-semantic set, and must have a forward reference."""
    imported = inst.operands[0]
    if inst.imported_set:
        imported.require_condition(
            is_non_semantic(inst), "be a non-semantic set", NON_SEMANTIC, actual=f"it is {inst.imported_set}"
        )
    if all(operand.definition.is_before(inst) for operand in inst.ids):
        message = f"{inst.op} must have at least one forward reference; otherwise use OpExtInst"
        inst.fail(NON_SEMANTIC, message, fix_hint=FixHint("replace", Op.ExtInst))


@rule(Op.ExtInst)
def check_operands_are_values(inst: InstructionView, context: RuleContext) -> None:
    imported = inst.imported_set
    if imported and not is_debug_or_non_semantic_set(imported):
        for operand in inst.arguments:
            if operand.is_id and operand.is_known and operand.is_type:
                operand.require_condition(False, "be a value", OPERAND_KIND, actual=f"{operand} is a type")


@rule(Op.ExtInst, Op.ExtInstWithForwardRefsKHR)
def check_non_semantic_result_uses(inst: InstructionView, context: RuleContext) -> None:
    """The result of a non-semantic instruction must not be used by a semantic instruction."""
    # A void result, which is the usual one, already fails as the wrong type wherever it is used.
    if not is_non_semantic(inst) or inst.type.is_void:
        return
    for use in inst.result.uses:
        is_annotation = MODULE_LEVEL_SECTION.get(use.inst.op, Section.FUNCTIONS) < Section.DECLARATIONS
        with context.isolate_failure():
            actual = f"{use} is from a non-semantic set, which tools may strip"
            use.require_condition(
                is_annotation or is_non_semantic(use.inst), "be a semantic value", NON_SEMANTIC, actual=actual
            )
