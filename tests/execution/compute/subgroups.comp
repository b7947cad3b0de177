#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
// input: small
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { int inputs[16]; int outputs[16][12]; };

int lanes(uvec4 ballot) { return int(subgroupBallotBitCount(ballot) + 32u * subgroupBallotExclusiveBitCount(ballot)); }

void main() {
    uint id = gl_LocalInvocationIndex;
    int value = inputs[id];
    uvec4 ballot = subgroupBallot(value > 0) | gl_SubgroupEqMask;
    outputs[id][0] = subgroupAdd(value) + subgroupExclusiveAdd(value) * 1000;
    outputs[id][1] = subgroupMin(value) + int(subgroupMax(uint(value))) * 100;
    outputs[id][2] = int(subgroupAny(value > 15)) + 2 * int(subgroupAllEqual(value / 30)) + 4 * int(subgroupXor(value > 0));
    outputs[id][3] = lanes(ballot) + 1024 * int(subgroupBallotInclusiveBitCount(ballot));
    outputs[id][4] = int(subgroupBallotFindLSB(ballot) + 32u * subgroupBallotFindMSB(ballot));
    outputs[id][5] = int(subgroupBallotBitExtract(ballot, 2u)) + 2 * int(subgroupInverseBallot(uvec4(5u, 0u, 0u, 0u)));
    outputs[id][6] = int(gl_SubgroupLtMask.x + gl_SubgroupGeMask.x * 3u + gl_SubgroupGtMask.x * 5u + gl_SubgroupLeMask.x * 7u);
    outputs[id][7] = subgroupShuffleXor(value, 1u) + 100 * subgroupBroadcast(value, 3u);
    outputs[id][8] = subgroupQuadSwapDiagonal(value) + 100 * subgroupQuadBroadcast(value, 2u);
    if (value > 0) outputs[id][9] = subgroupAdd(value) + 1000 * int(subgroupElect());
}
