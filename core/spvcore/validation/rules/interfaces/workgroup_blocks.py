"""Blocks in the Workgroup storage class, which all alias (SPV_KHR_workgroup_memory_explicit_layout)."""

from ....grammar import Op
from ....grammar.names import Decoration, StorageClass
from ....support.diagnostics import Code, FixHint
from ...checks.interface_variables import make_definition_notes
from ...checks.pointers import get_pointee_type, has_nested_block
from ...registry import rule
from ...specification import report_as_warnings
from ...views import InstructionView, OperandView, RuleContext

WORKGROUP_BLOCK = Code(
    "workgroup-block",
    "An entry point mixes Workgroup blocks with other Workgroup variables, or a block lacks its capability or the "
    "decoration Aliased. All Workgroup blocks begin at the same address, so they overlap.",
)

_CAPABILITY = "WorkgroupMemoryExplicitLayoutKHR"


@rule(Op.EntryPoint)
def check_workgroup_blocks(inst: InstructionView, context: RuleContext) -> None:
    """All or none of an entry point's Workgroup variables must be blocks, and several blocks must be Aliased."""
    entry = inst.get_entry_point()

    def report_variable(variable: OperandView, predicate: str, fix_hint: FixHint | None = None) -> None:
        related = make_definition_notes(variable)
        related.append((entry.function.definition, "the entry point's function is defined here"))
        message = f"The Workgroup variable {variable} {predicate}"
        context.report(variable, WORKGROUP_BLOCK, message, related=related, fix_hint=fix_hint)

    variables = entry.get_interface_variables(StorageClass.Workgroup)
    blocks = [variable for variable in variables if has_nested_block(get_pointee_type(variable), Decoration.Block)]
    outer_blocks = [variable for variable in blocks if get_pointee_type(variable).decorations.has(Decoration.Block)]
    for variable in variables:
        if variable in blocks:
            if not context.has_capability(_CAPABILITY):
                predicate = f"contains a Block, which requires the capability {_CAPABILITY}"
                report_variable(variable, predicate, FixHint("capability", _CAPABILITY))
            elif len(blocks) == 1 or context.has_capability("UntypedPointersKHR"):
                continue
            elif not variable.decorations.has(Decoration.Aliased):
                report_variable(variable, "must be decorated Aliased, because it overlaps another Workgroup block")
            elif outer_blocks and variable not in outer_blocks:
                with report_as_warnings(context, "SPV_KHR_workgroup_memory_explicit_layout, Validation Rules"):
                    report_variable(variable, f"must point to a struct decorated Block, as {outer_blocks[0]} does")
        elif variable.op == Op.UntypedVariableKHR and get_pointee_type(variable) and context.has_capability("Shader"):
            report_variable(variable, "is untyped, so its Data Type must be decorated Block")
        elif blocks and context.has_capability(_CAPABILITY) and not context.has_capability("UntypedPointersKHR"):
            report_variable(variable, f"must contain a Block, as {blocks[0]} does")
