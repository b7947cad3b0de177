#version 450
// constants: 2=-11
layout(constant_id = 0) const int Count = 7;
layout(constant_id = 1) const uint Bits = 2;
layout(constant_id = 2) const int Turn = 1;
layout(binding = 0) buffer Data { int v[]; };

const ivec2 Remainders = ivec2(Count, -Count) % ivec2(5);
const uint Mask = uint(-64 >> Bits);
int rows[Remainders.y];
int columns[(Mask >> 28) + 1];

void main() {
    rows[2] = v[0];
    columns[15] = v[1];
    v[0] = rows[2] + columns[15];
    v[1] = int(Mask);
    v[2] = Turn % 4;
}
