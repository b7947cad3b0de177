"""Execution modes: the execution models that allow each, and the modes that are required or mutually exclusive."""

from typing import NamedTuple

from ....grammar import Op, get_core_set
from ....model.call_graph import ENTRY_POINT_OPS
from ....support.diagnostics import Code, FixHint
from ....support.messages import format_list
from ...checks.execution_modes import (
    CONFLICTING_MODES,
    INTERLOCK_MODES,
    MODE_OPS,
    NO_ENTRY_POINT,
    WORKGROUP_MODELS,
    get_mode_entry_points,
    report_missing_mode,
    report_mode_conflict,
)
from ...codes import OPERAND_KIND, OPERAND_VALUE
from ...constraints import check_constant
from ...execution_models import WRONG_STAGE
from ...registry import rule
from ...views import InstructionView, OperandView, RuleContext

MODE_OPCODE = Code(
    "mode-opcode",
    "An execution mode is declared with the wrong opcode. A mode whose operands are ids requires OpExecutionModeId, "
    "and any other requires OpExecutionMode.",
)


_TESSELLATION = ("TessellationControl", "TessellationEvaluation")
_MESH = ("MeshEXT", "MeshNV")

_ORIGINS = ("OriginUpperLeft", "OriginLowerLeft")
_DEPTHS = ("DepthGreater", "DepthLess", "DepthUnchanged")
_FRONT_STENCILS = ("StencilRefUnchangedFrontAMD", "StencilRefLessFrontAMD", "StencilRefGreaterFrontAMD")
_BACK_STENCILS = ("StencilRefUnchangedBackAMD", "StencilRefLessBackAMD", "StencilRefGreaterBackAMD")
_SPACINGS = ("SpacingEqual", "SpacingFractionalEven", "SpacingFractionalOdd")
_WINDINGS = ("VertexOrderCw", "VertexOrderCcw")
_GEOMETRY_INPUTS = ("InputPoints", "InputLines", "InputLinesAdjacency", "InputTrianglesAdjacency")
_STRIPS = ("OutputLineStrip", "OutputTriangleStrip")

_MODES_BY_MODELS = {
    ("Fragment",): (
        *_ORIGINS, *_DEPTHS, *_FRONT_STENCILS, *_BACK_STENCILS, *INTERLOCK_MODES, "PixelCenterInteger",
        "EarlyFragmentTests", "EarlyAndLateFragmentTestsAMD", "DepthReplacing", "PostDepthCoverage",
        "StencilRefReplacingEXT", "RequireFullQuadsKHR", "NonCoherentColorAttachmentReadEXT",
        "NonCoherentDepthAttachmentReadEXT", "NonCoherentStencilAttachmentReadEXT",
    ),
    ("Geometry",): ("Invocations", *_GEOMETRY_INPUTS, *_STRIPS),
    _TESSELLATION: (*_SPACINGS, *_WINDINGS, "PointMode", "Quads", "Isolines"),
    _MESH: ("OutputLinesEXT", "OutputTrianglesEXT", "OutputPrimitivesEXT"),
    ("Kernel",): ("LocalSizeHint", "LocalSizeHintId", "VecTypeHint", "ContractionOff"),
    ("Kernel", *WORKGROUP_MODELS): ("LocalSize", "LocalSizeId"),
    ("Geometry", *_TESSELLATION): ("Triangles",),
    ("Geometry", *_TESSELLATION, *_MESH): ("OutputVertices",),
    ("Geometry", *_MESH): ("OutputPoints",),
    ("Fragment", "GLCompute"): ("QuadDerivativesKHR",),
}  # fmt: skip
_MODELS_BY_MODE = {mode: models for models, modes in _MODES_BY_MODELS.items() for mode in modes}
_VULKAN_MODEL_BY_MODE = {
    "NonCoherentTileAttachmentReadQCOM": ("Fragment", "StandaloneSpirv-Execution-10687"),
    "TileShadingRateQCOM": ("GLCompute", "StandaloneSpirv-Execution-10688"),
}
_FORBIDDEN_MODE_VUIDS = {"OriginLowerLeft": "04653", "PixelCenterInteger": "04654"}
_POSITIVE_MESH_COUNT_VUIDS = {"OutputVertices": "07330", "OutputPrimitivesEXT": "07331"}

_PER_TYPE_MODES = frozenset(
    {"DenormPreserve", "DenormFlushToZero", "SignedZeroInfNanPreserve", "RoundingModeRTE", "RoundingModeRTZ"}
    | {"FPFastMathDefault", "RoundingModeRTPINTEL", "RoundingModeRTNINTEL"}
    | {"FloatingPointModeALTINTEL", "FloatingPointModeIEEEINTEL"}
)


class _ExclusiveModes(NamedTuple):
    """Modes of which an entry point has at most one."""

    modes: tuple[str, ...]
    is_required: bool = False


_EXCLUSIVE_TESSELLATION_MODES = [
    _ExclusiveModes(_SPACINGS),
    _ExclusiveModes(_WINDINGS),
    _ExclusiveModes(("Triangles", "Quads", "Isolines")),
]
_EXCLUSIVE_MODES_BY_MODEL = {
    "Fragment": [
        _ExclusiveModes(_ORIGINS, is_required=True),
        *map(_ExclusiveModes, (_DEPTHS, INTERLOCK_MODES, _FRONT_STENCILS, _BACK_STENCILS)),
    ],
    **dict.fromkeys(_TESSELLATION, _EXCLUSIVE_TESSELLATION_MODES),
    "Geometry": [
        _ExclusiveModes((*_GEOMETRY_INPUTS, "Triangles"), is_required=True),
        _ExclusiveModes(("OutputPoints", *_STRIPS), is_required=True),
    ],
    "MeshEXT": [
        _ExclusiveModes(("OutputPoints", "OutputLinesEXT", "OutputTrianglesEXT"), is_required=True),
        _ExclusiveModes(("OutputVertices",), is_required=True),
        _ExclusiveModes(("OutputPrimitivesEXT",), is_required=True),
    ],
}


@rule(MODE_OPS)
def check_mode_entry_points(inst: InstructionView, context: RuleContext) -> None:
    """Entry Point must be the function of an OpEntryPoint whose execution model allows the mode."""
    function, mode = inst.operands[:2]
    entry_points = get_mode_entry_points(inst)
    if not entry_points and function.is_known:
        _report_missing_entry_point(function, context)
    models = _MODELS_BY_MODE.get(mode.value)
    vuid = None
    if context.env.is_vulkan and mode.value in _VULKAN_MODEL_BY_MODE:
        model, vuid = _VULKAN_MODEL_BY_MODE[mode.value]
        models = (model,)
    for entry in entry_points:
        if models and entry.model not in models:
            message = f"{mode} requires the execution model {format_list(models)}, but it is declared for {entry}"
            related = [(entry.model_operand, "the entry point is declared here")]
            context.report(mode, WRONG_STAGE, message, related=related, vuid=vuid, cause=(WRONG_STAGE, entry.inst.raw))
        elif context.env.is_vulkan and entry.model == "MeshEXT" and mode.value in _POSITIVE_MESH_COUNT_VUIDS:
            count = inst.operands[2]
            count_vuid = f"StandaloneSpirv-MeshEXT-{_POSITIVE_MESH_COUNT_VUIDS[mode.value]}"
            count.require_condition(count.value, "be at least 1", OPERAND_VALUE, vuid=count_vuid)


def _report_missing_entry_point(function: OperandView, context: RuleContext) -> None:
    # An OpEntryPoint that names a non-function most likely meant `function`, and has its own error.
    if all(entry.function.info.op == Op.Function for entry in context.entry_points):
        cause = function.symbol if context.count_by_opcode(*ENTRY_POINT_OPS) else NO_ENTRY_POINT
        actual = f"no OpEntryPoint names {function}"
        function.require_condition(False, "be an entry point", OPERAND_KIND, actual=actual, cause=cause)


@rule(MODE_OPS)
def check_mode_opcode(inst: InstructionView, context: RuleContext) -> None:
    """A mode with id operands requires OpExecutionModeId, and most such ids must be constants."""
    _, mode, *operands = inst.operands
    takes_ids = any(spec.kind.is_id for spec in get_core_set().get_kind("ExecutionMode").by_name[mode.value].operands)
    expected = Op.ExecutionModeId if takes_ids else Op.ExecutionMode
    if inst.op != expected:
        message = f"{mode} has {'id' if takes_ids else 'no id'} operands, so it requires {expected}"
        inst.fail(MODE_OPCODE, message, fix_hint=FixHint("replace", expected))
    if takes_ids and mode.value not in ("FPFastMathDefault", "MaximumRegistersIdINTEL"):
        for operand in operands:
            check_constant(operand)


@rule(MODE_OPS)
def check_vulkan_mode_support(inst: InstructionView, context: RuleContext) -> None:
    mode = inst.operands[1]
    if context.env.is_vulkan and (number := _FORBIDDEN_MODE_VUIDS.get(mode.value)):
        context.report(
            mode,
            OPERAND_VALUE,
            f"Vulkan does not allow the execution mode {mode}",
            vuid=f"StandaloneSpirv-{mode}-{number}",
        )


def _get_mode_key(mode: InstructionView) -> tuple[object, ...]:
    """Return what must be unique for an entry point: the mode's name, with its type or width if it is per type."""
    _, name, *operands = mode.operands
    if name.value in _PER_TYPE_MODES:
        return name.value, operands[0].symbol if operands[0].is_id else operands[0].value
    return (name.value,)


@rule(MODE_OPS)
def check_mode_is_unique(inst: InstructionView, context: RuleContext) -> None:
    function, mode = inst.operands[:2]
    first = next(other for other in function.get_annotations(*MODE_OPS) if _get_mode_key(other) == _get_mode_key(inst))
    if first.raw is not inst.raw:
        context.report(
            mode,
            CONFLICTING_MODES,
            f"{function} already has the execution mode {mode}",
            related=[(first, "first declared here")],
        )


@rule(ENTRY_POINT_OPS)
def check_exclusive_modes(inst: InstructionView, context: RuleContext) -> None:
    """A shader has at most one mode of each exclusive group, and exactly one of each required group."""
    entry = inst.get_entry_point()
    if (
        entry.model not in _EXCLUSIVE_MODES_BY_MODEL
        or entry.function.info.op != Op.Function
        or not context.has_capability("Shader")
    ):
        return
    modes = entry.modes
    for group in _EXCLUSIVE_MODES_BY_MODEL[entry.model]:
        declared_modes = sorted((modes[name] for name in group.modes if name in modes), key=lambda mode: mode.raw)
        if group.is_required and not declared_modes:
            message = f"A {entry.model} entry point requires the execution mode {format_list(group.modes)}"
            report_missing_mode(entry, group.modes, message)
        for other in declared_modes[1:]:
            report_mode_conflict(other, declared_modes[0], entry)


@rule(Op.EntryPoint)
def check_tile_shading_execution_model(inst: InstructionView, context: RuleContext) -> None:
    if context.env.is_vulkan and context.has_capability("TileShadingQCOM"):
        model = inst.operands[0]
        requirement = "be Fragment or GLCompute with the capability TileShadingQCOM"
        vuid = "StandaloneSpirv-TileShadingQCOM-10686"
        model.require_condition(model.value in ("Fragment", "GLCompute"), requirement, WRONG_STAGE, vuid=vuid)
