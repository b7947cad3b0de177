"""Generates valid compute shaders of any size that resemble compiler output."""

_PREAMBLE = """\
OpCapability Shader
OpCapability Int64
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %data
OpExecutionMode %main LocalSize 64 1 1
{names}OpDecorate %vectors ArrayStride 16
OpDecorate %Data Block
OpMemberDecorate %Data 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%int = OpTypeInt 32 1
%float = OpTypeFloat 32
%vec4 = OpTypeVector %float 4
%vectors = OpTypeRuntimeArray %vec4
%Data = OpTypeStruct %vectors
%ptr_data = OpTypePointer StorageBuffer %Data
%ptr_element = OpTypePointer StorageBuffer %vec4
%ptr_vec4 = OpTypePointer Function %vec4
%ptr_int = OpTypePointer Function %int
%int_0 = OpConstant %int 0
%int_1 = OpConstant %int 1
%int_8 = OpConstant %int 8
%data = OpVariable %ptr_data StorageBuffer
"""
_NAMES = 'OpName %sum# "sum"\nOpName %i# "i"\n'
_CONSTANT = "%limit# = OpConstant %float #.5\n"
_VARIABLES = "%sum# = OpVariable %ptr_vec4 Function\n%i# = OpVariable %ptr_int Function\n"
_LOOP = """\
%first# = OpAccessChain %ptr_element %data %int_0 %int_0
%seed# = OpLoad %vec4 %first#
OpStore %sum# %seed#
OpStore %i# %int_0
OpBranch %head#
%head# = OpLabel
OpLoopMerge %done# %next# None
OpBranch %test#
%test# = OpLabel
%count# = OpLoad %int %i#
%more# = OpSLessThan %bool %count# %int_8
OpBranchConditional %more# %body# %done#
%body# = OpLabel
%at# = OpLoad %int %i#
%slot# = OpAccessChain %ptr_element %data %int_0 %at#
%value# = OpLoad %vec4 %slot#
%x# = OpCompositeExtract %float %value# 0
%large# = OpFOrdGreaterThan %bool %x# %limit#
OpSelectionMerge %join# None
OpBranchConditional %large# %then# %else#
%then# = OpLabel
%wave# = OpExtInst %vec4 %glsl Sin %value#
%scaled# = OpVectorTimesScalar %vec4 %wave# %limit#
%old# = OpLoad %vec4 %sum#
%new# = OpFAdd %vec4 %old# %scaled#
OpStore %sum# %new#
OpBranch %join#
%else# = OpLabel
%before# = OpLoad %vec4 %sum#
%turned# = OpVectorShuffle %vec4 %before# %before# 1 2 3 0
%product# = OpFMul %vec4 %turned# %value#
%unit# = OpExtInst %vec4 %glsl Normalize %product#
OpStore %sum# %unit#
OpBranch %join#
%join# = OpLabel
OpBranch %next#
%next# = OpLabel
%last# = OpLoad %int %i#
%step# = OpIAdd %int %last# %int_1
OpStore %i# %step#
OpBranch %head#
%done# = OpLabel
%total# = OpLoad %vec4 %sum#
OpStore %first# %total#
"""
_END = "OpReturn\nOpFunctionEnd\n"
_FUNCTION = "%pass# = OpFunction %void None %fn\n%entry# = OpLabel\n" + _VARIABLES + _LOOP + _END
_CALL = "%call# = OpFunctionCall %void %pass#\n"
_MAIN = "%main = OpFunction %void None %fn\n%entry = OpLabel\n"


def generate_large_module(line_count, inlined=False):
    """Return a module of about `line_count` lines that repeats a loop, with ids that end in 0, 1 and so on.

    Each loop is in its own function or, if `inlined`, all are in the entry point.
    """
    code = [_MAIN, _VARIABLES, _LOOP, _END] if inlined else [_FUNCTION, _MAIN, _CALL, _END]
    loop_count = max(1, line_count // sum(part.count("\n") for part in [_NAMES, _CONSTANT, *code] if "#" in part))
    return _PREAMBLE.format(names=repeat_parts([_NAMES], loop_count)) + repeat_parts([_CONSTANT, *code], loop_count)


def repeat_parts(parts, count):
    """Join `parts`. Each that contains `#` is repeated `count` times, with its index in place of `#`."""
    return "".join(part.replace("#", str(n)) for part in parts for n in range(count if "#" in part else 1))
