"""The built-in inputs and outputs that WGSL has, and the stages that have each."""

from typing import NamedTuple

from ...grammar.names import BuiltIn, ExecutionModel
from ..ast.types import BOOL, F32, U32, Scalar, WgslType, make_vector_type

STAGE_NAMES = {
    ExecutionModel.Vertex: "vertex",
    ExecutionModel.Fragment: "fragment",
    ExecutionModel.GLCompute: "compute",
}


class BuiltInValue(NamedTuple):
    name: str
    type: WgslType | None
    """None if it has the type that the SPIR-V declares."""
    execution_models: tuple[str, ...]
    is_uniform: bool = False
    """WGSL's uniformity analysis treats it as uniform."""
    is_dynamically_uniform: bool = False
    """It is equal in all invocations of a workgroup, whether or not WGSL can prove that."""


_VERTEX, _FRAGMENT, _COMPUTE = (ExecutionModel.Vertex,), (ExecutionModel.Fragment,), (ExecutionModel.GLCompute,)
_VEC4F, _VEC3U = make_vector_type(Scalar.F32, 4), make_vector_type(Scalar.U32, 3)

BUILT_IN_INPUTS = {
    BuiltIn.VertexIndex: BuiltInValue("vertex_index", U32, _VERTEX),
    BuiltIn.InstanceIndex: BuiltInValue("instance_index", U32, _VERTEX),
    BuiltIn.FragCoord: BuiltInValue("position", _VEC4F, _FRAGMENT),
    BuiltIn.FrontFacing: BuiltInValue("front_facing", BOOL, _FRAGMENT),
    BuiltIn.SampleId: BuiltInValue("sample_index", U32, _FRAGMENT),
    BuiltIn.SampleMask: BuiltInValue("sample_mask", U32, _FRAGMENT),
    BuiltIn.PrimitiveId: BuiltInValue("primitive_index", U32, _FRAGMENT),
    BuiltIn.LocalInvocationId: BuiltInValue("local_invocation_id", _VEC3U, _COMPUTE),
    BuiltIn.LocalInvocationIndex: BuiltInValue("local_invocation_index", U32, _COMPUTE),
    BuiltIn.GlobalInvocationId: BuiltInValue("global_invocation_id", _VEC3U, _COMPUTE),
    BuiltIn.WorkgroupId: BuiltInValue("workgroup_id", _VEC3U, _COMPUTE, True, True),
    BuiltIn.NumWorkgroups: BuiltInValue("num_workgroups", _VEC3U, _COMPUTE, True, True),
    BuiltIn.NumSubgroups: BuiltInValue("num_subgroups", U32, _COMPUTE, True, True),
    BuiltIn.SubgroupId: BuiltInValue("subgroup_id", U32, _COMPUTE),
    BuiltIn.SubgroupSize: BuiltInValue("subgroup_size", U32, _COMPUTE + _FRAGMENT, False, True),
    BuiltIn.SubgroupLocalInvocationId: BuiltInValue("subgroup_invocation_id", U32, _COMPUTE + _FRAGMENT),
}
BUILT_IN_OUTPUTS = {
    BuiltIn.Position: BuiltInValue("position", _VEC4F, _VERTEX),
    BuiltIn.ClipDistance: BuiltInValue("clip_distances", None, _VERTEX),
    BuiltIn.FragDepth: BuiltInValue("frag_depth", F32, _FRAGMENT),
    BuiltIn.SampleMask: BuiltInValue("sample_mask", U32, _FRAGMENT),
}
DRAW_PARAMETERS = frozenset({BuiltIn.BaseVertex, BuiltIn.BaseInstance, BuiltIn.DrawIndex})
