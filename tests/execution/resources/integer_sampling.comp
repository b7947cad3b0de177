#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) buffer Results { ivec4 results[64][5]; };
layout(binding = 1) uniform isampler2D repeated;
layout(binding = 2) uniform usampler2D clamped;
layout(binding = 3) uniform usampler2DArray mirrored;

void main() {
    uint id = gl_LocalInvocationIndex;
    vec2 uv = vec2(gl_LocalInvocationID.xy) * 0.43 - 1.07;
    vec2 on_edges = vec2(gl_LocalInvocationID.xy) * 0.25 - 0.5;
    results[id][0] = textureLod(repeated, uv, 0.0);
    results[id][1] = textureLodOffset(repeated, uv, 0.0, ivec2(-2, 1));
    results[id][2] = ivec4(textureLod(clamped, on_edges, 0.0));
    results[id][3] = ivec4(textureProjLod(clamped, vec3(uv, 2.0), 0.0));
    results[id][4] = ivec4(textureLod(mirrored, vec3(uv, float(id % 5u) * 0.8 - 0.7), 0.0));
}
