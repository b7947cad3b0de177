"""Source maps, and the high-level source locations of diagnostics."""

import json
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spvcore
from spvcore.wgsl.source_map import build_source_map
from tests.support.fixtures import SQUARES
from tests.support.programs import get_output

BASE64_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
DEBUG_FLAGS = pytest.mark.parametrize("debug_flag", ["-g", "-gVS"], ids=["OpLine", "DebugLine"])
SHADER = """#version 450
#extension GL_GOOGLE_include_directive : require
#include "scale.glsl"
layout(binding = 0) buffer Data { REAL total; float count; };
void main() {
    count = scale(count);
    total = total + 3.0;
}
"""
HEADER = "float scale(float value) {\n    return value * 7.0;\n}\n"


def compile_shader(directory, real_type, debug_flag):
    (directory / "sum.comp").write_text(SHADER.replace("REAL", real_type))
    (directory / "scale.glsl").write_text(HEADER)
    get_output("glslang", "-V", debug_flag, directory / "sum.comp", "-o", directory / "sum.spv")
    return spvcore.disassemble((directory / "sum.spv").read_bytes())


def decode_mappings(source_map):
    """Return the (source index, line, column) of each generated line, or None."""
    origins, origin = [], (0, 0, 0)
    for segment in source_map["mappings"].split(";"):
        fields, bits, shift = [], 0, 0
        for digit in map(BASE64_DIGITS.index, segment):
            bits, shift = bits + (digit % 32 << shift), shift + 5
            if digit < 32:
                fields.append(-(bits // 2) if bits % 2 else bits // 2)
                bits = shift = 0
        if fields:
            origin = tuple(old + delta for old, delta in zip(origin, fields[1:], strict=True))
        origins.append(origin if fields else None)
    return origins


def find_origin(code, source_map, fragment):
    """Return the file and the text of the line that the WGSL line with `fragment` maps to."""
    generated_line = next(index for index, line in enumerate(code.splitlines()) if fragment in line)
    source_index, line, _ = decode_mappings(source_map)[generated_line]
    return source_map["sources"][source_index], source_map["sourcesContent"][source_index].splitlines()[line].strip()


@DEBUG_FLAGS
def test_source_map_leads_to_glsl_and_its_includes(run_shell, tmp_path, debug_flag):
    compile_shader(tmp_path, "float", debug_flag)
    code = run_shell("spvls wgsl sum.spv --source-map sum.map").stdout
    source_map = json.loads((tmp_path / "sum.map").read_text())
    assert source_map["version"] == 3
    assert find_origin(code, source_map, "3.0") == (str(tmp_path / "sum.comp"), "total = total + 3.0;")
    assert find_origin(code, source_map, "7.0") == (str(tmp_path / "scale.glsl"), "return value * 7.0;")


def test_source_map_without_line_information_leads_to_assembly(run_shell, tmp_path):
    (tmp_path / "my shader.spv").write_bytes(spvcore.assemble(SQUARES))
    assert run_shell("spvls wgsl good.spvasm 'my shader.spv' --output-dir out --source-maps").returncode == 0
    for stem, expected_source in {"good": "../good.spvasm", "my shader": "../my%20shader.spv.spvasm"}.items():
        source_map = json.loads((tmp_path / f"out/{stem}.wgsl.map").read_text())
        source, line = find_origin((tmp_path / f"out/{stem}.wgsl").read_text(), source_map, "] = ")
        assert (source, line.split()[0]) == (expected_source, "OpStore")


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(1, 2**31 - 1), st.integers(1, 5000)), min_size=1, max_size=5))
def test_source_map_preserves_any_lines_and_columns(positions):
    stores = "".join(f"OpLine %file {line} {column}\nOpStore %slot %square\n" for line, column in positions)
    text = SQUARES.replace("OpMemberName", '%file = OpString "a.hlsl"\nOpMemberName')
    analysis = spvcore.Analysis(text.replace("OpStore %slot %square\n", f"{stores}OpNoLine\n"))
    source_map = build_source_map(analysis.module, analysis.to_wgsl(), "a.spvasm")
    assert (source_map["sources"], source_map["sourcesContent"]) == (["a.hlsl"], [None])
    assert [*filter(None, decode_mappings(source_map))] == [(0, line - 1, column - 1) for line, column in positions]


@DEBUG_FLAGS
def test_error_shows_source_line_of_first_use(run_shell, tmp_path, debug_flag):
    text = compile_shader(tmp_path, "double", debug_flag)
    with pytest.raises(spvcore.Error, match=r"sum\.comp:7\)") as raised:
        spvcore.to_wgsl(text)
    diagnostic = raised.value.diagnostics[0]
    location = {"file": str(tmp_path / "sum.comp"), "line": 6, "character": 0, "text": "total = total + 3.0;"}
    assert diagnostic.to_json()["source_location"] == location
    assert diagnostic.related[0].message.endswith("sum.comp:7: total = total + 3.0;")
    assert "sum.comp:7: total = total + 3.0;" in run_shell("spvls wgsl sum.spv").stderr


@pytest.mark.parametrize(
    ("separator", "expected"),
    [("", "a.slang:12"), ("OpNoLine", "None"), ("OpLine %file 0 0", "None"), ("OpBranch %b\n%b = OpLabel", "None")],
)
def test_line_information_ends_with_no_line_or_its_block(separator, expected):
    text = SQUARES.replace("OpMemberName", '%file = OpString "a.slang"\nOpMemberName')
    text = text.replace("%square = OpIMul", f"OpLine %file 12 3\n{separator}\n%square = OpFMul")
    assert {str(diagnostic.source_location) for diagnostic in spvcore.validate(text)} == {expected}


def test_decoration_of_a_member_leads_to_a_use_of_that_member(tmp_path):
    text = compile_shader(tmp_path, "float", "-g").replace(
        "%Data 0 Offset 0", "%Data 0 Offset 0\nOpMemberDecorate %Data 0 Block"
    )
    assert {diagnostic.source_location.text for diagnostic in spvcore.validate(text)} == {"total = total + 3.0;"}
