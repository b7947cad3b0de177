#version 450
layout(location = 0) in vec4 uv;
layout(location = 0) out vec4 color;
layout(push_constant) uniform Material {
    layout(offset = 32) vec3 tint;
    float opacity;
    layout(offset = 56) vec2 glow;
} material;

void main() {
    color = uv * vec4(material.tint, material.opacity) + material.glow.xyxy;
}
