#version 450
// constants: 0=-7 1=30 2=0 3=40
layout(constant_id = 0) const int Signed = 1;
layout(constant_id = 1) const uint Bits = 1;
layout(constant_id = 2) const int Zero = 1;
layout(constant_id = 3) const uint Wide = 1;
layout(binding = 0) buffer Data { int v[]; };
void main() {
    v[0] = Signed << Bits;
    v[1] = Signed << 31;
    v[2] = int(Bits << 30);
    v[3] = 3 << Bits;
    v[4] = -64 >> Bits;
    v[5] = 100 / Signed;
    v[6] = int(100u / Bits + 100u % Bits);
    v[7] = Zero != 0 ? Signed / Zero : 1;
    v[8] = Wide < 32 ? (1 << Wide) + (Signed >> Wide) : 1;
    v[9] = (ivec2(Signed, 5) << uvec2(Bits, 2)).x + (ivec2(50, Signed) / ivec2(Signed, 2)).x;
}
