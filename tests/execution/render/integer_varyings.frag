#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(location = 0) flat in ivec2 small;
layout(location = 1) flat in i64vec3 large;
layout(location = 3) flat in uint64_t single;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(vec3((large >> 28) & 255l) + vec3(small >> 8, 0), float(single >> 36 & 255ul)) / 256.0;
}
