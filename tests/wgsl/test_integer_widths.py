"""What 8-, 16- and 64-bit integers do to declarations and to the interface. tests/execution checks their values."""

import pytest

import spvcore
from spvcore.grammar import Op
from spvcore.wgsl.operators.integers import narrow, wide
from tests.wgsl.translation import get_bindings, get_codes, translate_glsl

PREAMBLE = """
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_image_int64 : require
"""


def translate_compute(source, *flags):
    return translate_glsl(PREAMBLE + source, "comp", *flags)


@pytest.mark.parametrize(("qualifier", "access_mode"), [("readonly", "var<storage>"), ("", "var<storage, read_write>")])
def test_buffer_that_is_only_read_has_no_atomics(qualifier, access_mode):
    code = translate_compute(f"""
        layout(binding = 0) {qualifier} buffer Source {{ float scale; int8_t weights[]; }} source;
        layout(binding = 1) buffer Target {{ float values[]; }} results;
        void main() {{ results.values[0] = source.scale * float(source.weights[gl_LocalInvocationIndex]); }}
    """).code
    assert "atomic" not in code
    assert f"{access_mode} source" in code
    assert "    scale: f32,\n    weights: array<u32>,\n" in code


def test_only_words_with_narrow_members_are_atomic():
    code = translate_compute("""
        layout(binding = 0) buffer Data { uint count; uint8_t low; uint8_t high; vec2 point; } data;
        void main() { data.high = uint8_t(data.count); data.point = vec2(1.0); }
    """).code
    assert "    count: u32,\n    low_high: atomic<u32>,\n    point: vec2f,\n" in code


def test_whole_word_stores_beside_narrow_members_need_no_atomics():
    code = translate_compute("""
        layout(binding = 0) buffer Data { uint count; uint16_t indexes[2]; } data;
        void main() { data.count = data.indexes[1]; }
    """).code
    assert "atomic" not in code


def test_narrow_push_constants_stay_immediate():
    translation = translate_compute("""
        layout(push_constant) uniform Push { u16vec4 extent; int8_t bias; } push;
        layout(binding = 0) buffer Data { int total; } data;
        void main() { data.total = push.extent.w + push.bias; }
    """)
    assert list(get_bindings(translation)) == ["data"]
    assert [immediate["name"] for immediate in translation.interface["immediates"]] == ["push"]


def test_narrow_vertex_input_is_truncated():
    source = """
        layout(location = 0) in u16vec2 corner;
        void main() { gl_Position = vec4(corner, 0.0, 1.0); }
    """
    code = translate_glsl(PREAMBLE + source, "vert").code
    assert "@location(0) corner_in: vec2u" in code
    assert "corner_in & vec2u(0xffffu)" in code


SPECIALIZED = """
    layout(constant_id = 0) const uint8_t SMALL = uint8_t(7);
    layout(constant_id = 1) const int64_t LARGE = -5000000000l;
    layout(binding = 0) buffer Data { int64_t total; } data;
    void main() { uint8_t small = SMALL; data.total = LARGE + small; }
"""


@pytest.mark.parametrize(("flags", "value"), [((), -5_000_000_000), (("--spec", "1=0x7fffffffffffffff"), 2**63 - 1)])
def test_narrow_constant_is_override_and_wide_constant_is_fixed(flags, value):
    translation = translate_compute(SPECIALIZED, *flags)
    overrides = [(one["name"], one["type"], one["fixed"], one["value"]) for one in translation.interface["overrides"]]
    assert overrides == [("SMALL", "u32", False, 7), ("LARGE", "i64", True, value)]
    assert get_codes(translation.diagnostics) == ["wgsl-constant-fixed"]
    assert "SMALL & 0xffu" in translation.code


@pytest.mark.parametrize(
    ("source", "flags", "message"),
    [
        (SPECIALIZED, ("--spec", "0=256"), "not a u8"),
        (
            "layout(binding = 0) buffer Data { uint64_t total; }; void main() { atomicAdd(total, 1ul); }",
            (),
            "no atomic operations on 64-bit integers",
        ),
        (
            "layout(binding = 0, r64ui) uniform u64image2D ids; void main() { imageStore(ids, ivec2(0), u64vec4(1)); }",
            (),
            "64-bit integers",
        ),
        (
            "layout(binding = 0, r64i) uniform i64image2D ids; int size; void main() { size = imageSize(ids).x; }",
            (),
            "64-bit integers",
        ),
    ],
    ids=["value out of range", "atomic", "image write", "image size"],
)
def test_rejection_names_the_width(source, flags, message):
    with pytest.raises(spvcore.Error, match=message):
        translate_compute(source, *flags)


@pytest.mark.parametrize(("type", "widths"), [("uint8_t", "8- or 16-bit"), ("uint64_t", "64-bit")])
def test_operator_without_emulation_is_rejected_with_advice(monkeypatch, type, widths):
    """Every operator has an emulation, so removing one stands for adding an operator."""
    monkeypatch.delitem(narrow._RULES, Op.IMul)
    monkeypatch.delitem(wide._OPERATORS, Op.IMul)
    with pytest.raises(spvcore.Error) as caught:
        translate_compute(f"""
            layout(binding = 0) buffer Data {{ {type} value; }} data;
            void main() {{ data.value *= data.value; }}
        """)
    [error] = caught.value.diagnostics
    assert error.code == "wgsl-instruction"
    assert f"OpIMul is not supported on {widths} integers in WGSL; compute it on 32-bit integers" in error.message
