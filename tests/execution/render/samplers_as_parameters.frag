#version 450
layout(location = 0) in vec4 uv;
layout(location = 0) out vec4 color;
layout(set = 1, binding = 0) uniform sampler2D albedo;
layout(set = 1, binding = 4) uniform sampler2DShadow shadow;
layout(set = 1, binding = 8) uniform texture2D image;
layout(set = 1, binding = 10) uniform sampler mirrored;

vec4 tap(sampler2D source, vec2 at) {
    return texture(source, at);
}

vec4 blur(vec2 at, sampler2D source) {
    return tap(source, at) + tap(source, at + 0.1);
}

vec4 tapApart(texture2D source, sampler filtering, vec2 at) {
    return texture(sampler2D(source, filtering), at);
}

float lit(sampler2DShadow map) {
    return texture(map, uv.xyz);
}

void main() {
    color = blur(uv.xy, albedo) + tapApart(image, mirrored, uv.zw) * lit(shadow);
}
