"""WGSL identifiers have only the characters of Unicode 14."""

import pytest

import spvcore
from tests.execution.comparison import assert_compiles

MODULE = """
               OpCapability Shader
               OpMemoryModel Logical GLSL450
               OpEntryPoint GLCompute %main "{name}"
               OpExecutionMode %main LocalSize 1 1 1
               OpName %State "{name}State"
               OpMemberName %State 0 "{name}"
               OpName %state "{name}_state"
       %void = OpTypeVoid
         %fn = OpTypeFunction %void
       %uint = OpTypeInt 32 0
      %State = OpTypeStruct %uint
  %ptr_state = OpTypePointer Private %State
      %state = OpVariable %ptr_state Private
       %main = OpFunction %void None %fn
      %entry = OpLabel
          %1 = OpLoad %State %state
               OpReturn
               OpFunctionEnd
"""


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("a\N{KATAKANA MIDDLE DOT}b", "a_b"),
        ("a\N{ZERO WIDTH JOINER}b", "a_b"),
        ("\N{KAWI LETTER A}b", "b"),
        ("a\N{CJK UNIFIED IDEOGRAPH-31350}b", "a_b"),
        ("\N{VITHKUQI CAPITAL LETTER A}b", "\N{VITHKUQI CAPITAL LETTER A}b"),
        ("größe", "größe"),
    ],
)
def test_name_keeps_only_identifier_characters(name, expected):
    translation = spvcore.to_wgsl(MODULE.format(name=name))
    assert [entry["name"] for entry in translation.interface["entry_points"]] == [expected]
    assert_compiles(translation.code)
