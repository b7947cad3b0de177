#version 450
// input: small
// workgroups: 2 3 1
// constants: 0=-6 1=2.5 2=true
layout(local_size_x = 4) in;
layout(constant_id = 0) const int SCALE = 1;
layout(constant_id = 1) const float GAIN = 1.0;
layout(constant_id = 2) const bool NEGATE = false;
const int DOUBLED = SCALE * 2;

layout(push_constant) uniform Push { int bias; layout(offset = 16) ivec2 pair; };
layout(binding = 0) uniform Settings { ivec4 weights; };
layout(set = 1, binding = 3) readonly buffer Source { int source[]; };
layout(binding = 1) writeonly buffer Results { int results[]; };

void main() {
    uint index = gl_GlobalInvocationID.y * gl_NumWorkGroups.x * gl_WorkGroupSize.x + gl_GlobalInvocationID.x;
    int value = source[index] * DOUBLED + bias + pair.y * weights[index % 4u] + int(GAIN * 4.0);
    results[index] = NEGATE ? -value : value;
}
