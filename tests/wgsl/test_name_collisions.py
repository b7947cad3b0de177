"""Debug names that collide with WGSL names affect neither the enabled extensions nor the declarations and uses."""

import pytest

import spvcore
from tests.execution.comparison import assert_compiles
from tests.wgsl.translation import (
    compile_to_assembly,
)

SOURCE = """#version 460
struct Record { float member; };
layout(binding = 0) buffer Used { Record record; mat2 matrix; int remainder; } used;
layout(binding = 1) buffer Unused { float value; } unused;
layout(location = 0) flat in int varying_in;
layout(location = 1) noperspective centroid in float weight;
layout(location = 0) out vec4 color;
float global;
float helper(float parameter) { float local = parameter * 2; return local + global; }
void main() {
    global = used.record.member + weight;
    color = vec4(helper(global), inverse(used.matrix)[0], used.remainder % varying_in);
}
"""
ORIGINAL_NAMES = ["Record", "member", "varying_in", "color", "global", "helper(f1;", "parameter", "local", "unused"]
COLLIDING_NAMES = [
    *("f16", "vec2h", "mat2x2h", "vec5h", "mat1x9h", "vec\u0663h", "subgroupAdd", "quadSwapX", "blend_src"),
    *("clip_distances", "primitive_index", "subgroup_size", "a\u00b7f16", "e\u0301", "e\u03011h", "\u0928\u093e\u092e"),
]


@pytest.fixture(scope="module")
def text():
    return compile_to_assembly(SOURCE, "frag")


def translate_renamed(text, original_name, name):
    assert f'"{original_name}"' in text
    return spvcore.to_wgsl(text.replace(f'"{original_name}"', f'"{name}"'))


def get_users(translation):
    return [binding["used_by"] for binding in translation.interface["bindings"]]


@pytest.mark.parametrize("name", COLLIDING_NAMES, ids=ascii)
def test_name_enables_no_extension_and_removes_no_declaration(text, name):
    statement_count = spvcore.to_wgsl(text).code.count(";")
    for original_name in ORIGINAL_NAMES:
        code = translate_renamed(text, original_name, name).code
        assert "enable " not in code, original_name
        assert code.count(";") == statement_count, original_name
    assert_compiles(translate_renamed(text, "global", name).code)


@pytest.mark.parametrize("name", ["member", "flat", "linear", "centroid", "position", "a", "b", "m", "x", "y"])
def test_unused_binding_stays_unused_despite_name_collision(text, name):
    assert get_users(translate_renamed(text, "unused", name)) == [["main"], []]


def test_member_named_f16_does_not_hide_f16_type():
    source = """#version 460
    #extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
    layout(binding = 0) buffer Data { float16_t f16; };
    void main() { f16 = -f16; }"""
    code = spvcore.to_wgsl(compile_to_assembly(source, "comp")).code
    assert code.startswith("enable f16;")


def test_f16_literal_enables_f16():
    source = """#version 460
    #extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
    layout(binding = 0) buffer Data { float result; };
    void main() { float16_t tenth = 0.1hf; result = tenth; }"""
    assert_compiles(spvcore.to_wgsl(compile_to_assembly(source, "comp")).code)
