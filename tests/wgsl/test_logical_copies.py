"""OpCopyLogical between structs that each contain the previous struct twice."""

import numpy as np

import spvcore
from tests.execution.comparison import assert_same_buffers
from tests.support.gpu import BufferResource, Dispatch
from tests.support.programs import run_spirv_as

MODULE = """
               OpCapability Shader
               OpMemoryModel Logical GLSL450
               OpEntryPoint GLCompute %main "main" %data
               OpExecutionMode %main LocalSize 1 1 1
               OpName %data "copy_logical_a4_to_b4"
               OpName %a1 "value"
               OpDecorate %data DescriptorSet 0
               OpDecorate %data Binding 0
               OpDecorate %Data Block
               OpMemberDecorate %Data 0 Offset 0
               OpMemberDecorate %Data 1 Offset {size}
               OpDecorate %a0 ArrayStride 4
               OpDecorate %b0 ArrayStride 4
{decorations}
       %void = OpTypeVoid
         %fn = OpTypeFunction %void
       %uint = OpTypeInt 32 0
     %uint_0 = OpConstant %uint 0
     %uint_1 = OpConstant %uint 1
     %uint_2 = OpConstant %uint 2
         %a0 = OpTypeArray %uint %uint_2
         %b0 = OpTypeArray %uint %uint_2
{structs}
       %Data = OpTypeStruct %a{depth} %b{depth}
   %ptr_data = OpTypePointer StorageBuffer %Data
      %ptr_a = OpTypePointer StorageBuffer %a{depth}
      %ptr_b = OpTypePointer StorageBuffer %b{depth}
       %data = OpVariable %ptr_data StorageBuffer
       %main = OpFunction %void None %fn
      %entry = OpLabel
     %source = OpAccessChain %ptr_a %data %uint_0
     %target = OpAccessChain %ptr_b %data %uint_1
          %1 = OpLoad %a{depth} %source
          %2 = OpCopyLogical %b{depth} %1
               OpStore %target %2
               OpReturn
               OpFunctionEnd
"""


def build_module(depth):
    levels = [(f"%{family}{level + 1}", f"%{family}{level}", 8 << level) for family in "ab" for level in range(depth)]
    structs = [f"{outer} = OpTypeStruct {inner} {inner}" for outer, inner, _ in levels]
    decorations = [
        f"OpMemberDecorate {outer} {index} Offset {index * size}" for outer, _, size in levels for index in (0, 1)
    ]
    return MODULE.format(depth=depth, size=8 << depth, structs="\n".join(structs), decorations="\n".join(decorations))


def test_output_size_is_linear_in_depth():
    shallow, deep = (len(spvcore.to_wgsl(build_module(depth)).code) for depth in (7, 14))
    assert deep < 3 * shallow


def test_every_member_is_copied():
    binary = run_spirv_as(build_module(5), "--target-env", "vulkan1.2")
    assert_same_buffers(binary, Dispatch(buffers=[BufferResource(0, np.random.default_rng(0).bytes(512))]))
