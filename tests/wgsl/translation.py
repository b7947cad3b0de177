"""GLSL input and result accessors that the translator's tests share."""

import spvcore
from tests.support.programs import compile_glsl, run_spirv_dis

TEXTURED_FRAGMENT_SHADER = """
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(set = 1, binding = 2) uniform sampler2D albedo;
layout(binding = 0) uniform Light { vec4 tint; } light;
layout(push_constant) uniform Push { float fade; } push;
layout(constant_id = 7) const float GAIN = 2.0;
void main() { color = texture(albedo, uv) * light.tint * push.fade * GAIN; }
"""


def compile_to_assembly(source, stage, target_env="vulkan1.1"):
    """Compile the complete GLSL `source`, and return the disassembly."""
    return run_spirv_dis(compile_glsl(source, stage, "--target-env", target_env))


def translate_glsl(source, stage, *flags):
    """Translate the GLSL `source`, which has no #version directive, with the command-line `flags`."""
    return spvcore.to_wgsl(compile_to_assembly(f"#version 460\n{source}", stage), spvcore.Options.from_flags(flags))


def get_bindings(translation):
    """Return the (group, binding, kind) of each resource, by its WGSL name."""
    return {
        resource["name"]: (resource["group"], resource["binding"], resource["kind"])
        for resource in translation.interface["bindings"]
    }


def get_codes(diagnostics):
    return [diagnostic.code for diagnostic in diagnostics]
