#version 450
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer In { ivec2 inputs[]; };
layout(binding = 1) buffer Out { uvec2 outputs[16][8]; };

void main() {
    uint id = gl_LocalInvocationIndex;
    ivec2 a = inputs[id], b = inputs[(id * 5u + 1u) % 16u];
    uvec2 carry, borrow, high, low;
    ivec2 signedHigh, signedLow;
    outputs[id][0] = uaddCarry(uvec2(a), uvec2(b), carry) + carry * 7u;
    outputs[id][1] = usubBorrow(uvec2(a), uvec2(b), borrow) + borrow * 7u;
    umulExtended(uvec2(a), uvec2(b), high, low);
    imulExtended(a, b, signedHigh, signedLow);
    outputs[id][2] = high + low * 3u;
    outputs[id][3] = uvec2(signedHigh + signedLow * 3);
    outputs[id][4] = uvec2(findMSB(a) + findMSB(uvec2(b)) * 64 + findLSB(a) * 4096 + bitCount(b) * 262144);
    outputs[id][5] = uvec2(bitfieldExtract(a, b.x & 15, b.y & 15)) ^ bitfieldExtract(uvec2(b), 3, 29);
    outputs[id][6] = uvec2(bitfieldInsert(a, bitfieldReverse(b), int(id), 7));
    outputs[id][7] = uvec2(clamp(a, -1000, 1000) * sign(b) + (a >> (b & 31))) + (uvec2(a) >> 7);
}
