"""OpEntryPoint: its function, its name and its call graph."""

from ....grammar import Op
from ....model import Instruction
from ....model.call_graph import ENTRY_POINT_OPS
from ....support.diagnostics import Code, FixHint
from ....support.messages import pluralize, truncate_text
from ...checks.execution_modes import NO_ENTRY_POINT
from ...codes import OPERAND_KIND
from ...formatting import format_type
from ...registry import module_rule, rule
from ...views import DiagnosticSite, EntryPointView, InstructionView, RuleContext

ENTRY_POINT = Code(
    "entry-point",
    "An entry point's function returns a value, has parameters outside a kernel, is called, or has linkage. Only "
    "the client API invokes an entry point, and it passes data through interface variables.",
)
DUPLICATE_ENTRY_POINT = Code(
    "duplicate-entry-point",
    "Two entry points have the same name and execution model. The client API selects an entry point by that pair, "
    "so it must be unique.",
)
RECURSION = Code(
    "recursion",
    "A function in an entry point's call graph calls itself, directly or indirectly. Vulkan forbids recursion, "
    "because shaders need not have a call stack.",
)


@rule(ENTRY_POINT_OPS)
def check_entry_point_function(inst: InstructionView, context: RuleContext) -> None:
    """The function must return void, have no linkage and no callers, and have parameters only in a kernel."""
    entry = inst.get_entry_point()
    function = entry.function
    vuid = "StandaloneSpirv-None-04633"
    function.require_condition(function.info.op == Op.Function, "be a function", OPERAND_KIND)
    actual = f"{function} returns {format_type(function.type)}"
    function.require_condition(function.type.is_void, "return void", ENTRY_POINT, actual=actual, vuid=vuid)
    parameters = function.declared_type.members
    actual = f"{function} has {pluralize(len(parameters), 'parameter')}"
    function.require_condition(
        entry.model == "Kernel" or not parameters, "have no parameters", ENTRY_POINT, actual=actual, vuid=vuid
    )
    if linkage := function.decorations.get("LinkageAttributes"):
        actual = f"{function} has LinkageAttributes"
        function.require_condition(
            False, "have no linkage", ENTRY_POINT, actual=actual, related=[(linkage, "the decoration is applied here")]
        )
    if function.referrers:
        calls = [(use, "called here") for use in function.uses if use.inst.op == Op.FunctionCall and use.index == 0]
        actual = f"{function} is the target of an OpFunctionCall"
        function.require_condition(False, "not be called", ENTRY_POINT, actual=actual, related=calls)


@module_rule
def check_entry_point_exists(context: RuleContext) -> None:
    if (
        not context.count_by_opcode(*ENTRY_POINT_OPS)
        and not context.has_capability("Linkage", "GraphARM")
        and (models := context.find_by_opcode(Op.MemoryModel))
    ):
        message = "The module has no OpEntryPoint. Add one, or declare the capability Linkage if it is a library"
        context.report(
            models[0], NO_ENTRY_POINT, message, fix_hint=FixHint("capability", "Linkage"), cause=NO_ENTRY_POINT
        )


@module_rule
def check_entry_point_names(context: RuleContext) -> None:
    """No two entry points may have the same name and execution model."""
    first_by_name: dict[tuple[str, str], EntryPointView] = {}
    for entry in (inst.get_entry_point() for inst in context.find_by_opcode(Op.EntryPoint) if not inst.is_malformed):
        first = first_by_name.setdefault((entry.model, entry.name), entry)
        if first is not entry:
            message = f'There is already a {entry.model} entry point named "{truncate_text(entry.name)}"'
            context.report(
                entry.name_operand,
                DUPLICATE_ENTRY_POINT,
                message,
                related=[(first.name_operand, "first declared here")],
            )


@rule(ENTRY_POINT_OPS)
def check_recursion(inst: InstructionView, context: RuleContext) -> None:
    """In Vulkan, the static call graph of an entry point must not contain a cycle."""
    if not (context.env.is_vulkan and inst.get_entry_point().is_recursive):
        return
    # `functions` is in postorder, so a callee that is not yet finished closes a cycle.
    functions = inst.get_entry_point().functions
    finished: set[Instruction] = set()
    for caller in functions:
        for callee in caller.references:
            if callee.info.op == Op.Function and callee.definition.raw not in finished:
                calls = (use for use in callee.uses if use.inst.op == Op.FunctionCall and use.index == 0)
                call = next(use for use in calls if use.inst.function.raw is caller.raw)
                message = f"Vulkan does not allow recursion, but this call from {caller.result} leads back to {callee}"
                related: list[tuple[DiagnosticSite, str]] = [
                    (callee.definition, f"{callee} is defined here"),
                    (functions[-1], "reached from this entry point"),
                ]
                context.report(call, RECURSION, message, related=related, vuid="StandaloneSpirv-None-04634")
        finished.add(caller.raw)
