"""Draws the scene with every NAME.vert and NAME.frag in render/ on both devices. A missing stage uses `default`."""

from dataclasses import replace
from pathlib import Path

import pytest

from tests.execution.comparison import TRANSFORMS, assert_same_framebuffer, translate_binary
from tests.execution.scene import SCENE
from tests.support.programs import compile_glsl, get_output

SHADER_DIRECTORY = Path(__file__).parent / "render"
SHADER_NAMES = sorted({path.stem for path in SHADER_DIRECTORY.iterdir()})
# In SPIR-V 1.6, `discard` is another opcode, and entry points list every global that they use.
VARIANTS = [("original", "vulkan1.0"), ("original", "vulkan1.3"), ("optimized", "vulkan1.1")]


def read_shader(name, stage):
    path = SHADER_DIRECTORY / f"{name}.{stage}"
    return (path if path.exists() else path.with_stem("default")).read_text()


@pytest.mark.parametrize(("transform", "target"), VARIANTS)
@pytest.mark.parametrize("name", SHADER_NAMES)
def test_draw_matches_vulkan(name, transform, target):
    sources = {stage: read_shader(name, stage) for stage in ("vert", "frag")}
    vertex, fragment = (
        TRANSFORMS[transform](compile_glsl(text, stage, "--target-env", target)) for stage, text in sources.items()
    )
    color_target_count = 2 if "layout(location = 1) out" in sources["frag"] else 1
    assert_same_framebuffer(
        vertex,
        fragment,
        replace(SCENE, color_target_count=color_target_count, dual_source="index = 1)" in sources["frag"]),
    )


@pytest.mark.parametrize("transform", TRANSFORMS)
@pytest.mark.parametrize("name", ["composite_varyings", "push_constants", "vertex_texture"])
def test_draw_with_both_stages_in_one_module_matches_vulkan(name, transform, tmp_path):
    for stage in ("vert", "frag"):
        entry_point_flags = "-e", stage, "--source-entrypoint", "main"
        (tmp_path / stage).write_bytes(compile_glsl(read_shader(name, stage), stage, *entry_point_flags))
    module = TRANSFORMS[transform](get_output("spirv-link", tmp_path / "vert", tmp_path / "frag", "-o", "-"))
    assert_same_framebuffer(module, module, replace(SCENE, vertex_entry_point="vert", fragment_entry_point="frag"))


@pytest.mark.parametrize("name", ["non_uniform_combined", "non_uniform_textures"])
def test_non_uniform_texture_is_sampled_in_uniform_control_flow(name):
    """The framebuffer cannot show this, because Mesa computes derivatives even in a branch that splits a quad."""
    code = translate_binary(compile_glsl(read_shader(name, "frag"), "frag"))
    main = code[code.index("@fragment") :]
    assert main.count("textureSample") >= 2
    assert main.count("{") == 1, "a sample is inside a branch"
