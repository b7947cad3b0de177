#version 450
#extension GL_KHR_shader_subgroup_rotate : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uint inputs[16]; uint outputs[16][4]; };

void main() {
    uint id = gl_LocalInvocationIndex, value = inputs[id];
    outputs[id][0] = subgroupRotate(value, 3u);
    outputs[id][1] = subgroupRotate(uvec2(id, value), inputs[6] / 16u).y;
    outputs[id][2] = subgroupClusteredRotate(value, 3u, 4u);
    outputs[id][3] = uint(subgroupClusteredRotate(value > 40u, 1u, 2u));
}
