"""The built-in WorkgroupSize, which decorates a constant instead of a variable."""

from collections.abc import Iterator

from ....grammar import Op
from ....model import CONSTANT_OPS
from ....support.diagnostics import Code
from ....support.messages import format_list
from ...checks.built_ins import BUILT_IN_STAGE, BUILT_IN_TYPE, iter_use_notes
from ...checks.execution_modes import iter_unsatisfied_derivative_groups
from ...checks.scopes import COMPUTE_STAGES
from ...constraints import match_ints
from ...formatting import format_type
from ...registry import rule
from ...views import IdView, InstructionView, OperandView, RuleContext

WORKGROUP_SIZE = Code(
    "built-in-workgroup-size",
    "The WorkgroupSize constant has a zero dimension, or does not suit the entry point's derivative group mode. A "
    "workgroup needs at least one invocation, and derivatives need complete groups of four.",
)


@rule(Op.Decorate)
def check_workgroup_size_constant(inst: InstructionView, context: RuleContext) -> None:
    """The constant must be a vector of three positive 32-bit integers, used only by models that have workgroups."""
    if [operand.value for operand in inst.operands[1:]] != ["BuiltIn", "WorkgroupSize"]:
        return
    size, _, built_in = inst.operands
    if not size.is_constant:
        return
    constraint = match_ints(32, 3)
    if context.env.is_vulkan and not constraint.matches(size.type):
        message = f"The built-in WorkgroupSize must be {constraint.description}, but {size} is {format_type(size.type)}"
        related = [(built_in, "BuiltIn WorkgroupSize is applied here")]
        vuid = "WorkgroupSize-WorkgroupSize-04427"
        context.report(size.definition.result_type, BUILT_IN_TYPE, message, related=related, vuid=vuid)
        return
    if size.op == Op.ConstantComposite:
        _check_dimensions(size, context)
    if context.env.is_vulkan:
        _check_execution_models(size, built_in, context)


def _check_dimensions(size: OperandView, context: RuleContext) -> None:
    constituents = size.definition.operands
    values = (constituent.constant for constituent in constituents if constituent.op == Op.Constant)
    dimensions = [value for value in values if value is not None]
    if len(dimensions) != 3:
        return
    size_text = " x ".join(map(str, dimensions))
    if 0 in dimensions:
        message = f"The built-in WorkgroupSize must be at least 1 in each dimension, but it is {size_text}"
        context.report(constituents[dimensions.index(0)], WORKGROUP_SIZE, message)
        return
    for name, requirement in iter_unsatisfied_derivative_groups(*dimensions):
        for mode in context.run_query(_find_entry_point_modes, name):
            message = f"{name} requires {requirement}, but the workgroup size is {size_text}"
            related = [(mode, "the execution mode is declared here")]
            context.report(size.definition, WORKGROUP_SIZE, message, related=related)


def _find_entry_point_modes(context: RuleContext, name: str) -> list[InstructionView]:
    return [mode for entry in context.entry_points if (mode := entry.modes.get(name))]


def _check_execution_models(size: OperandView, built_in: OperandView, context: RuleContext) -> None:
    if all(entry.model in COMPUTE_STAGES for entry in context.entry_points):
        return
    for constant, use in _iter_uses_in_functions(size):
        for entry in use.inst.entry_points:
            if entry.model not in COMPUTE_STAGES:
                models = format_list(sorted(COMPUTE_STAGES))
                message = f"The built-in WorkgroupSize requires the execution model {models}, but {entry} uses it"
                vuid = "WorkgroupSize-WorkgroupSize-04425"
                context.report(built_in, BUILT_IN_STAGE, message, related=iter_use_notes(entry, constant), vuid=vuid)
                return


def _iter_uses_in_functions(size: IdView) -> Iterator[tuple[IdView, OperandView]]:
    """Yield (constant, use) for each use in a function of `size`, or of a constant derived from it."""
    worklist = [size]
    visited = {size.symbol}
    while worklist:
        constant = worklist.pop()
        for use in constant.uses:
            if use.inst.is_in_function:
                yield constant, use
            elif use.inst.op in CONSTANT_OPS and use.inst.result.symbol not in visited:
                visited.add(use.inst.result.symbol)
                worklist.append(use.inst.result)
