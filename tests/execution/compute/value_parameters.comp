#version 450
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer Source { int source[]; };
layout(binding = 1) buffer Target { int target[]; };
struct Range { int low; ivec2 steps[3]; };
int count_bits(int value) {
    int count = 0;
    for (; value > 0; value >>= 1) count += value & 1;
    return count;
}
int get_step(Range range, int index) { return range.low + range.steps[index % 3][index & 1]; }
void accumulate(int amount, inout int total) { total += amount; total += amount; }
int sum_steps(Range range, int count) {
    int total = 0;
    while (count-- > 0) accumulate(get_step(range, count), total);
    return total;
}
void main() {
    int index = int(gl_LocalInvocationIndex), value = source[index] & 0xfff;
    Range range = Range(value, ivec2[](ivec2(1, 2), ivec2(index), ivec2(5, value)));
    int total = count_bits(value) + value;
    accumulate(total, total);
    target[index] = total + sum_steps(range, index);
}
