#version 450
// constants: 0=1e30 1=100000
// input: floats
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(constant_id = 0) const float Far = 100.0;
layout(constant_id = 1) const int Count = 4;
layout(binding = 0) buffer Data { float v[]; };
void main() {
    v[0] = v[8] < Far * Far ? 1.0 : 2.0;
    v[1] = v[8] < dot(vec2(Far), vec2(Far, 1.0)) ? 1.0 : 2.0;
    v[2] = float(Far < 1000.0 ? float16_t(Far) : 1.0hf);
    v[3] = float(Count < 1000 ? float16_t(Count) : 1.0hf);
    v[4] = Far < 1000.0 ? float(packHalf2x16(vec2(Far))) : 1.0;
}
