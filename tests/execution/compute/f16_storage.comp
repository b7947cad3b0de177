#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 8) in;

// No WGSL array has a stride of 6, so this buffer is read as words, and neighbors share some of them.
layout(binding = 0, scalar) buffer Packed { float16_t first; f16vec3 triples[8]; };
layout(binding = 1) buffer Plain { f16vec2 pairs[8]; };

void main() {
    uint id = gl_LocalInvocationIndex;
    triples[id] = f16vec3(float16_t(id), 0.5hf, -3.0hf) * 1.5hf;
    triples[id][id % 3u] += 8.0hf;
    pairs[id] = triples[id].zx + f16vec2(0.25hf);
    ivec2 exponents;
    pairs[id] = frexp(pairs[id], exponents);
    pairs[id] += f16vec2(exponents);
}
