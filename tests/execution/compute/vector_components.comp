#version 460
// input: small
layout(local_size_x = 4) in;
struct Item { ivec3 position; int mass; uvec2 range; };
layout(binding = 0) buffer Data {
    ivec4 lanes;
    ivec3 triples[3];
    Item items[2];
    mat4 columns;
    layout(row_major) mat4x3 rows;
    mat3 padded;
} data;
layout(binding = 1) buffer Copy { ivec4 lanes; Item items[2]; mat4 columns; mat4x3 rows; ivec4 scratch; int flag; } copy;
shared ivec4 scratch;
shared bvec4 flags;
shared mat4 tile;

void main() {
    uint lane = gl_LocalInvocationIndex;
    data.lanes[lane] += int(lane);
    data.columns[1][lane] = float(lane);
    data.rows[lane] = vec3(lane, 1, 2);
    if (lane < 3) {
        data.triples[2][lane] *= 3;
        data.items[1].position[lane] = 7 - int(lane);
        data.padded[2][lane] = 5.0;
    }
    scratch[lane] = data.lanes[lane];
    flags[lane] = lane == 2;
    for (int column = 0; column < 4; column++) tile[column][lane] = float(column) - float(lane);
    memoryBarrierBuffer();
    barrier();
    if (lane == 0) {
        copy.lanes = data.lanes;
        copy.items = data.items;
        copy.columns = tile;
        copy.rows = data.rows;
        copy.scratch = scratch;
        copy.flag = int(flags.z) + 2 * int(all(flags));
    }
}
