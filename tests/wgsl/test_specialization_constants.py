"""Constants that share a SpecId, and the sources of --spec."""

import pytest

import spvcore
from spvcore import Analysis, Options
from tests.execution.comparison import assert_compiles
from tests.wgsl.translation import (
    compile_to_assembly,
    get_codes,
)

# SpecId 0 has the default 1 in the workgroup size, and 64 in WIDTH.
PRELUDE = """#version 460
layout(local_size_x_id = 0) in;
layout(constant_id = 0) const uint WIDTH = 64;
layout(binding = 0) buffer Data { uint words[]; };
layout(binding = 1) uniform usampler2D image;
"""
WORKGROUP_ARRAY = "shared uint tile[WIDTH]; void main() { tile[words[0]] = 1; words[1] = tile[40]; }"
UNSUPPORTED_USES = {
    "local array": "void main() { uint row[WIDTH]; row[words[0]] = 1; words[1] = row[words[2]]; }",
    "private array": "uint row[WIDTH * 2]; void main() { row[words[0]] = 1; words[1] = row[words[2]]; }",
    "struct member": "struct S { uint row[WIDTH]; }; shared S s; void main() { words[0] = s.row[1]; }",
    "buffer member": "layout(binding = 2) buffer B { uint row[WIDTH]; }; void main() { words[0] = row[1]; }",
    "sample offset": "void main() { words[0] = textureLodOffset(image, vec2(0), 0, ivec2(int(WIDTH) - 64)).x; }",
}


def compile_text(source):
    return compile_to_assembly(PRELUDE + source, "comp")


def test_conflicting_defaults_give_one_override_without_a_default():
    translation = spvcore.to_wgsl(compile_text(WORKGROUP_ARRAY))
    (override,) = translation.interface["overrides"]
    assert (override["id"], override["fixed"], override["value"]) == (0, False, None)
    assert f"var<workgroup> tile: array<u32, {override['name']}>;" in translation.code
    assert "wgsl-constant-required" in get_codes(translation.diagnostics)
    assert "wgsl-constant-fixed" not in get_codes(translation.diagnostics)
    assert_compiles(translation.code)


@pytest.mark.parametrize("use", UNSUPPORTED_USES)
def test_conflicting_defaults_require_spec_where_override_is_not_allowed(use):
    text = compile_text(UNSUPPORTED_USES[use])
    with pytest.raises(spvcore.Error) as raised:
        spvcore.to_wgsl(text, Options(assume_base_level=True))
    (error,) = raised.value.diagnostics
    assert error.code == "wgsl-spec"
    assert "--spec 0=VALUE" in error.message
    code = spvcore.to_wgsl(text, Options(assume_base_level=True, spec=((0, "64"),))).code
    assert "override" not in code
    assert_compiles(code)


SHARED_ID = """\
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %first SpecId 3
OpDecorate %second SpecId 3
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%first = {}
%second = {}
%main = OpFunction %void None %fn
%entry = OpLabel
OpReturn
OpFunctionEnd
"""


@pytest.mark.parametrize(
    ("first", "second", "declaration"),
    [
        ("OpSpecConstant %uint 16", "OpSpecConstant %uint 0x10", "@id(3) override first: u32 = 16u;"),
        ("OpSpecConstantTrue %bool", "OpSpecConstant %uint 1", "@id(3) override second: u32 = 1u;"),
        ("OpSpecConstantFalse %bool", "OpSpecConstant %uint 5", "@id(3) override second: u32;"),
    ],
)
def test_override_represents_every_constant_with_its_spec_id(first, second, declaration):
    assert declaration in spvcore.to_wgsl(SHARED_ID.format(first, second)).code


@pytest.mark.parametrize(("source", "expected"), [("fallback", []), ("options", ["wgsl-spec-unused"])])
def test_unknown_spec_id_is_reported_only_for_explicit_options(source, expected):
    text = SHARED_ID.format("OpSpecConstant %uint 1", "OpSpecConstant %uint 1")
    analysis = Analysis(text, **{source: Options.from_settings({"spec": ["9=1"], "target-env": "webgpu"})})
    assert get_codes(analysis.diagnostics()) == expected
    assert get_codes(analysis.to_wgsl().diagnostics) == expected


def test_spec_float_is_rounded_to_constant_type():
    text = compile_text("layout(constant_id = 1) const float BIG = 0; void main() { words[0] = uint(BIG); }")
    overrides = spvcore.to_wgsl(text, Options(spec=((1, "16777217"),))).interface["overrides"]
    assert [override["value"] for override in overrides if override["id"] == 1] == [16777216]
