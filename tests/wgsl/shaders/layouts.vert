#version 450
layout(location = 0) in mat2x4 placement;
layout(location = 0) out float shades[2];
layout(binding = 0, std140) uniform Scene { layout(row_major) mat4 view; mat2 twist; float weights[2]; };
layout(binding = 1) buffer Offsets { layout(offset = 16) vec2 offsets[]; };

void main() {
    gl_Position = view * (placement * (twist * offsets[gl_VertexIndex]));
    gl_PointSize = 1.0;
    shades = weights;
}
