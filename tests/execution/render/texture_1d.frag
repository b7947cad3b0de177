#version 450
layout(location = 0) in vec4 uv;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 offset;
layout(set = 1, binding = 13) uniform sampler1D ramp;

void main() {
    // The sampler's filters differ, and the two halves of the framebuffer are far from the LOD at which they switch.
    float level = gl_FragCoord.x < 16.0 ? -8.0 : 8.0;
    color.rg = texture(ramp, uv.x, level).rg;
    color.ba = textureGrad(ramp, uv.y, 0.0, -exp2(level / 8.0) / 16.0).ba;
    offset = textureOffset(ramp, uv.z, -3) + textureLodOffset(ramp, uv.w, level, 2);
}
