#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec2 coordinates;
layout(location = 0) out vec4 uv;
layout(set = 1, binding = 0) uniform sampler2D heights;

void main() {
    uv = texture(heights, coordinates) + textureLod(heights, coordinates, 2.0);
    gl_Position = position;
    gl_PointSize = 1.0;
}
