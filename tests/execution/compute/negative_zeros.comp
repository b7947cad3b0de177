#version 450
// flags: --spec 0=-0.0
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(constant_id = 0) const float Fixed = -0.0;
layout(binding = 0) buffer Data { uint v[]; };
const float table[3] = float[](1.0, -0.0, 0.0);
vec2 global = vec2(0.0, -0.0);
void main() {
    uint one = v[1];
    float zero = 0.0;
    uint sign = 0x80000000u;
    v[8] = floatBitsToUint(one == 1 ? -0.0 : 1.0);
    v[9] = floatBitsToUint(table[one]);
    v[10] = floatBitsToUint(global[one]);
    v[11] = floatBitsToUint(one == 1 ? -zero : 1.0);
    v[12] = floatBitsToUint(one == 1 ? uintBitsToFloat(sign) : 1.0);
    v[13] = floatBitsToUint(float(one == 1 ? -0.0hf : 1.0hf));
    v[14] = floatBitsToUint(one == 1 ? Fixed : 1.0);
}
