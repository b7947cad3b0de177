#version 450
// Branches that become `select`, `&&` or `||`, those that must not, and the returns that spirv-opt merges.
// input: small
layout(local_size_x = 16) in;
layout(binding = 0) buffer Input { ivec4 inputs[64]; };
layout(binding = 1) buffer Output { ivec4 outputs[16][4]; };
shared int exchanged[16];
int call_count = 0;

bool is_odd(int number) { call_count++; return (number & 1) != 0; }

int classify(int a, int b) {
    if (a < -10) return 1;
    if (a > 0) {
        if (b > a) return 2;
        b += a;
    }
    for (int step = 0; step < 4; step++) {
        if (b + step == 3) return 10 + step;
    }
    return b;
}

void main() {
    uint id = gl_LocalInvocationIndex;
    ivec4 v = inputs[id];
    int picked;
    if (v.x > v.y) picked = v.z + 1; else picked = -v.w;
    int doubled = v.x;
    if (v.y > 0) doubled = doubled * 2;
    bool both, either, neither, implied;
    if (v.x > 0) both = is_odd(v.y); else both = false;
    if (v.y > 0) either = true; else either = is_odd(v.z);
    if (v.z > 0) neither = false; else neither = v.w < 0;
    if (v.w > 0) implied = v.x < 0; else implied = true;
    outputs[id][0] = ivec4(picked, doubled, v.y != 0 ? abs(v.x) / abs(v.y) : 7, call_count);
    outputs[id][1] = ivec4(both, either, neither, implied);

    exchanged[id] = classify(v.x, v.y);
    barrier();
    outputs[id][2] = ivec4(exchanged[15 - id]);
    if (v.z > 10) return;
    outputs[id][3].x = classify(v.z, v.w);
    if (v.w > 0) {
        if (v.x > 0) return;
        outputs[id][3].y = 5;
    }
    outputs[id][3].z = 6;
}
