#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_clustered : require
// input: small
layout(local_size_x = 14) in;
layout(binding = 0) buffer Data { int inputs[16]; int outputs[14][17]; };

int digits(ivec2 pair) { return pair.x + 100 * pair.y; }

void main() {
    uint id = gl_LocalInvocationIndex;
    int value = inputs[id];
    outputs[id][0] = subgroupInclusiveMin(value);
    outputs[id][1] = subgroupExclusiveMax(value);
    outputs[id][2] = int(subgroupExclusiveMin(uint(value)) + 3u * subgroupExclusiveMax(uint(value)));
    outputs[id][3] = subgroupExclusiveAnd(value | 9) + 100 * subgroupInclusiveOr(value & 22);
    outputs[id][4] = digits(subgroupInclusiveXor(ivec2(value, id)));
    outputs[id][5] = int(subgroupExclusiveAnd(value > -15)) + 2 * int(subgroupInclusiveXor(bvec2(value > 0, true)).x);
    outputs[id][6] = floatBitsToInt(subgroupExclusiveMin(float(value)));
    outputs[id][7] = floatBitsToInt(subgroupExclusiveMax(vec2(id, value)).y);
    outputs[id][8] = subgroupClusteredAdd(value, 4u) + 100 * subgroupClusteredAdd(value, 1u);
    outputs[id][9] = int(subgroupClusteredMul(float(value), 2u));
    outputs[id][10] = digits(subgroupClusteredMax(ivec2(value, -value), 4u));
    outputs[id][11] = int(subgroupClusteredOr(value > 8, 2u)) + 2 * subgroupClusteredAnd(value, 2u);
    if (value % 3 != 0) {
        outputs[id][12] = subgroupExclusiveMin(value);
        outputs[id][13] = subgroupClusteredAdd(value, 2u);
        outputs[id][14] = int(subgroupClusteredMin(float(value), 4u));
    }
    for (int turn = 0; turn < (value & 3); turn++) outputs[id][15] += subgroupInclusiveMax(value + turn);
}
