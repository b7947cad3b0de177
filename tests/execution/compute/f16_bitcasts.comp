#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
// target: vulkan1.2
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uvec2 words[8]; uint64_t packed[8]; uint halves[8]; i16vec4 patterns[8]; };

void main() {
    uint id = gl_LocalInvocationIndex;
    // Clearing one bit of each exponent excludes infinities and NaNs, and setting another excludes subnormals.
    uvec2 bits = words[id] & 0xbfffbfffu | 0x04000400u;
    f16vec4 value = f16vec4(unpackFloat2x16(bits.x), unpackFloat2x16(bits.y));
    words[id] = uvec2(packFloat2x16(-value.wx), packFloat2x16(abs(value.yz)));
    packed[id] = pack64(float16BitsToUint16(value.wzyx));
    halves[id] = uint(float16BitsToInt16(-uint16BitsToFloat16(uint16_t(bits.x))));
    patterns[id].xyz = float16BitsToInt16(-int16BitsToFloat16(float16BitsToInt16(value.xyz)));
}
