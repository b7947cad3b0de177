#version 450
#extension GL_EXT_texture_offset_non_const : require
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) buffer Results { vec4 results[64][4]; };
layout(binding = 1) uniform sampler2D smoothed;
layout(binding = 2) uniform sampler2DArray layers;
layout(binding = 3) uniform sampler2DShadow shadow;

void main() {
    uint id = gl_LocalInvocationIndex;
    vec2 uv = vec2(gl_LocalInvocationID.xy) / 8.0 + 1.0 / 64.0;
    ivec2 offset = ivec2(gl_LocalInvocationID.yx) - 5;
    results[id][0] = textureLodOffset(smoothed, uv, 0.0, offset);
    results[id][1] = textureLodOffset(layers, vec3(uv, id % 2u), 0.0, offset);
    results[id][2] = vec4(textureLodOffset(shadow, vec3(uv, 0.5), 0.0, offset));
    results[id][3] = textureGatherOffset(shadow, uv, 0.5, offset);
}
