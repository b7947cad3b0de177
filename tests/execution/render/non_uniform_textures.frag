#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(location = 0) in vec4 uv;
layout(location = 0) out vec4 color;
layout(set = 2, binding = 1) uniform texture2D decals[2];
layout(set = 1, binding = 10) uniform sampler smoothly;

void main() {
    // Neighboring pixels pick different textures, and the level of detail still comes from the whole quad.
    int which = int(gl_FragCoord.x) + int(gl_FragCoord.y);
    color = texture(nonuniformEXT(sampler2D(decals[nonuniformEXT(which % 2)], smoothly)), uv.zw * 2.0, 0.5);
}
