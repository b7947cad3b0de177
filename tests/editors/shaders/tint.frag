#version 450

layout(location = 0) in vec4 colour;
layout(location = 0) out vec4 tinted;
layout(binding = 0) uniform Tint { float strength; } tint;

void main() {
    tinted = colour * tint.strength;
}
