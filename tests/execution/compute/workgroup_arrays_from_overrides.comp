#version 460
// constants: 0=16
// SpecId 0 has the default 1 in the workgroup size, and 64 in WIDTH.
layout(local_size_x_id = 0) in;
layout(constant_id = 0) const uint WIDTH = 64;
layout(binding = 0) buffer Data { uint words[]; };

shared uint row[WIDTH];
shared uint counters[WIDTH / 4];
shared uint grid[3][WIDTH][2];

void main() {
    uint index = gl_LocalInvocationIndex, mirrored = WIDTH - 1 - index;
    row[index] = words[index];
    for (uint layer = 0; layer < 3; layer++) {
        grid[layer][index] = uint[](words[index] + layer, index);
    }
    if (index < WIDTH / 4) {
        counters[index] = 0;
    }
    barrier();
    atomicAdd(counters[index / 4], row[mirrored]);
    barrier();
    words[index] = row[mirrored] ^ counters[index / 4];
    words[64 + index] = grid[0][mirrored][0] + grid[2][3][1] + grid[index % 3][mirrored][0] + grid[0][1][0];
    if (WIDTH > 40) {
        words[128] = row[40];
    }
}
