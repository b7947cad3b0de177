"""Generates valid Vulkan modules with many entry points, as a linker produces."""

from tests.support.large import repeat_parts

_TYPES = """\
%void = OpTypeVoid
%fn = OpTypeFunction %void
%uint = OpTypeInt 32 0
%uvec3 = OpTypeVector %uint 3
%float = OpTypeFloat 32
%ptr_output = OpTypePointer Output %float
%ptr_private = OpTypePointer Private %float
%uint_8 = OpConstant %uint 8
%half = OpConstant %float 0.5
"""
_HEADER = "; spvls: --target-env vulkan1.1\nOpCapability Shader\nOpMemoryModel Logical GLSL450\n"
_END = "OpReturn\nOpFunctionEnd\n"
_LINKED_PARTS = (
    _HEADER,
    'OpEntryPoint Fragment %paint# "paint#" %color#\nOpEntryPoint GLCompute %compute# "compute#"\n',
    "OpExecutionMode %paint# OriginUpperLeft\nOpExecutionMode %compute# LocalSize 8 8 8\n",
    'OpName %sum# "sum"\n',
    "OpDecorate %color# Location 0\n",
    "OpDecorate %size BuiltIn WorkgroupSize\n"
    + _TYPES
    + "%size = OpConstantComposite %uvec3 %uint_8 %uint_8 %uint_8\n",
    "%bias# = OpConstant %float #.25\n%color# = OpVariable %ptr_output Output\n",
    "%paint# = OpFunction %void None %fn\n%begin# = OpLabel\n%slope# = OpDPdx %float %half\n"
    "%sum# = OpFAdd %float %slope# %bias#\nOpStore %color# %sum#\n" + _END,
    "%compute# = OpFunction %void None %fn\n%start# = OpLabel\n" + _END,
)
_SHARED_PARTS = (
    _HEADER,
    'OpEntryPoint Fragment %paint# "paint#"\n',
    "OpExecutionMode %paint# OriginUpperLeft\n",
    _TYPES,
    "%state# = OpVariable %ptr_private Private\n",
    "%leaf# = OpFunction %void None %fn\n%start# = OpLabel\n%slope# = OpDPdx %float %half\n"
    "OpStore %state# %slope#\n" + _END,
    "%shared = OpFunction %void None %fn\n%start = OpLabel\n",
    "%leaf_call# = OpFunctionCall %void %leaf#\n",
    _END,
    "%paint# = OpFunction %void None %fn\n%begin# = OpLabel\n%call# = OpFunctionCall %void %shared\n" + _END,
)


def generate_linked_module(shader_count):
    """Return `shader_count` fragment shaders and as many compute shaders, with ids that end in 0, 1 and so on."""
    return repeat_parts(_LINKED_PARTS, shader_count)


def generate_shared_call_tree(entry_point_count):
    """Return `entry_point_count` entry points that all call one function, which calls as many others."""
    return repeat_parts(_SHARED_PARTS, entry_point_count)
