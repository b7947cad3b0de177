#version 450
// Copies that may and may not be merged: inout arguments, loop-carried values and partly stored vectors.
// input: small
layout(local_size_x = 16) in;
struct Pair { int low; int high; };
layout(binding = 0) buffer Input { ivec4 inputs[32]; Pair pairs[16]; };
layout(binding = 1) buffer Output { ivec4 outputs[16][4]; };
int counter = 0;

int advance(inout int total, int step) { total += step; counter++; return total * 2; }
void exchange(inout int first, inout int second) { int kept = first; first = second + 1; second = kept; }
int get_span(Pair pair, int scale) { return (pair.high - pair.low) * scale; }
int divide(int dividend, int divisor) { return divisor == 0 ? dividend : dividend / divisor; }

void main() {
    uint id = gl_LocalInvocationIndex;
    ivec4 v = inputs[id];
    int a = v.x, b = v.y;
    int sum = advance(a, a) + advance(b, counter) + a;
    sum += advance(sum, 3);
    exchange(a, b);
    outputs[id][0] = ivec4(a, b, sum, get_span(pairs[id], 3) + divide(a, 0));

    int previous = 0, current = 1, last_even = -1;
    for (int step = 0; step < (v.z & 7); step++) {
        int next = previous + current;
        previous = current;
        current = next;
        if ((next & 1) != 0) continue;
        last_even = previous;
        if (next > 7) break;
    }
    outputs[id][1] = ivec4(previous, current, last_even, counter);

    ivec4 w = v;
    w.xy = w.yx * 3;
    if (w.x > 0 && w.z < 5) w.zw = v.xy;
    w.x = w.y;
    w.y = w.x + w.z;
    w.z = w.y;
    w.w = 1;
    outputs[id][2].wzyx = w;
    outputs[id][3].xz = w.yz;
}
