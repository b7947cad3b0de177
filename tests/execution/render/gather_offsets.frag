#version 450
layout(location = 0) in vec4 uv;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 four;
layout(set = 1, binding = 0) uniform sampler2D noise;

void main() {
    // In the middle of four texels, so that rounding cannot select other texels.
    vec2 corner = floor(uv.xy * 16.0) / vec2(32.0, 16.0);
    color = textureGatherOffset(noise, corner, ivec2(uv.zw * 12.0), 1);
    four = textureGatherOffsets(noise, corner, ivec2[](ivec2(1, 2), ivec2(-3, 0), ivec2(0, 5), ivec2(4, -4)), 2);
}
