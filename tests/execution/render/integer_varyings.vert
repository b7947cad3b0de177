#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(location = 0) in vec4 position;
layout(location = 3) in ivec4 numbers;
layout(location = 0) flat out ivec2 small; // Mesa cannot compile a 16-bit integer varying.
layout(location = 1) flat out i64vec3 large;
layout(location = 3) flat out uint64_t single;

void main() {
    gl_Position = position;
    small = i16vec2(numbers.xy * 12345);
    large = i64vec3(numbers.xyz) * 0x123456789l;
    single = uint64_t(numbers.w) << 40;
}
