#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 coordinates;
layout(location = 0) out vec4 uv;

void main() {
    uv = coordinates;
    gl_Position = position;
}
