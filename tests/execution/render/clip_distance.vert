#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 coordinates;
layout(location = 0) out vec4 uv;
out gl_PerVertex {
    invariant vec4 gl_Position;
    float gl_ClipDistance[2];
};

void main() {
    uv = coordinates;
    gl_Position = position;
    gl_ClipDistance[0] = position.x + 0.5;
    gl_ClipDistance[1] = 0.6 - position.y;
}
