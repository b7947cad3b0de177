#version 450
layout(location = 0) in vec4 uv;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 gathered;
layout(set = 1, binding = 4) uniform sampler2DShadow spot;
layout(set = 1, binding = 5) uniform sampler2DArrayShadow cascades;
layout(set = 1, binding = 6) uniform samplerCubeShadow point;

void main() {
    color.r = texture(spot, uv.xyz) + 2.0 * textureLod(spot, uv.wzy, 0.0);
    color.g = textureProj(spot, vec4(uv.xyz, uv.w + 0.5)) + 2.0 * textureOffset(spot, uv.xyz, ivec2(2, -1));
    color.b = texture(cascades, vec4(uv.xy, 1.7, uv.z));
    color.a = texture(point, vec4(uv.xyz - 0.5, uv.w));
    gathered = textureGather(spot, uv.xy, uv.z);
}
