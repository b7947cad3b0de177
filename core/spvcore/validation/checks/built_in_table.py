"""Vulkan's requirements for each built-in. A built-in that is not listed is not checked.

A *stage* is an execution model. A VUID is stored as its number, and 0 means that Vulkan has none.
"""

from typing import NamedTuple

from ...grammar import CORE
from ..constraints import BOOL, FLOAT32, INT, INT32, TypeConstraint, match_floats, match_ints
from .operands import match_array
from .scopes import COMPUTE_STAGES, RAY_STAGES

StageSet = frozenset[str]


class Vuids(NamedTuple):
    """The VUID of each requirement on a built-in."""

    stage: int = 0
    storage: int = 0
    type: int = 0
    input: int = 0
    """For an Input in a stage where the built-in must be an Output; `output` is the reverse."""
    output: int = 0


class BuiltInSpec(NamedTuple):
    constraint: TypeConstraint
    vuids: Vuids
    inputs: StageSet = frozenset()
    """The stages that may use it as an Input."""
    outputs: StageSet = frozenset()
    arrayed_stages: StageSet = frozenset()
    """The stages in which the variable may be an array of it. If nonempty, the type is checked for each entry point."""
    may_be_member: bool = True


def _make_stage_set(*names: str) -> StageSet:
    return frozenset(names)


def _make_consecutive_vuids(first: int) -> Vuids:
    return Vuids(first, first + 1, first + 2)


def _make_input_specs(stages: StageSet, constraint: TypeConstraint, **first_vuids: int) -> dict[str, BuiltInSpec]:
    """Return the specs of Input built-ins whose VUIDs are consecutive: stage (if restricted), storage class, type."""
    specs = {}
    for name, first_vuid in first_vuids.items():
        if not first_vuid:
            vuids = Vuids()
        elif stages is _ALL_STAGES:
            vuids = Vuids(storage=first_vuid, type=first_vuid + 1)
        else:
            vuids = _make_consecutive_vuids(first_vuid)
        specs[name] = BuiltInSpec(constraint, vuids, stages)
    return specs


def _make_non_member_specs(specs: dict[str, BuiltInSpec]) -> dict[str, BuiltInSpec]:
    return {name: spec._replace(may_be_member=False) for name, spec in specs.items()}


_ALL_STAGES = frozenset(model.name for model in CORE.get_kind("ExecutionModel").by_value.values())
_VERTEX, _GEOMETRY, _FRAGMENT = _make_stage_set("Vertex"), _make_stage_set("Geometry"), _make_stage_set("Fragment")
_CONTROL, _EVALUATION = _make_stage_set("TessellationControl"), _make_stage_set("TessellationEvaluation")
_MESH_EXT, _MESH = _make_stage_set("MeshEXT"), _make_stage_set("MeshEXT", "MeshNV")
_READS_VERTICES = _CONTROL | _EVALUATION | _GEOMETRY
_WRITES_VERTICES = _VERTEX | _READS_VERTICES | _MESH
_PER_VERTEX = _WRITES_VERTICES - _VERTEX
_LAST_PRE_RASTERIZATION = _WRITES_VERTICES - _CONTROL
_HIT = _make_stage_set("AnyHitKHR", "ClosestHitKHR")
_HIT_GROUP = _HIT | {"IntersectionKHR"}
_HIT_GROUP_OR_MISS = _HIT_GROUP | {"MissKHR"}
_TILED = _FRAGMENT | {"GLCompute"}

_VEC2, _VEC3, _VEC4 = match_floats(32, 2), match_floats(32, 3), match_floats(32, 4)
_IVEC2, _IVEC3, _IVEC4 = match_ints(32, 2), match_ints(32, 3), match_ints(32, 4)
_FLOATS = match_array(None, FLOAT32)
_TRANSFORM = TypeConstraint(
    f"a matrix of 4 columns, each {_VEC3.description}",
    lambda type: type.is_matrix and type.count == 4 and _VEC3.matches(type.element),
)

BUILT_INS: dict[str, BuiltInSpec] = {
    # Vertices and primitives
    "Position": BuiltInSpec(_VEC4, Vuids(4318, 4320, 4321, 4319), _READS_VERTICES, _WRITES_VERTICES, _PER_VERTEX),
    "PointSize": BuiltInSpec(FLOAT32, Vuids(4314, 4316, 4317, 4315), _PER_VERTEX, _WRITES_VERTICES, _PER_VERTEX),
    "ClipDistance": BuiltInSpec(
        _FLOATS, Vuids(4187, 4190, 4191, 4188, 4189), _READS_VERTICES | _FRAGMENT, _WRITES_VERTICES, _PER_VERTEX
    ),
    "CullDistance": BuiltInSpec(
        _FLOATS, Vuids(4196, 4199, 4200, 4197, 4198), _READS_VERTICES | _FRAGMENT, _WRITES_VERTICES, _PER_VERTEX
    ),
    "PrimitiveId": BuiltInSpec(
        INT32,
        Vuids(4330, 0, 4337, output=4334),
        _READS_VERTICES | _FRAGMENT | _MESH | _HIT_GROUP,
        _GEOMETRY | _MESH,
        _ALL_STAGES,
    ),
    "Layer": BuiltInSpec(INT32, Vuids(4272, 0, 4276, 4274, 4275), _FRAGMENT, _LAST_PRE_RASTERIZATION, _ALL_STAGES),
    "ViewportIndex": BuiltInSpec(
        INT32, Vuids(4404, 0, 4408, 4406, 4407), _FRAGMENT, _LAST_PRE_RASTERIZATION, _ALL_STAGES
    ),
    "PrimitiveShadingRateKHR": BuiltInSpec(
        INT32, _make_consecutive_vuids(4484), outputs=_VERTEX | _GEOMETRY | _MESH, arrayed_stages=_MESH_EXT
    ),
    **_make_input_specs(_VERTEX, INT32, VertexIndex=4398, InstanceIndex=4263, BaseVertex=4184, BaseInstance=4181),
    **_make_input_specs(_VERTEX | COMPUTE_STAGES - {"GLCompute"}, INT32, DrawIndex=4207),
    **_make_input_specs(_CONTROL | _GEOMETRY, INT32, InvocationId=4257),
    # Tessellation
    "TessLevelOuter": BuiltInSpec(match_array(4, FLOAT32), Vuids(4390, 0, 4393, 4391, 4392), _EVALUATION, _CONTROL),
    "TessLevelInner": BuiltInSpec(match_array(2, FLOAT32), Vuids(4394, 0, 4397, 4395, 4396), _EVALUATION, _CONTROL),
    **_make_input_specs(_EVALUATION, _VEC3, TessCoord=4387),
    **_make_input_specs(_CONTROL | _EVALUATION, INT32, PatchVertices=4308),
    # Meshes
    "CullPrimitiveEXT": BuiltInSpec(BOOL, _make_consecutive_vuids(7034), outputs=_MESH_EXT, arrayed_stages=_MESH_EXT),
    "PrimitivePointIndicesEXT": BuiltInSpec(match_array(None, INT32), Vuids(7041, 7043, 7044), outputs=_MESH_EXT),
    "PrimitiveLineIndicesEXT": BuiltInSpec(match_array(None, _IVEC2), Vuids(7047, 7049, 7050), outputs=_MESH_EXT),
    "PrimitiveTriangleIndicesEXT": BuiltInSpec(match_array(None, _IVEC3), Vuids(7053, 7055, 7056), outputs=_MESH_EXT),
    # Fragments
    "FragDepth": BuiltInSpec(FLOAT32, _make_consecutive_vuids(4213), outputs=_FRAGMENT),
    "FragStencilRefEXT": BuiltInSpec(INT, _make_consecutive_vuids(4223), outputs=_FRAGMENT),
    "SampleMask": BuiltInSpec(match_array(None, INT32), _make_consecutive_vuids(4357), _FRAGMENT, _FRAGMENT),
    **_make_input_specs(_FRAGMENT, BOOL, FrontFacing=4229, HelperInvocation=4239, FullyCoveredEXT=4232),
    **_make_input_specs(_FRAGMENT, INT32, SampleId=4354, ShadingRateKHR=4490, FragInvocationCountEXT=4217),
    **_make_input_specs(_FRAGMENT, _IVEC2, FragSizeEXT=4220),
    **_make_input_specs(_FRAGMENT, _VEC2, PointCoord=4311, SamplePosition=4360),
    **_make_input_specs(_FRAGMENT, _VEC3, BaryCoordKHR=4154, BaryCoordNoPerspKHR=4160),
    **_make_input_specs(_FRAGMENT, _VEC4, FragCoord=4210),
    **_make_input_specs(_TILED, match_ints(32, 2, signed=False), TileOffsetQCOM=10626, TileApronSizeQCOM=10632),
    **_make_input_specs(_TILED, match_ints(32, 3, signed=False), TileDimensionQCOM=10629),
    # Workgroups and subgroups
    **_make_input_specs(COMPUTE_STAGES, _IVEC3, NumWorkgroups=4296, WorkgroupId=4422),
    **_make_input_specs(COMPUTE_STAGES, _IVEC3, LocalInvocationId=4281, GlobalInvocationId=4236),
    **_make_input_specs(COMPUTE_STAGES, INT32, LocalInvocationIndex=4284),
    **_make_non_member_specs(
        _make_input_specs(COMPUTE_STAGES, INT32, NumSubgroups=4293, SubgroupId=4367)
        | _make_input_specs(_ALL_STAGES, INT32, SubgroupSize=4382, SubgroupLocalInvocationId=4380)
        | _make_input_specs(_ALL_STAGES, _IVEC4, SubgroupEqMask=4370, SubgroupGeMask=4372, SubgroupGtMask=4374)
        | _make_input_specs(_ALL_STAGES, _IVEC4, SubgroupLeMask=4376, SubgroupLtMask=4378)
    ),
    # Rays
    **_make_input_specs(RAY_STAGES, _IVEC3, LaunchIdKHR=4266, LaunchSizeKHR=4269),
    **_make_input_specs(_HIT_GROUP_OR_MISS, _VEC3, WorldRayOriginKHR=4431, WorldRayDirectionKHR=4428),
    **_make_input_specs(_HIT_GROUP_OR_MISS, FLOAT32, RayTminKHR=4351, RayTmaxKHR=4348),
    **_make_input_specs(_HIT_GROUP_OR_MISS, INT32, IncomingRayFlagsKHR=4248, CullMaskKHR=6735),
    **_make_input_specs(_HIT_GROUP, _VEC3, ObjectRayOriginKHR=4302, ObjectRayDirectionKHR=4299),
    **_make_input_specs(_HIT_GROUP, INT32, InstanceId=4254, InstanceCustomIndexKHR=4251, RayGeometryIndexKHR=4345),
    **_make_input_specs(_HIT_GROUP, _TRANSFORM, ObjectToWorldKHR=4305, WorldToObjectKHR=4434),
    **_make_input_specs(_HIT, FLOAT32, HitTNV=4245),
    **_make_input_specs(_HIT, INT32, HitKindKHR=4242),
    **_make_input_specs(_HIT, match_array(3, _VEC3), HitTriangleVertexPositionsKHR=8747),
    # Views and hardware
    **_make_input_specs(_ALL_STAGES - {"GLCompute"}, INT32, ViewIndex=4401),
    **_make_input_specs(_ALL_STAGES, INT32, DeviceIndex=4205, WarpsPerSMNV=0, SMCountNV=0, WarpIDNV=0, SMIDNV=0),
    **_make_input_specs(_ALL_STAGES, INT32, CoreIDARM=0, CoreCountARM=0, CoreMaxIDARM=0, WarpIDARM=0, WarpMaxIDARM=0),
}

REQUIRED_CAPABILITIES: dict[tuple[str, str], tuple[tuple[str, ...], str]] = {
    ("PrimitiveId", "Fragment"): (("Geometry", "Tessellation", "MeshShadingEXT", "MeshShadingNV"), "Fragment-04333"),
    **{
        (name, stage): (("ShaderViewportIndexLayerEXT", f"Shader{name}"), f"{name}-{vuid}")
        for name, vuid in [("Layer", "04273"), ("ViewportIndex", "04405")]
        for stage in _VERTEX | _EVALUATION
    },
}
"""By (built-in, stage): the capabilities of which one is required, and the suffix of the VUID."""

REQUIRED_MODES = {
    "FragDepth": ("DepthReplacing", 4216),
    "PrimitivePointIndicesEXT": ("OutputPoints", 7042),
    "PrimitiveLineIndicesEXT": ("OutputLinesEXT", 7048),
    "PrimitiveTriangleIndicesEXT": ("OutputTrianglesEXT", 7054),
}
"""By built-in: the execution mode that an entry point must declare to use it, and the VUID."""


class PerPrimitiveVuids(NamedTuple):
    """The VUIDs of a built-in that a MeshEXT shader writes once for each primitive."""

    array_size: int
    block_size: int = 0
    type: int = 0
    decoration: int = 0
    """0 if the built-in does not require the decoration PerPrimitiveEXT."""


PER_PRIMITIVE_VUIDS = {
    "PrimitiveId": PerPrimitiveVuids(0, 0, 0, 7040),
    "Layer": PerPrimitiveVuids(10593, 10594, 10592, 7039),
    "ViewportIndex": PerPrimitiveVuids(10602, 10603, 10601, 7060),
    "PrimitiveShadingRateKHR": PerPrimitiveVuids(10599, 10600, 10598, 7059),
    "CullPrimitiveEXT": PerPrimitiveVuids(10589, 10590, 7036, 7038),
    "PrimitivePointIndicesEXT": PerPrimitiveVuids(7046),
    "PrimitiveLineIndicesEXT": PerPrimitiveVuids(7052),
    "PrimitiveTriangleIndicesEXT": PerPrimitiveVuids(7058),
}
