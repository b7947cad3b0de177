#version 450
layout(location = 0) in vec4 uv;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 explicitLevels;
layout(set = 1, binding = 0) uniform sampler2D albedo;

void main() {
    color = texture(albedo, uv.xy * 3.0) + 2.0 * texture(albedo, uv.zw, 1.5);
    color += 3.0 * textureOffset(albedo, uv.yx, ivec2(-3, 2)) + textureProj(albedo, vec3(uv.xy, uv.z + 0.5));
    explicitLevels = textureLod(albedo, uv.xy, uv.z * 3.0) + 2.0 * textureLodOffset(albedo, uv.xy, 1.0, ivec2(1, -2));
    explicitLevels += 3.0 * textureGrad(albedo, uv.xy, vec2(0.1, 0.0), vec2(0.0, 0.2));
}
