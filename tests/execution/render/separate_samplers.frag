#version 450
layout(location = 0) in vec4 uv;
layout(location = 0) out vec4 color;
layout(set = 1, binding = 8) uniform texture2D image;
layout(set = 1, binding = 10) uniform sampler mirrored;
layout(set = 1, binding = 11) uniform sampler blocky;

void main() {
    color = texture(sampler2D(image, mirrored), uv.xy * 3.0) + 2.0 * texture(sampler2D(image, blocky), uv.zw * 1.5);
}
