#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
// target: vulkan1.2
// constants: 0=-3
// flags: --spec 2=0x100000003
layout(local_size_x = 8) in;
layout(constant_id = 0) const int OFFSET = 1;
layout(constant_id = 1) const int16_t STEP = -300s;
layout(constant_id = 2) const uint64_t MODULUS = 0x100000003ul;
const int8_t SMALL = int8_t(OFFSET * 50) + int8_t(STEP);
const int64_t LARGE = int64_t(OFFSET) * 0x123456789l;
const uint LENGTH = uint(MODULUS / 0x40000000ul);
const i64vec2 TABLE[2] = { i64vec2(-1, 1l << 40), i64vec2(5, -(1l << 33)) };
layout(binding = 0) buffer Data { uint64_t inputs[16]; i64vec3 vectors[8]; int64_t outputs[8]; };

shared u8vec4 bytes[2];
shared u64vec2 pairs[4];
int16_t accumulator = STEP;

int64_t classify(int64_t value, inout u64vec3 state) {
    state[uint(value) % 3] ^= uint64_t(value);
    return value < 0 ? -value : value >> 3;
}

void main() {
    uint id = gl_LocalInvocationIndex;
    bytes[id / 4][id % 4] = uint8_t(inputs[id]);
    pairs[id / 2][id % 2] = inputs[id + 8] % MODULUS;
    barrier();
    uint8_t history[LENGTH];
    for (uint8_t i = uint8_t(254); i != uint8_t(2); i++) history[i & uint8_t(3)] = bytes[id & 1][i % uint8_t(4)] * i;
    accumulator *= int16_t(history[id % LENGTH]) + SMALL;
    u64vec3 state = u64vec3(pairs[3 - id / 2], pack32(bytes[1]));
    outputs[id] = classify(int64_t(inputs[id]), state) + accumulator + LARGE + TABLE[id & 1][id >> 2];
    vectors[id] = mix(vectors[id].zyx, i64vec3(state), lessThan(state, u64vec3(inputs[id + 4])));
}
