"""Long dependency chains translate, and a module that exceeds a WGSL limit is rejected with that limit."""

import pytest

import spvcore
from tests.execution.comparison import assert_compiles
from tests.test_limits import BODY_ANCHOR, DECLARATIONS_ANCHOR, insert_lines, make_nested_selections
from tests.test_work import count_calls
from tests.wgsl.translation import (
    compile_to_assembly,
)


def test_selections_nest_up_to_wgsl_limit():
    assert_compiles(spvcore.to_wgsl(make_nested_selections(63)).code)


@pytest.mark.parametrize("depth", [64, 1_000])
def test_nesting_beyond_wgsl_limit_is_rejected(depth):
    with pytest.raises(spvcore.Error, match="at most 127 deep"):
        spvcore.to_wgsl(make_nested_selections(depth))


def test_long_expression_chain_is_split_into_short_lines():
    sums = (f"%{n + 1001} = OpIAdd %uint {f'%{n + 1000}' if n else '%index'} %index" for n in range(2_000))
    code = spvcore.to_wgsl(insert_lines(BODY_ANCHOR, sums)).code
    assert code.count("+ index") == 2_000
    assert max(map(len, code.splitlines())) <= 120
    assert_compiles(code)


def test_long_specialization_constant_chain_sizes_array():
    steps = (f"%c{n + 1} = OpSpecConstantOp %uint IAdd %c{n} %c0" for n in range(2_000))
    array = [
        "%row = OpTypeArray %uint %c2000",
        "%ptr_row = OpTypePointer Workgroup %row",
        "%all = OpVariable %ptr_row Workgroup",
    ]
    text = insert_lines(DECLARATIONS_ANCHOR, ["%c0 = OpSpecConstant %uint 2", *steps, *array])
    assert "var<workgroup> all_: array<u32, 4002>;" in spvcore.to_wgsl(text).code


OVERSIZED_ARRAY_USES = {
    "parameter": "layout(binding = 0) buffer B { int v[70000]; }; int f(const int all[70000]) { return all[1]; }"
    "void main() { v[0] = f(v); }",
    "copy": "layout(binding = 0, std140) buffer B { int v[70000], w[70000]; }; void main() { v = w; }",
}


@pytest.mark.parametrize("use", OVERSIZED_ARRAY_USES)
def test_oversized_array_value_is_rejected(use):
    text = compile_to_assembly(f"#version 460\n{OVERSIZED_ARRAY_USES[use]}", "comp", "vulkan1.2")
    with pytest.raises(spvcore.Error, match="at most 65,535 elements"):
        spvcore.to_wgsl(text)


def format_doubling_calls(depth):
    """Return a module whose functions each forward their pointers in two orders, doubling the specializations."""
    variables = [f"%g{index}" for index in range(8)]
    lines = ["%void = OpTypeVoid", "%uint = OpTypeInt 32 0", "%pointer = OpTypePointer Private %uint"]
    lines += ["%fn = OpTypeFunction %void", "%takes_pointers = OpTypeFunction %void" + " %pointer" * len(variables)]
    lines += [f"{name} = OpVariable %pointer Private" for name in variables]
    lines += ["%main = OpFunction %void None %fn", "%entry = OpLabel"]
    lines += [f"%call = OpFunctionCall %void %f{depth} {' '.join(variables)}", "OpReturn", "OpFunctionEnd"]
    for level in range(depth + 1):
        first, second, *rest = names = [f"%p{level}_{index}" for index in range(len(variables))]
        lines += [f"%f{level} = OpFunction %void None %takes_pointers"]
        lines += [*(f"{name} = OpFunctionParameter %pointer" for name in names), f"%start{level} = OpLabel"]
        for index, order in enumerate([[second, first, *rest], [second, *rest, first]] if level else []):
            lines += [f"%c{level}_{index} = OpFunctionCall %void %f{level - 1} {' '.join(order)}"]
        lines += ["OpReturn", "OpFunctionEnd"]
    header = ["OpCapability Shader", "OpMemoryModel Logical GLSL450", 'OpEntryPoint GLCompute %main "main"']
    return "\n".join([*header, "OpExecutionMode %main LocalSize 1 1 1", *lines])


def test_function_specialization_stops_at_its_limit():
    options = spvcore.Options(relax_logical_pointer=True)
    assert spvcore.to_wgsl(format_doubling_calls(4), options).code.count("fn f0_") > 8
    translation = spvcore.to_wgsl(format_doubling_calls(24), options, partial=True)
    (error,) = translation.diagnostics
    assert error.code == "wgsl-limit"
    assert "over 1,024 combinations" in error.message
    assert translation.code.count("fn ") < 5_000


def test_shared_member_type_is_checked_once():
    def count_translation_calls(depth):
        lines = ["%a0 = OpTypeStruct %uint", "%b0 = OpTypeStruct %uint"]
        lines += [f"%{name}{n + 1} = OpTypeStruct %a{n} %b{n}" for n in range(depth) for name in "ab"]
        lines += [f"%ptr_top = OpTypePointer Private %a{depth}", "%top = OpVariable %ptr_top Private"]
        return count_calls(lambda: spvcore.to_wgsl(insert_lines(DECLARATIONS_ANCHOR, lines)))

    count_translation_calls(1)  # Excludes lazy imports from the counts.
    assert count_translation_calls(16) < 3 * count_translation_calls(8)


def test_texture_combinations_per_call_are_limited():
    source = """#version 460
    layout(binding = 0) uniform sampler2D images[12];
    layout(binding = 1) buffer Data { int i, j, k; vec4 color; };
    vec4 add(sampler2D a, sampler2D b, sampler2D c) {
        return texelFetch(a, ivec2(0), 0) + texelFetch(b, ivec2(0), 0) + texelFetch(c, ivec2(0), 0);
    }
    void main() { color = add(images[i], images[j], images[k]); }"""
    with pytest.raises(spvcore.Error, match="over 1,024 combinations"):
        spvcore.to_wgsl(compile_to_assembly(source, "comp"))
