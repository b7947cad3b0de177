"""The forms that the passes give to compilers' output. tests/execution checks that they keep its behavior."""

import re
import struct

from hypothesis import given
from hypothesis import strategies as st

import spvcore
from tests.execution.comparison import assert_compiles
from tests.support.programs import compile_glsl, run_spirv_dis, run_spirv_opt

PRELUDE = """#version 450
layout(local_size_x = 4) in;
layout(binding = 0) uniform Input { ivec4 v; vec4 f; int table[4]; };
layout(binding = 1) buffer Output { ivec4 o; vec4 g; int n; };
"""


def disassemble_shader(source, *optimizer_passes):
    binary = compile_glsl(PRELUDE + source, "comp")
    return run_spirv_dis(run_spirv_opt(binary, *optimizer_passes) if optimizer_passes else binary)


def translate_shader(source, *optimizer_passes):
    """Return the WGSL, which must compile, without the names of the two blocks."""
    code = spvcore.to_wgsl(disassemble_shader(source, *optimizer_passes)).code
    assert_compiles(code)
    return re.sub(r"\b(input|output)_?\.", "", code)


def test_choice_between_safe_values_is_select():
    code = translate_shader("void main() { int a; if (v.x > 0) a = v.y + 1; else a = v.z; n = a; }")
    assert "select(v.z, v.y + 1, v.x > 0)" in code


def test_choice_that_guards_an_index_a_division_or_shared_memory_stays_a_branch():
    code = translate_shader(
        "void main() { o.x = v.x < 4 ? table[v.x] : 0; o.y = v.y != 0 ? 9 / v.y : 0; o.z = v.z > 0 ? n + 1 : 0; }"
    )
    assert "select" not in code
    assert code.count("} else {") == 3


def test_boolean_choice_is_a_logical_operator():
    code = translate_shader("void main() { bool a; if (v.x < 4) a = table[v.x] > 0; else a = false; n = int(a); }")
    assert "let a = v.x < 4 && table[v.x].value > 0;" in code


def test_merged_returns_are_early_returns_again():
    source = """
    int pick(int a) { if (a > 3) return table[a]; n++; return table[a + 1]; }
    void main() { if (v.x == 0) return; o.x = pick(v.y); }
    """
    code = translate_shader(source, "--merge-return", "--ssa-rewrite", "--eliminate-dead-code-aggressive")
    assert "switch" not in code
    assert code.count("return") == 3


def test_phis_of_nested_loops_share_a_variable_and_counters_are_i_and_j():
    source = """void main() {
        int sum = 0;
        for (int a = 0; a < v.x; a++) for (int b = 0; b < v.y; b++) if (a != b) sum += table[b];
        for (int c = 0; c < v.z; c++) sum *= 3;
        n = sum;
    }"""
    code = translate_shader(source, "--ssa-rewrite", "--eliminate-dead-code-aggressive")
    assert re.findall(r"for \(var (\w+)", code) == ["i", "j", "i"]
    assert len(re.findall(r"(?:var|let) x_\d+", code)) == 1


def test_arguments_need_no_copies():
    source = """
    int advance(inout int total, int amount) { total += amount; return total; }
    void main() { int sum = v.x; n = advance(sum, 2); o.x = sum; }
    """
    code = translate_shader(source)
    assert "advance(&sum, 2)" in code
    assert "param" not in code


def test_named_variables_keep_their_names():
    code = translate_shader("void main() { int first = v.x; int second = first; second++; n = second; }")
    assert "let first = v.x;" in code
    assert "var second = first;" in code


def test_component_stores_are_merged_unless_other_invocations_see_the_rest():
    code = translate_shader("void main() { vec4 a = f; a.xy = f.zw * 2.0; g.wzyx = a; o.xy = v.zw; }")
    assert "a = vec4f(f.zw * 2.0, a.zw);" in code
    assert "g = a.wzyx;" in code
    assert re.findall(r"\bo\.(\w+) =", code) == ["x", "y"]


def test_long_expression_is_wrapped_and_each_line_is_mapped():
    terms = " + ".join(f"smoothstep(f.x, f.y, f.{name})" for name in "xyzw")
    text = disassemble_shader(f"void main() {{ g = vec4({terms}); }}")
    translation = spvcore.to_wgsl(text)
    lines = translation.code.splitlines()
    assert max(map(len, lines)) <= 100
    assert "let " not in translation.code
    store_line = next(index for index, line in enumerate(text.splitlines()) if "OpStore" in line)
    mapped = [lines[index] for index, sources in enumerate(translation.source_map) if store_line in sources]
    assert len(mapped) > 1
    assert "".join(mapped).count("smoothstep") == 4


CONSTANT_MODULE = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%action = OpTypeFunction %void
%float = OpTypeFloat 32
%pointer = OpTypePointer Private %float
%stored = OpVariable %pointer Private
%1 = OpConstant %float {}
%main = OpFunction %void None %action
%2 = OpLabel
%3 = OpCopyObject %float %1
OpStore %stored %3
OpReturn
OpFunctionEnd
"""


def test_folded_instruction_maps_to_the_statement_that_uses_it():
    translation = spvcore.to_wgsl(CONSTANT_MODULE.format("0.1"))
    index = translation.code.splitlines().index("    stored = 0x0.199999ap0; // 0.1")
    assert translation.source_map[index] == [12, 13]


@given(st.floats(width=32, allow_nan=False, allow_infinity=False).filter(bool))
def test_hexadecimal_float_has_its_decimal_in_a_comment(number):
    code = spvcore.to_wgsl(CONSTANT_MODULE.format(number.hex())).code
    literal, comment = re.search(r"stored = (.*);(?: // (.*))?", code).groups()
    assert bool(comment) == ("0x" in literal)
    assert struct.pack("f", float(comment or literal)) == struct.pack("f", number)


def test_unused_private_variable_is_omitted():
    code = translate_shader("int spare; int total; void main() { total = v.x; n = total; }")
    assert "var<private> total" in code
    assert "spare" not in code
