#version 450
// input: small
// workgroups: 2 3 1
layout(local_size_x = 8) in;

layout(binding = 0) buffer Data { int counts[4]; int values[]; };
shared int lanes[8];

struct Thread { uvec3 group; uint lane; };
int round_count, round_index;

void rotate(uint lane, int increment) {
    int next = lanes[(lane + 1u) % 8u];
    barrier();
    lanes[lane] = next * 3 + increment;
    barrier();
}

Thread get_thread() { return Thread(gl_WorkGroupID, gl_LocalInvocationIndex); }
uint add_one(uint value) { return value + 1u; }
void begin_rounds() { round_count = (counts[0] & 3) + 1; round_index = 0; }
void end_round() { round_index++; }
bool rotate_if_odd(Thread thread) {
    if ((thread.group.y & 1u) == 0u) return false;
    rotate(thread.lane, 1);
    return true;
}

void main() {
    Thread thread = get_thread();
    uint lane = add_one(thread.lane) - 1u;
    uint slot = gl_GlobalInvocationID.y * 16u + gl_GlobalInvocationID.x;
    lanes[lane] = values[slot];
    barrier();

    // A struct member, in a callee and behind a short circuit.
    if (thread.group.x == 0u && rotate_if_odd(thread)) rotate(lane, 2);
    // A vector component, through a function that is also called with a non-uniform argument.
    uvec2 pair = uvec2(lane, thread.group.x);
    for (uint i = 0u; i < add_one(pair.yx.x); i++) rotate(lane, 3);
    // A dimension whose local size is 1.
    ivec3 position = ivec3(gl_GlobalInvocationID) * 2;
    switch (position.y) {
        case 2: rotate(lane, 4);
        case 4: rotate(lane, 5); break;
        default: break;
    }
    // Private variables that callees set.
    for (begin_rounds(); round_index < round_count; end_round()) rotate(lane, round_index);
    // Bounds that both include the invocation's index.
    for (uint i = lane; i < uint(counts[1] & 15) + lane + 9u; i += 8u) rotate(lane, int(i));
    for (int i = int(lane) * 2; i != 2 * int(gl_LocalInvocationID.x) + 3; i++) rotate(lane, i);
    values[slot] = lanes[lane];
}
