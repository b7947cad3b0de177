"""Hit objects and invocation reordering (SPV_NV_shader_invocation_reorder and SPV_EXT_shader_invocation_reorder)."""

from ....grammar import CORE, Op
from ...checks.operands import OPERAND_COUNT, check_by_title
from ...checks.ray_operands import (
    RAY_OPERANDS,
    SEGMENT_ENDS,
    SEGMENT_RADII,
    TRANSFORM,
    TRIANGLE,
    VEC3,
    match_handle_pointer,
    match_variable_in,
)
from ...checks.ray_stages import TRACE_RAY_MODELS
from ...constraints import BOOL, FLOAT32, INT32, UINT32, OperandChecks, match_ints, register_signature
from ...execution_models import require_execution_model
from ...registry import rule
from ...specification import report_as_warnings
from ...views import InstructionView, RuleContext

_MOTION_OPS = (Op.HitObjectRecordHitMotionNV, Op.HitObjectRecordHitWithIndexMotionNV, Op.HitObjectRecordMissMotionNV)
"""spirv-val accepts any operands for these, in any execution model."""
_HIT_OBJECT_OPS = [
    op for op in CORE.by_name if op.startswith(("OpHitObject", "OpReorderThread")) and op not in _MOTION_OPS
]

for _constraint, _names in [
    (BOOL, "IsEmpty IsHit IsMiss IsSphereHit IsLSSHit"),
    (INT32, "GetHitKind GetPrimitiveIndex GetGeometryIndex GetInstanceId GetInstanceCustomIndex GetClusterId"),
    (INT32, "GetShaderBindingTableRecordIndex GetRayFlags"),
    (FLOAT32, "GetCurrentTime GetRayTMin GetRayTMax GetSphereRadius"),
    (VEC3, "GetObjectRayOrigin GetObjectRayDirection GetWorldRayOrigin GetWorldRayDirection GetSpherePosition"),
    (match_ints(32, 2), "GetShaderRecordBufferHandle"),
    (TRANSFORM, "GetObjectToWorld GetWorldToObject"),
    (TRIANGLE, "GetIntersectionTriangleVertexPositions"),
    (SEGMENT_ENDS, "GetLSSPositions"),
    (SEGMENT_RADII, "GetLSSRadii"),
]:
    _opcodes = (f"OpHitObject{name}{vendor}" for name in _names.split() for vendor in ("NV", "EXT"))
    register_signature([op for op in _opcodes if op in CORE.by_name], _constraint)


def _make_operand_checks(hit_object_type_op: str, attribute_storage: str) -> dict[str, OperandChecks]:
    """Return the check for each operand, by its name in the grammar."""
    return {
        **RAY_OPERANDS,
        **dict.fromkeys(["InstanceId", "PrimitiveId", "GeometryIndex", "Hint", "Bits"], INT32),
        **dict.fromkeys(["Ray Flags", "RayFlags"], INT32),
        **dict.fromkeys(["SBT Record Offset", "SBT Record Stride", "SBT Record Index", "Miss Index"], UINT32),
        **dict.fromkeys(["SBT Offset", "SBT Stride", "Cull Mask", "Cullmask"], UINT32),
        **dict.fromkeys(["Time", "Current Time"], FLOAT32),
        **dict.fromkeys(
            ["HitObject Attributes", "Hit Object Attributes", "Hit Object Attribute"],
            match_variable_in(attribute_storage),
        ),
        "Hit Object": match_handle_pointer(hit_object_type_op),
    }


_NV_OPERANDS = _make_operand_checks(Op.TypeHitObjectNV, "HitObjectAttributeNV")
_EXT_OPERANDS = _make_operand_checks(Op.TypeHitObjectEXT, "HitObjectAttributeEXT") | {"SBT Record Index": INT32}
_MOTION_OPERANDS = _NV_OPERANDS | dict.fromkeys(["SBT Record Offset", "SBT Record Stride"], INT32)


@rule(_HIT_OBJECT_OPS)
def check_hit_object_instruction(inst: InstructionView, context: RuleContext) -> None:
    """Check the operand types and the execution model, and that Hint and Bits appear together."""
    check_by_title(inst, _NV_OPERANDS if inst.op.endswith("NV") else _EXT_OPERANDS)
    hint = inst.get_operand("Hint")
    if hint and not inst.get_operand("Bits"):
        context.report(hint, OPERAND_COUNT, f"{hint.title} must be followed by Bits, its number of significant bits")
    require_execution_model(inst, ["RayGenerationKHR"] if "Reorder" in inst.op else TRACE_RAY_MODELS)


@rule(_MOTION_OPS)
def check_motion_record(inst: InstructionView, context: RuleContext) -> None:
    with report_as_warnings(context, f"SPV_NV_shader_invocation_reorder, {inst.op}"):
        check_by_title(inst, _MOTION_OPERANDS)
        require_execution_model(inst, TRACE_RAY_MODELS)
