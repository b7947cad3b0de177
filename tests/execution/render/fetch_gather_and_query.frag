#version 450
layout(location = 0) in vec4 uv;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 sizes;
layout(set = 1, binding = 0) uniform sampler2D albedo;
layout(set = 1, binding = 1) uniform sampler2DArray layers;
layout(set = 1, binding = 7) uniform isampler2D materials;

void main() {
    ivec2 texel = ivec2(gl_FragCoord.xy) / 8;
    color = texelFetch(albedo, texel, 1) + 2.0 * texelFetchOffset(albedo, texel, 0, ivec2(5, 3));
    color += texelFetch(layers, ivec3(texel, 2), 0) + vec4(texelFetch(materials, texel, 0));
    color += 3.0 * textureGather(albedo, uv.xy, 2) + textureGatherOffset(albedo, uv.xy, ivec2(1, -1));
    sizes = vec4(textureSize(layers, 1), textureQueryLevels(albedo)) + 10.0 * vec4(textureSize(albedo, 2), 0, 0);
}
