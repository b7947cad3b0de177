"""Ray query instructions (SPV_KHR_ray_query)."""

from ....grammar import CORE, Op
from ...checks.operands import check_by_title, match_result_of
from ...checks.ray_operands import (
    RAY_OPERANDS,
    SEGMENT_ENDS,
    SEGMENT_RADII,
    TRANSFORM,
    TRIANGLE,
    VEC3,
    match_handle_pointer,
)
from ...constraints import BOOL, FLOAT32, INT32, OperandChecks, check_constant, match_floats, register_signature
from ...registry import rule
from ...views import InstructionView, RuleContext

_QUERY_POINTER_DEFINITION = match_result_of(Op.Variable, Op.FunctionParameter, Op.AccessChain, Op.InBoundsAccessChain)
_OPERAND_CHECKS: dict[str, OperandChecks] = {
    **RAY_OPERANDS,
    "Intersection": (INT32, check_constant),
    "RayQuery": (match_handle_pointer(Op.TypeRayQueryKHR), _QUERY_POINTER_DEFINITION),
}

# Each row: the Result Type, the suffixes of OpRayQuery*, and the suffixes of OpRayQueryGetIntersection*.
for _constraint, _query_suffixes, _intersection_suffixes in [
    (BOOL, "ProceedKHR IsSphereHitNV IsLSSHitNV", "FrontFaceKHR CandidateAABBOpaqueKHR"),
    (FLOAT32, "GetRayTMinKHR", "TKHR SphereRadiusNV LSSHitValueNV"),
    (INT32, "GetRayFlagsKHR", "TypeKHR InstanceCustomIndexKHR InstanceIdKHR GeometryIndexKHR PrimitiveIndexKHR"),
    (INT32, "", "InstanceShaderBindingTableRecordOffsetKHR ClusterIdNV"),
    (VEC3, "GetWorldRayDirectionKHR GetWorldRayOriginKHR", "ObjectRayDirectionKHR ObjectRayOriginKHR SpherePositionNV"),
    (match_floats(32, 2), "", "BarycentricsKHR"),
    (TRANSFORM, "", "ObjectToWorldKHR WorldToObjectKHR"),
    (TRIANGLE, "", "TriangleVertexPositionsKHR"),
    (SEGMENT_ENDS, "", "LSSPositionsNV"),
    (SEGMENT_RADII, "", "LSSRadiiNV"),
]:
    _names = [*_query_suffixes.split(), *(f"GetIntersection{name}" for name in _intersection_suffixes.split())]
    register_signature([f"OpRayQuery{name}" for name in _names], _constraint)


@rule(name for name, spec in CORE.by_name.items() if name.startswith("OpRayQuery") and name == spec.name)
def check_ray_query_operands(inst: InstructionView, _: RuleContext) -> None:
    check_by_title(inst, _OPERAND_CHECKS)
