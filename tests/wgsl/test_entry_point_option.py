"""`--entry-point` translates one entry point as if the module had no other."""

from pathlib import Path

import pytest

import spvcore
from spvcore import Analysis, Options, Position
from tests.execution.comparison import assert_compiles
from tests.support.fixtures import assert_markers_match, read_fixture
from tests.wgsl.translation import get_bindings, get_codes

PARTICLES = """; Version: 1.3
               OpCapability Shader
               OpCapability Float64
               OpMemoryModel Logical GLSL450
               OpEntryPoint Vertex %draw "draw" %position
               OpEntryPoint GLCompute %simulate "simulate"
               OpEntryPoint GLCompute %measure "measure"
               OpExecutionMode %simulate LocalSize 1 1 1
               OpExecutionMode %measure LocalSize 1 1 1
               OpDecorate %position BuiltIn Position
               OpDecorate %speed SpecId 3
               OpDecorate %Particle Block
               OpMemberDecorate %Particle 0 Offset 0
               OpDecorate %particle DescriptorSet 0
               OpDecorate %particle Binding 0
               OpDecorate %forces DescriptorSet 0
               OpDecorate %forces Binding 1
       %void = OpTypeVoid
         %fn = OpTypeFunction %void
        %int = OpTypeInt 32 1
      %float = OpTypeFloat 32
     %double = OpTypeFloat 64
       %vec4 = OpTypeVector %float 4
   %Particle = OpTypeStruct %vec4
 %ptr_buffer = OpTypePointer StorageBuffer %Particle
   %ptr_vec4 = OpTypePointer StorageBuffer %vec4
 %ptr_output = OpTypePointer Output %vec4
      %int_0 = OpConstant %int 0
      %speed = OpSpecConstant %float 2
   %particle = OpVariable %ptr_buffer StorageBuffer
     %forces = OpVariable %ptr_buffer StorageBuffer
   %position = OpVariable %ptr_output Output
       %draw = OpFunction %void None %fn
          %1 = OpLabel
          %2 = OpAccessChain %ptr_vec4 %particle %int_0
          %3 = OpLoad %vec4 %2
               OpStore %position %3
               OpReturn
               OpFunctionEnd
   %simulate = OpFunction %void None %fn
          %4 = OpLabel
          %5 = OpAccessChain %ptr_vec4 %forces %int_0
          %6 = OpLoad %vec4 %5
          %7 = OpVectorTimesScalar %vec4 %6 %speed
          %8 = OpAccessChain %ptr_vec4 %particle %int_0
               OpStore %8 %7
               OpReturn
               OpFunctionEnd
    %measure = OpFunction %void None %fn
          %9 = OpLabel
         %10 = OpFConvert %double %speed
               OpReturn
               OpFunctionEnd
"""


def translate_entry_point(name, *flags):
    return spvcore.to_wgsl(PARTICLES, Options.from_flags(["--entry-point", name, *flags]))


@pytest.mark.parametrize(
    ("name", "expected_kinds", "expected_overrides"),
    [
        ("draw", {"particle": "read-only-storage"}, []),
        ("simulate", {"particle": "storage", "forces": "storage"}, ["speed"]),
    ],
)
def test_other_entry_points_add_no_declaration_and_no_error(name, expected_kinds, expected_overrides):
    translation = translate_entry_point(name)
    assert [entry["name"] for entry in translation.interface["entry_points"]] == [name]
    assert {name: kind for name, (_, _, kind) in get_bindings(translation).items()} == expected_kinds
    assert [override["name"] for override in translation.interface["overrides"]] == expected_overrides
    assert_compiles(translation.code)


def test_errors_of_the_selected_entry_point_remain():
    with pytest.raises(spvcore.Error) as raised:
        translate_entry_point("measure")
    assert get_codes(raised.value.diagnostics) == ["wgsl-type"]


def test_unknown_name_lists_the_entry_points():
    text = read_fixture(Path(__file__).with_name("unknown_entry_point.spvasm"))
    assert_markers_match(text, spvcore.to_wgsl(text, partial=True).diagnostics)
    with pytest.raises(spvcore.Error, match="'draw', 'simulate' or 'measure'"):
        translate_entry_point("main")


def test_binding_remap_overrides_set_remap():
    bindings = get_bindings(translate_entry_point("simulate", "--bind", "0:1=1:7", "--bind", "0=2"))
    assert {name: binding[:2] for name, binding in bindings.items()} == {"particle": (2, 0), "forces": (1, 7)}


def test_edits_that_change_the_selection_match_a_fresh_analysis():
    text = f"; spvls: --entry-point draw\n{PARTICLES}"
    analysis = Analysis(text)
    for old, new in [
        ("point draw", "point simulate"),
        ("%vec4 %6 %speed", "%vec4 %6 %none"),
        ("%forces %int", "%particle %int"),
        ("point simulate", "point measure"),
    ]:
        analysis.to_wgsl(partial=True)
        before = text.partition(old)[0]
        start = Position(before.count("\n"), len(before.rpartition("\n")[2]))
        analysis.edit(start, start._replace(character=start.character + len(old)), new)
        text = text.replace(old, new, 1)
        assert analysis.to_wgsl(partial=True) == spvcore.to_wgsl(text, partial=True)
