"""What WGSL lacks, and how a port does without it.

Terms:
    feature: one cause of rejection, which many types and instructions may share, such as physical pointers.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from ..grammar import Op
from ..grammar.names import StorageClass
from ..model import ContainedType, Instruction, Type
from .errors import UNSUPPORTED_INSTRUCTION, UNSUPPORTED_TYPE, TranslationError


class Feature(NamedTuple):
    subject: str
    """A plural noun."""
    advice: str
    key_pattern: str
    """It matches the start of the instruction key of each instruction that needs the feature."""
    has_type: Callable[[ContainedType], bool] | None = None

    def make_error(self, inst: Instruction | None = None) -> TranslationError:
        code = UNSUPPORTED_TYPE if self.has_type else UNSUPPORTED_INSTRUCTION
        return TranslationError(code, f"{self.subject} are not supported in WGSL; {self.advice}", inst, cause=self)


_HELPER_ADVICE = "track demotion in a variable, as a helper invocation's writes have no effect anyway"
INTERLOCKS = Feature(
    "Fragment shader interlocks",
    "use blending, atomic operations on a storage buffer, or a pass for each layer",
    "Op(Begin|End)InvocationInterlock",
)
_FEATURES = (
    Feature(
        "Physical pointers",
        "bind the buffer, and use an index into it",
        "OpConvertUToPtr|OpConvertPtrToU",
        lambda type: type.storage_class == StorageClass.PhysicalStorageBuffer,
    ),
    Feature(
        "64-bit floats",
        "use 32-bit floats",
        "GLSL.std.450 (Pack|Unpack)Double",
        lambda type: type.op == Op.TypeFloat and type.width == 64,
    ),
    Feature(
        "Ray queries and acceleration structures",
        "traverse a bounding volume hierarchy in a storage buffer, or use shadow maps or screen-space techniques",
        "OpRayQuery|OpConvertUToAccelerationStructure",
        lambda type: type.op in (Op.TypeRayQueryKHR, Op.TypeAccelerationStructureKHR),
    ),
    Feature(
        "Cooperative matrices and vectors",
        "compile the variant of the shader that multiplies tiles in workgroup memory",
        "OpCooperative",
        lambda type: type.op.startswith("OpTypeCooperative"),
    ),
    Feature(
        "Untyped pointers and descriptor heaps",
        "declare each resource with a type and a Binding, and use OpTypePointer",
        "OpUntyped|OpBufferPointer|OpConstantSizeOf",
        lambda type: type.op == Op.TypeUntypedPointerKHR,
    ),
    Feature("Sparse images", "use an ordinary image, and treat every texel as resident", "OpImageSparse"),
    INTERLOCKS,
    Feature(
        "Interpolation functions",
        "decorate a copy of the input Centroid or Sample, or offset it by its derivatives",
        "GLSL.std.450 InterpolateAt",
    ),
    Feature(
        "Level-of-detail queries",
        "take log2 of the longer derivative of the coordinate times the texture's size",
        "OpImageQueryLod",
    ),
    Feature(
        "Queries for helper invocations",
        _HELPER_ADVICE,
        "OpIsHelperInvocation",
    ),
    Feature("Shader clocks", "time the pass with timestamp queries", "OpReadClock"),
)

STORED_POINTER_CAUSE = "stored pointer"
"""Shared by the errors for storing or returning a pointer, and for using one that is loaded or returned."""

_DEFAULT_ADVICE = "rewrite the shader without it"
_ADVICE = {
    # Execution models.
    "Tessellation.*": "subdivide the mesh in a compute shader or on the host, and displace it in the vertex shader",
    "Geometry": "emit the primitives from a compute shader, or draw an instance for each",
    "(Mesh|Task)(EXT|NV)": "write vertices and indexes to buffers in a compute shader, and draw them indirectly",
    "(RayGeneration|Intersection|AnyHit|ClosestHit|Miss|Callable)(KHR|NV)": (
        "trace rays in a compute shader, through a bounding volume hierarchy in a storage buffer"
    ),
    "Kernel": "compile it as a GLCompute shader",
    # Execution modes.
    "EarlyAndLateFragmentTestsAMD": "remove the mode, and test depth after the shader",
    "StencilRefReplacingEXT|FragStencilRefEXT": "draw once for each stencil reference, and discard the other fragments",
    "Xfb.*|Stream": "write the vertices to a storage buffer in a compute shader",
    "OriginLowerLeft": "use OriginUpperLeft, and subtract y from the height of the framebuffer",
    # Built-ins.
    "PointCoord": "draw instanced quads, and pass the coordinate in a Location input",
    "CullDistance": "use ClipDistance, or cull on the host",
    "ClipDistance": "pass the distances in a Location input too",
    "Layer|ViewIndex|ViewportIndex": "render each one in a pass of its own",
    "BaryCoord.*": "draw without an index buffer, and output a unit vector for each corner from the vertex shader",
    "(Primitive)?ShadingRateKHR|FragSizeEXT": "use the value for a rate of one fragment a pixel",
    "SamplePosition": "look up SampleId in a table of the standard sample positions",
    "HelperInvocation": _HELPER_ADVICE,
    "DeviceIndex": "use 0",
    # Instructions and image operands.
    "OpFmaKHR": "use Fma from GLSL.std.450, which WGSL may round twice",
    "MinLod": "set the sampler's lodMinClamp, or compute the level and sample at it",
}


@lru_cache
def get_advice(enumerant: str) -> str:
    """Return how a port does without an execution model, execution mode, built-in, instruction or image operand."""
    return next((advice for pattern, advice in _ADVICE.items() if re.fullmatch(pattern, enumerant)), _DEFAULT_ADVICE)


def find_type_feature(type: Type) -> Feature | None:
    """Return a feature that `type`, or a type nested in it, needs."""
    return next((one for one in _FEATURES if one.has_type and any(map(one.has_type, type.contained_types))), None)


def find_instruction_feature(key: str, inst: Instruction) -> Feature | None:
    """Return a feature that `inst` needs, by its instruction `key`, or else by the type of its result or an operand."""
    by_key = (feature for feature in _FEATURES if re.match(feature.key_pattern, key))
    by_type = filter(None, (find_type_feature(symbol.type) for symbol in inst.ids))
    return next(by_key, None) or next(by_type, None)
