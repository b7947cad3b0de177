#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_int16 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
// target: vulkan1.2
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { int64_t inputs[8]; int64_t outputs[][4]; };

void main() {
    uint id = gl_LocalInvocationIndex;
    int64_t wide = inputs[id + 4];
    outputs[0][id] = subgroupAdd(wide);
    outputs[1][id] = subgroupInclusiveMul(wide);
    outputs[2][id] = subgroupMin(wide);
    outputs[3][id] = subgroupExclusiveMax(wide);
    outputs[4][id] = int64_t(subgroupMax(uint64_t(wide)));
    outputs[5][id] = subgroupExclusiveAnd(wide);
    outputs[6][id] = subgroupShuffleXor(i64vec2(1, wide), 1).y;
    outputs[7][id] = int64_t(subgroupAllEqual(i64vec2(7, wide << 32))) + 2 * int64_t(subgroupAllEqual(inputs[0]));
    outputs[8][id] = subgroupAdd(int8_t(wide));
    outputs[9][id] = subgroupInclusiveMul(uint16_t(wide));
    outputs[10][id] = subgroupExclusiveMin(int16_t(wide));
    outputs[11][id] = subgroupExclusiveAdd(wide);
}
