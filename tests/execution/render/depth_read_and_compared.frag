#version 450
layout(location = 0) in vec4 uv;
layout(location = 0) out vec4 color;
layout(set = 1, binding = 9) uniform texture2D depths;
layout(set = 1, binding = 11) uniform sampler blocky;
layout(set = 1, binding = 12) uniform samplerShadow farther;

void main() {
    color.r = texture(sampler2DShadow(depths, farther), uv.xyz);
    color.g = texture(sampler2D(depths, blocky), uv.xy).r;
    color.b = texelFetch(sampler2D(depths, blocky), ivec2(gl_FragCoord.xy) / 4, 0).r;
    color.a = textureLod(sampler2D(depths, blocky), uv.zw, 0.0).r;
}
