#version 450
layout(location = 0) in vec4 uv;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 explicitLevels;
layout(set = 1, binding = 1) uniform sampler2DArray layers;
layout(set = 1, binding = 2) uniform samplerCube sky;
layout(set = 1, binding = 3) uniform sampler3D volume;

void main() {
    // The layer is rounded, not truncated, and is clamped at both ends.
    float layer = floor(gl_FragCoord.x / 4.0) * 0.7 - 1.3;
    color = texture(layers, vec3(uv.xy, layer)) + 2.0 * texture(sky, uv.xyz - 0.5) + 3.0 * texture(volume, uv.zyx);
    explicitLevels = textureLod(layers, vec3(uv.zw, 1.6), 1.0) + 2.0 * textureLod(sky, uv.wzy - 0.5, 0.5);
}
