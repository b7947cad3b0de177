"""The opcode, not the operand type, determines whether an integer operation is signed."""

import pytest

import spvcore

INCOMPLETE_MODULE = """
   %u32 = OpTypeInt 32 0
   %i32 = OpTypeInt 32 1
   %v2u = OpTypeVector %u32 2
   %v2i = OpTypeVector %i32 2
   %odd = OpConstant %i32 -31
  %odds = OpConstantComposite %v2i %odd %odd
  %void = OpTypeVoid
    %fn = OpTypeFunction %void %i32 %v2i %u32
     %f = OpFunction %void None %fn
%signed = OpFunctionParameter %i32
  %pair = OpFunctionParameter %v2i
 %plain = OpFunctionParameter %u32
 %entry = OpLabel
%result = {}
          OpReturn
          OpFunctionEnd
"""


@pytest.mark.parametrize(
    ("instruction", "expected"),
    [
        ("OpBitCount %u32 %signed", "u32(countOneBits(signed))"),
        ("OpBitCount %u32 %odd", "u32(countOneBits(-31i))"),
        ("OpBitReverse %v2u %pair", "vec2u(reverseBits(pair))"),
        ("OpNot %u32 %signed", "u32(~signed)"),
        ("OpSNegate %u32 %plain", "u32(-i32(plain))"),
        ("OpSDiv %u32 %plain %signed", "u32(i32(plain) / signed)"),
    ],
)
def test_opcode_determines_signedness(instruction, expected):
    assert f"let result = {expected};" in spvcore.to_wgsl(INCOMPLETE_MODULE.format(instruction), partial=True).code
