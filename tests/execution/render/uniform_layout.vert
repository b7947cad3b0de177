#version 450
layout(location = 0) in vec4 position;
layout(location = 0) out vec4 uv;
layout(binding = 0, std140) uniform Camera {
    layout(row_major) mat4 view;
    mat2 spin;
    float weights[6];
    layout(row_major) mat3x2 skew;
} camera;
layout(binding = 1, std430) readonly buffer Palette { vec3 entries[]; } palette;

void main() {
    vec3 entry = palette.entries[gl_VertexIndex + 6 * gl_InstanceIndex];
    uv = vec4(camera.spin * entry.xy, camera.skew * entry) + camera.weights[gl_VertexIndex];
    gl_Position = camera.view * position;
    gl_Position.x += 0.25 * float(gl_InstanceIndex);
}
