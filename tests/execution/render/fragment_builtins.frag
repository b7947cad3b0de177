#version 450
layout(location = 0) in vec4 uv;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 facing;

void main() {
    color = gl_FragCoord;
    facing = gl_FrontFacing ? uv : -uv;
}
