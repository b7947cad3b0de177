"""Operations whose translation depends on the shader stage."""

import pytest

import spvcore
from tests.execution.comparison import assert_compiles
from tests.wgsl.translation import (
    translate_glsl,
)

SUBGROUPS = "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
RECONVERGING = f"""{SUBGROUPS}#extension GL_EXT_maximal_reconvergence : require
layout(binding = 0) buffer Data {{ int n; }};
void main() [[maximally_reconverges]] {{ n = VALUE; }}
"""


def test_subgroup_operation_reachable_from_vertex_shader_is_rejected():
    source = SUBGROUPS + "float total() { return subgroupAdd(1.0); } void main() { gl_Position = vec4(total()); }"
    with pytest.raises(spvcore.Error, match="vertex shader has no subgroup operations"):
        translate_glsl(source, "vert")


def test_vertex_shader_can_query_storage_image_size():
    source = "layout(binding = 0, rgba8) uniform image2D map; void main() { gl_Position = imageSize(map).xyxy; }"
    code = translate_glsl(source, "vert").code
    assert "texture_storage_2d<rgba8unorm, read>" in code
    assert_compiles(code)


@pytest.mark.parametrize("operation", ["subgroupAdd(1)", "atomicCompSwap(n, 0, 1)"])
def test_killed_invocation_returns_before_subgroup_operation_or_retry_loop(operation):
    """Execution tests cannot observe this, because Mesa excludes helper invocations from both operations."""
    source = f"""{SUBGROUPS}
    layout(binding = 0) buffer Data {{ int n; }};
    void main() {{ if (gl_FrontFacing) discard; n = {operation}; }}
    """
    assert "discard; return;" in " ".join(translate_glsl(source, "frag").code.split())


def test_maximal_reconvergence_is_rejected_only_where_observable():
    assert_compiles(translate_glsl(RECONVERGING.replace("VALUE", "1"), "comp").code)
    with pytest.raises(spvcore.Error, match="reconverge"):
        translate_glsl(RECONVERGING.replace("VALUE", "subgroupAdd(n)"), "comp")


def test_missing_blend_source_is_added_with_hint():
    translation = translate_glsl(
        "layout(location = 0, index = 1) out vec4 factor; void main() { factor = vec4(1); }", "frag"
    )
    assert "return main_out(vec4f(), factor);" in translation.code
    assert [diagnostic.code for diagnostic in translation.diagnostics] == ["wgsl-entry-point"]
    assert_compiles(translation.code)
