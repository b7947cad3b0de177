#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Results { vec4 results[3][4][6]; };
layout(binding = 1) uniform sampler2D combined[3];
layout(binding = 2) uniform texture2D plain[2];
layout(binding = 3) uniform sampler samplers[2];
layout(binding = 4) uniform sampler2DShadow shadows[2];

vec4 coarse(sampler2D one, vec2 uv) { return textureLod(one, uv, 1.0); }
vec4 gathered(sampler2D all[3], uint which, vec2 uv) { return textureGather(all[which], uv, 1); }

void main() {
    uint id = gl_LocalInvocationIndex, which = gl_WorkGroupID.x;
    vec2 uv = vec2(id, 3u - id) * 0.4375 - 0.15625;
    results[which][id][0] = textureLod(combined[which], uv, 0.0);
    results[which][id][1] = textureLod(sampler2D(plain[which % 2u], samplers[which / 2u]), uv, 0.0);
    results[which][id][2] = coarse(combined[2u - which], uv) + coarse(combined[1], uv);
    results[which][id][3] = gathered(combined, which, uv);
    results[which][id][4] = vec4(textureSize(combined[which], 0), texelFetch(combined[which], ivec2(id, 1), 0).xy);
    results[which][id][5] = textureGather(shadows[which % 2u], uv, 0.5);
}
