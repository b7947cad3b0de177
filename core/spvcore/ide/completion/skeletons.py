"""Completions for an empty file: a minimal valid module for each shader stage of WebGPU."""

from .candidates import CompletionCandidate, CompletionKind

_COMPUTE = """\
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%fn_void = OpTypeFunction %void
%main = OpFunction %void None %fn_void
%entry = OpLabel
OpReturn
OpFunctionEnd
"""

_GRAPHICS_TEMPLATE = """\
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint {model} %main "main" {output}
{annotations}
%void = OpTypeVoid
%fn_void = OpTypeFunction %void
%float = OpTypeFloat 32
%v4float = OpTypeVector %float 4
%ptr_Output_v4float = OpTypePointer Output %v4float
%float_0 = OpConstant %float 0
%float_1 = OpConstant %float 1
%value = OpConstantComposite %v4float %float_0 %float_0 %float_0 %float_1
{output} = OpVariable %ptr_Output_v4float Output
%main = OpFunction %void None %fn_void
%entry = OpLabel
OpStore {output} %value
OpReturn
OpFunctionEnd
"""

_TEXT_BY_STAGE = {
    "compute": _COMPUTE,
    "vertex": _GRAPHICS_TEMPLATE.format(
        model="Vertex", output="%position", annotations="OpDecorate %position BuiltIn Position"
    ),
    "fragment": _GRAPHICS_TEMPLATE.format(
        model="Fragment",
        output="%color",
        annotations="OpExecutionMode %main OriginUpperLeft\nOpDecorate %color Location 0",
    ),
}

# The sort keys of opcodes start with a digit, which `!` precedes.
SKELETONS = tuple(
    CompletionCandidate(f"{stage} shader", CompletionKind.SKELETON, f"!{index}", "A minimal valid module", text=text)
    for index, (stage, text) in enumerate(_TEXT_BY_STAGE.items())
)
