#version 450
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uvec4 rows[]; };

void main() {
    uint index = gl_LocalInvocationIndex, value = rows[index].x;
    // Each source is in the same group of four invocations, so it exists at any subgroup size.
    uint offset = gl_SubgroupInvocationID & 3u;
    rows[index] = uvec4(
        subgroupShuffleXor(value, value & 3u),
        subgroupShuffleUp(value, offset),
        subgroupShuffleDown(value, 3u - offset),
        subgroupShuffleXor(value, 1u)
    );
}
