#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec2 near;
layout(location = 1, component = 2) in vec2 far;
layout(location = 0) out float across;
layout(location = 0, component = 2) out vec2 rest;

void main() {
    gl_Position = position;
    across = near.y;
    rest = far + near;
}
