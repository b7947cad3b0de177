"""SignExtend and ZeroExtend state the signedness of the format that is bound, whatever the Sampled Type."""

import pytest

import spvcore
from tests.execution.comparison import assert_same_buffers
from tests.support.gpu import BufferResource, Dispatch, TextureResource
from tests.support.programs import run_spirv_as

MODULE = """
               OpCapability Shader
               OpMemoryModel Logical GLSL450
               OpEntryPoint GLCompute %main "main" %image %data
               OpExecutionMode %main LocalSize 1 1 1
               OpDecorate %image DescriptorSet 0
               OpDecorate %image Binding 1
               OpDecorate %data DescriptorSet 0
               OpDecorate %data Binding 0
               OpDecorate %Data Block
               OpMemberDecorate %Data 0 Offset 0
       %void = OpTypeVoid
         %fn = OpTypeFunction %void
        %int = OpTypeInt 32 {signedness}
       %vec2 = OpTypeVector %int 2
       %vec4 = OpTypeVector %int 4
      %Image = OpTypeImage %int 2D 0 0 0 1 Unknown
       %Data = OpTypeStruct %vec4
  %ptr_image = OpTypePointer UniformConstant %Image
   %ptr_data = OpTypePointer StorageBuffer %Data
     %origin = OpConstantNull %vec2
      %image = OpVariable %ptr_image UniformConstant
       %data = OpVariable %ptr_data StorageBuffer
       %main = OpFunction %void None %fn
      %entry = OpLabel
          %1 = OpLoad %Image %image
          %2 = OpImageFetch %vec4 %1 %origin {first}
          %3 = OpImageFetch %vec4 %1 %origin {second}
          %4 = OpIAdd %vec4 %2 %3
          %5 = OpCompositeConstruct %Data %4
               OpStore %data %5
               OpReturn
               OpFunctionEnd
"""


@pytest.mark.parametrize(
    ("signedness", "operand", "texel_format"),
    [(0, "SignExtend", "rgba8sint"), (0, "ZeroExtend", "rgba8uint"), (1, "SignExtend", "rgba8sint")],
)
def test_extend_operand_determines_texture_type(signedness, operand, texel_format):
    text = MODULE.format(signedness=signedness, first=operand, second=operand)
    texture = TextureResource(1, (1, 1, 1), [bytes([1, 127, 128, 255])], format=texel_format)
    job = Dispatch(buffers=[BufferResource(0, bytes(16))], textures=[texture])
    assert_same_buffers(run_spirv_as(text, "--target-env", "vulkan1.2"), job)


def test_image_read_with_both_signednesses_is_rejected():
    text = MODULE.format(signedness=0, first="SignExtend", second="ZeroExtend")
    (error,) = spvcore.to_wgsl(text, partial=True).diagnostics
    assert (error.severity, error.code) == ("error", "wgsl-instruction")
    assert "SignExtend requires a texture of i32" in error.message
