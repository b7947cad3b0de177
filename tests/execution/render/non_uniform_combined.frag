#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(location = 0) in vec4 uv;
layout(location = 0) out vec4 color;
layout(set = 2, binding = 0) uniform sampler2D materials[3];

void main() {
    // Neighboring pixels pick different textures, and the level of detail still comes from the whole quad.
    int which = int(gl_FragCoord.x) + int(gl_FragCoord.y);
    color = texture(materials[nonuniformEXT(which % 3)], uv.xy * 3.0);
}
