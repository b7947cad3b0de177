"""Execution modes: their entry points, their constraints on the workgroup size, and the reporting of their errors."""

from collections.abc import Iterator

from ...grammar import Op
from ...model import Symbol
from ...support.diagnostics import Code
from ..views import EntryPointView, InstructionView, RuleContext

NO_ENTRY_POINT = Code(
    "no-entry-point",
    "The module has no OpEntryPoint, so nothing in it can be executed. Only a library, which declares the "
    "capability Linkage, may omit it.",
)
MISSING_MODE = Code(
    "missing-mode",
    "An entry point lacks an execution mode that its execution model requires, such as an origin for Fragment or a "
    "workgroup size for GLCompute. These modes have no default.",
)
CONFLICTING_MODES = Code(
    "conflicting-modes",
    "An execution mode is repeated on an entry point, or contradicts another of its modes. The entry point's "
    "behavior would be ambiguous.",
)
MODE_OPS = (Op.ExecutionMode, Op.ExecutionModeId)
INTERLOCK_MODES = tuple(
    f"{unit}Interlock{order}EXT" for unit in ("Pixel", "Sample", "ShadingRate") for order in ("Ordered", "Unordered")
)
WORKGROUP_MODELS = ("GLCompute", "TaskEXT", "TaskNV", "MeshEXT", "MeshNV")


def get_mode_entry_points(mode: InstructionView) -> list[EntryPointView]:
    """Return the entry points of the function that the OpExecutionMode or OpExecutionModeId `mode` targets."""
    function = mode.operands[0]
    conditional = map(EntryPointView, mode.context.find_by_opcode(Op.ConditionalEntryPointINTEL))
    unconditional = [inst.get_entry_point() for inst in function.get_annotations(Op.EntryPoint)]
    return unconditional + [entry for entry in conditional if entry.function.symbol is function.symbol]


def iter_unsatisfied_derivative_groups(x: int, y: int, z: int) -> Iterator[tuple[str, str]]:
    """Yield each derivative group mode that cannot divide a workgroup of this size, and what the mode requires."""
    if x % 2 or y % 2:
        yield "DerivativeGroupQuadsKHR", "an even X and Y"
    if x * y * z % 4:
        yield "DerivativeGroupLinearKHR", "a multiple of 4 invocations"


def report_missing_mode(entry: EntryPointView, modes: tuple[str, ...], message: str, vuid: str | None = None) -> None:
    """Report that `entry` has none of `modes`. If one of them targets a non-entry point, both errors share a cause."""
    context = entry.inst.context
    cause = context.run_query(_find_wrong_target, modes)
    context.report(entry.model_operand, MISSING_MODE, message, vuid=vuid, cause=cause)


def _find_wrong_target(context: RuleContext, modes: tuple[str, ...]) -> Symbol | None:
    """Return the first id that has one of `modes` but is not an entry point."""
    targets = (
        inst.operands[0]
        for inst in context.find_by_opcode(*MODE_OPS)
        if not inst.is_malformed and inst.operands[1].value in modes
    )
    return next((target.symbol for target in targets if not target.get_annotations(Op.EntryPoint)), None)


def report_mode_conflict(
    mode: InstructionView, other: InstructionView, entry: EntryPointView, vuid: str | None = None
) -> None:
    message = f"{mode.operands[1]} cannot be combined with {other.operands[1]} on the entry point {entry.function}"
    related = [
        (other.operands[1], "the other mode is declared here"),
        (entry.model_operand, "the entry point is declared here"),
    ]
    mode.context.report(mode.operands[1], CONFLICTING_MODES, message, related=related, vuid=vuid)
