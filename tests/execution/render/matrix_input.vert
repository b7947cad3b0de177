#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 attributes[2];
layout(location = 4) in mat4 model;
layout(location = 0) out vec4 uv;

void main() {
    uv = attributes[gl_InstanceIndex] + vec4(transpose(inverse(mat3(model))) * attributes[1].xyz, model[2][1]);
    gl_Position = model * position;
}
