#version 450
// input: small
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { int v[]; };
layout(binding = 1) uniform Settings { int passes; };
shared int ring[8];
int pass_count = (passes & 3) + 1;

int neighbor(uint lane, int own) {
    ring[lane] = own;
    barrier();
    int next = ring[(lane + 1) % 8];
    barrier();
    return next;
}

void bounded_by_a_global(uint lane) {
    for (int pass = 0; pass < pass_count; pass++) v[lane + 8] += neighbor(lane, v[lane + 8]);
}

void main() {
    uint lane = gl_LocalInvocationIndex;
    for (int pass = 0; pass < 4; pass++) {
        int next = neighbor(lane, v[lane]);
        if (next % 2 == 0) continue;
        for (int step = 0; step < 3; step++) {
            if (step == next) continue;
            v[lane] += step;
        }
        if (next > 10) continue;
        v[lane] -= next;
    }
    pass_count += 1;
    bounded_by_a_global(lane);
}
