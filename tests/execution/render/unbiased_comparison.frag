#version 450
layout(location = 0) in vec4 uv;
layout(location = 0) out vec4 color;
layout(set = 1, binding = 4) uniform sampler2DShadow shadow;

void main() {
    color = vec4(texture(shadow, uv.xyz, 0.0), textureGrad(shadow, uv.yzw, vec2(0.0), vec2(0.0)), 0.0, 1.0);
}
