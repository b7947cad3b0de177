"""Operand checks that the ray tracing pipeline, ray query and hit object instructions share."""

from ...grammar import Op
from ...model import VARIABLE_OPS
from ...support.diagnostics import FixHint
from ..codes import OPERAND_VALUE
from ..constraints import (
    FLOAT32,
    INT32,
    UINT32,
    OperandCheck,
    OperandChecks,
    TypeConstraint,
    match_floats,
    match_type_opcode,
)
from ..views import OperandView
from .operands import expect_definition, match_array, match_storage_class

VEC3 = match_floats(32, 3)
TRANSFORM = TypeConstraint(
    "a matrix of 4 columns, each a vector of three 32-bit floats",
    lambda type: type.is_matrix and type.count == 4 and VEC3.matches(type.element),
)
TRIANGLE = match_array(3, VEC3)
SEGMENT_ENDS = match_array(2, VEC3)
SEGMENT_RADII = match_array(2, FLOAT32)

_FORCE_TWO_STATE_MICROMAP = 0x400
_MICROMAP_CAPABILITY = "RayTracingOpacityMicromapEXT"


def match_variable_in(*classes: str) -> OperandChecks:
    return (
        lambda operand: expect_definition(operand, operand.op in VARIABLE_OPS, "a variable"),
        match_storage_class(*classes),
    )


def match_handle_pointer(op: str) -> OperandCheck:
    """Match a pointer to the opaque type `op`: a ray query or a hit object."""
    return TypeConstraint(f"a pointer to an {op}", lambda type: type.pointee.op == op)


def check_ray_flags(flags: OperandView) -> None:
    flags.expect(INT32)
    if (flags.constant or 0) & _FORCE_TWO_STATE_MICROMAP:
        requirement = f"not have ForceOpacityMicromap2State (0x400) without the capability {_MICROMAP_CAPABILITY}"
        flags.require_condition(
            flags.context.has_capability(_MICROMAP_CAPABILITY),
            requirement,
            OPERAND_VALUE,
            fix_hint=FixHint("capability", _MICROMAP_CAPABILITY),
        )


RAY_OPERANDS: dict[str, OperandChecks] = {
    **dict.fromkeys(["Accel", "Acceleration Structure"], match_type_opcode(Op.TypeAccelerationStructureKHR)),
    **dict.fromkeys(["Ray Flags", "RayFlags"], check_ray_flags),
    **dict.fromkeys(["Cull Mask", "CullMask", "SBT Offset", "SBT Stride", "Miss Index"], INT32),
    **dict.fromkeys(["Ray Origin", "RayOrigin", "Origin", "Ray Direction", "RayDirection", "Direction"], VEC3),
    **dict.fromkeys(["Ray Tmin", "RayTMin", "TMin", "Ray Tmax", "RayTMax", "TMax", "Hit", "HitT"], FLOAT32),
    **dict.fromkeys(["SBT Index", "HitKind", "Hit Kind"], UINT32),
    **dict.fromkeys(["RayQuery", "Ray Query"], match_handle_pointer(Op.TypeRayQueryKHR)),
    "Payload": match_variable_in("RayPayloadKHR", "IncomingRayPayloadKHR"),
    "Callable Data": match_variable_in("CallableDataKHR", "IncomingCallableDataKHR"),
}
"""Keyed by operand name, in each of its spellings in the grammar."""
