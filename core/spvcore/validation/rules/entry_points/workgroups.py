"""The execution modes that set the size of a workgroup."""

from ....grammar import Op
from ....support.diagnostics import FixHint
from ...checks.execution_modes import (
    CONFLICTING_MODES,
    MODE_OPS,
    WORKGROUP_MODELS,
    get_mode_entry_points,
    iter_unsatisfied_derivative_groups,
    report_missing_mode,
    report_mode_conflict,
)
from ...codes import OPERAND_VALUE
from ...registry import rule
from ...views import InstructionView, RuleContext

_SIZE_MODES = ("LocalSize", "LocalSizeId")
_TILE_RATE = "TileShadingRateQCOM"
_DERIVATIVE_GROUP_VUIDS = {"DerivativeGroupQuadsKHR": "10151", "DerivativeGroupLinearKHR": "10152"}


@rule(Op.EntryPoint)
def check_workgroup_size_is_declared(inst: InstructionView, context: RuleContext) -> None:
    """In Vulkan, a compute, task or mesh entry point needs a workgroup size or a tile shading rate, but not both."""
    entry = inst.get_entry_point()
    if not context.env.is_vulkan or entry.model not in WORKGROUP_MODELS or entry.function.info.op != Op.Function:
        return
    modes = entry.modes
    size = next(filter(None, map(modes.get, _SIZE_MODES)), None)
    if size and _TILE_RATE in modes:
        report_mode_conflict(size, modes[_TILE_RATE], entry, "StandaloneSpirv-TileShadingRateQCOM-10692")
    elif not size and _TILE_RATE not in modes and not context.has_built_in("WorkgroupSize"):
        message = (
            f"In Vulkan, a {entry.model} entry point requires LocalSize, LocalSizeId or the built-in WorkgroupSize"
        )
        report_missing_mode(entry, _SIZE_MODES, message, "StandaloneSpirv-None-10685")


@rule(Op.ExecutionModeId)
def check_local_size_id_support(inst: InstructionView, context: RuleContext) -> None:
    mode, env = inst.operands[1], context.env
    if (
        mode.value == "LocalSizeId"
        and env.is_vulkan
        and env.api_version < (1, 3)
        and not context.options.allow_localsizeid
    ):
        message = "LocalSizeId requires Vulkan 1.3, or the feature maintenance4 (pass --allow-localsizeid)"
        context.report(mode, OPERAND_VALUE, message, fix_hint=FixHint("flag", "--allow-localsizeid"))


def _is_overridden(size: InstructionView) -> bool:
    """Return whether a later size mode, or the built-in WorkgroupSize, overrides the mode `size`."""
    *_, last = (mode for mode in size.operands[0].get_annotations(*MODE_OPS) if mode.operands[1].value in _SIZE_MODES)
    return last.raw is not size.raw or size.context.has_built_in("WorkgroupSize")


@rule(MODE_OPS)
def check_local_size(inst: InstructionView, context: RuleContext) -> None:
    """Each dimension must be at least 1, and the size must be divisible into the declared derivative groups."""
    _, mode, *operands = inst.operands
    if mode.value not in _SIZE_MODES:
        return
    dimensions = [operand.constant if operand.is_id else operand.value for operand in operands]
    if None in dimensions:
        return
    # `_is_overridden` depends on every malformed OpDecorate, so it is called only when there is an error to report.
    if 0 in dimensions:
        operands[dimensions.index(0)].require_condition(_is_overridden(inst), "be at least 1", OPERAND_VALUE)
        return
    x, y, z = filter(None, dimensions)
    for entry in get_mode_entry_points(inst):
        for name, requirement in iter_unsatisfied_derivative_groups(x, y, z):
            if (group_mode := entry.modes.get(name)) and not _is_overridden(inst):
                message = f"{name} requires {requirement}, but the workgroup size is {' x '.join(map(str, operands))}"
                related = [(group_mode.operands[1], "the execution mode is declared here")]
                vuid = f"StandaloneSpirv-{name}-{_DERIVATIVE_GROUP_VUIDS[name]}"
                context.report(mode, CONFLICTING_MODES, message, related=related, vuid=vuid)


@rule(Op.ExecutionMode)
def check_tile_shading_rate(inst: InstructionView, context: RuleContext) -> None:
    if context.env.is_vulkan:
        for rate in inst.get_parameters(_TILE_RATE)[:2]:
            rate.require_condition(rate.value.bit_count() == 1, "be a power of two", OPERAND_VALUE)
