#version 450
// workgroups: 4 1 1
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Totals { uint total; int lowest; uint byGroup[]; };
shared uint partial[32];

void main() {
    uint lane = gl_LocalInvocationID.x;
    partial[lane] = source[gl_GlobalInvocationID.x];
    atomicMin(lowest, int(partial[lane] >> 1) - 2000000000);
    for (uint stride = 16u; stride > 0u; stride >>= 1) {
        barrier();
        if (lane < stride) {
            partial[lane] += partial[lane + stride];
        }
    }
    if (lane == 0u) {
        byGroup[gl_WorkGroupID.x] = partial[0];
        atomicAdd(total, partial[0]);
    }
}
