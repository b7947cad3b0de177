"""Whole loads and stores of a type that a buffer stores in another layout."""

import pytest

import spvcore
from tests.execution.comparison import assert_compiles
from tests.wgsl.translation import (
    translate_glsl,
)


def build_struct_dag_copy(depth, leaf_layout):
    """Return a module that copies a struct with `2 ** depth` matrices from one buffer to another."""
    levels = range(1, depth + 1)
    return "\n".join(
        [
            "; Version: 1.3",
            "OpCapability Shader",
            "OpMemoryModel Logical GLSL450",
            'OpEntryPoint GLCompute %main "main"',
            "OpExecutionMode %main LocalSize 1 1 1",
            *(f"OpMemberDecorate %s0 0 {decoration}" for decoration in ("Offset 0", *leaf_layout)),
            *(f"OpMemberDecorate %s{n} {member} Offset {member * (32 << n)}" for n in levels for member in (0, 1)),
            f"OpDecorate %s{depth} Block",
            "OpDecorate %source DescriptorSet 0\nOpDecorate %source Binding 0",
            "OpDecorate %target DescriptorSet 0\nOpDecorate %target Binding 1",
            "%void = OpTypeVoid\n%fn = OpTypeFunction %void\n%float = OpTypeFloat 32",
            "%column = OpTypeVector %float 4\n%matrix = OpTypeMatrix %column 4\n%s0 = OpTypeStruct %matrix",
            *(f"%s{n} = OpTypeStruct %s{n - 1} %s{n - 1}" for n in levels),
            f"%pointer = OpTypePointer StorageBuffer %s{depth}",
            "%source = OpVariable %pointer StorageBuffer\n%target = OpVariable %pointer StorageBuffer",
            "%main = OpFunction %void None %fn\n%entry = OpLabel\nOpCopyMemory %target %source",
            "OpReturn\nOpFunctionEnd",
        ]
    )


def test_struct_dag_in_its_own_layout_is_copied_by_one_assignment():
    code = spvcore.to_wgsl(build_struct_dag_copy(22, ["ColMajor", "MatrixStride 16"])).code
    assert "target_ = source;" in code


def test_struct_dag_in_another_layout_is_converted_up_to_a_limit():
    assert spvcore.to_wgsl(build_struct_dag_copy(3, ["RowMajor", "MatrixStride 16"])).code.count("transpose(") == 16
    with pytest.raises(spvcore.Error, match="more than 4,096 loads or stores"):
        spvcore.to_wgsl(build_struct_dag_copy(22, ["RowMajor", "MatrixStride 16"]))


def test_long_array_is_converted_by_a_loop():
    array = "%uint = OpTypeInt 32 0\n%length = OpConstant %uint 50000\n%array = OpTypeArray %float %length"
    text = build_struct_dag_copy(0, []).replace("%s0 = OpTypeStruct %matrix", f"{array}\n%s0 = OpTypeStruct %array")
    code = spvcore.to_wgsl(text.replace("%void =", "OpDecorate %array ArrayStride 16\n%void =")).code
    assert code.count("for (") == 2
    assert code.count("\n") < 40


def test_component_that_controls_a_barrier_is_loaded_without_taking_its_address():
    source = """layout(local_size_x = 4) in;
    shared ivec2 counts;
    void main() { if (gl_LocalInvocationIndex == 0) counts = ivec2(1); barrier(); if (counts.y > 0) barrier(); }
    """
    assert_compiles(translate_glsl(source, "comp").code)
