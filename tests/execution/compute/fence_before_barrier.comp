#version 450
// input: small
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { int v[]; };
shared uint used;
shared int odd[8];
void main() {
    uint lane = gl_LocalInvocationIndex;
    if (lane == 7) {
        used = 0;
        memoryBarrierShared();
    }
    barrier();
    if ((v[lane] & 1) == 1) odd[atomicAdd(used, 1)] = v[lane];
    barrier();
    for (uint at = 0; at < used; at++) v[lane + 8] += odd[at];
}
