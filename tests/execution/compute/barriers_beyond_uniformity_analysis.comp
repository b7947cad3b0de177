#version 450
// input: small
// workgroups: 2 1 1
layout(local_size_x = 8) in;

struct Plan { int rounds; float scale; };
layout(binding = 0) buffer Data { Plan plan; int values[]; };
shared int lanes[8];
shared bool again;

int rounds() { return (plan.rounds & 3) + int(gl_WorkGroupID.x); }

void rotate(uint id, int times) {
    for (int turn = 0; turn < times; turn++) {
        int next = lanes[(id + 1u) % 8u];
        barrier();
        lanes[id] = next * 3 + turn;
        barrier();
    }
}

void main() {
    uint id = gl_LocalInvocationIndex;
    // This variable differs between invocations now, but not by the time that it bounds a loop.
    int count = int(id);
    lanes[id] = values[gl_GlobalInvocationID.x] + count;
    barrier();
    count = rounds();
    rotate(id, count + 1);
    Plan copy = plan;
    rotate(id, copy.rounds & 1);
    do {
        rotate(id, 1);
        if (id == 0u) again = (lanes[0] & 3) == 1 && ++count < 9;
        barrier();
    } while (again);
    values[gl_GlobalInvocationID.x] = lanes[id];
}
