#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_scalar_block_layout : require
// target: vulkan1.2
// Neighboring invocations write different bytes of each word.
layout(local_size_x = 8) in;

struct Block { uint16_t scale; uint8_t quants[4]; };
struct Pair { int8_t low; int16_t high; };
layout(binding = 0, scalar) readonly buffer Source { uint count; Block blocks[8]; i8vec3 triples[8]; Pair pairs[]; } source;
layout(binding = 1, scalar) buffer Target {
    uint total;
    float16_t weight;
    int8_t flag;
    Block blocks[8];
    u8vec4 colors[8];
    i16vec4 offsets[8];
    i8vec3 triples[8];
    Pair pairs[8];
    int64_t sums[8];
    uint8_t tail[];
} target;
layout(binding = 2) uniform Constants { uint8_t bias; i16vec4 scales; int16_t table[3]; u64vec2 seeds; } constants;
layout(push_constant) uniform Push { int8_t a; uint16_t b; uint c; u16vec4 d; int64_t e; } push;

void main() {
    uint id = gl_LocalInvocationIndex;
    Block block = source.blocks[7 - id];
    block.quants[id % 4] += constants.bias;
    target.blocks[id] = block;
    target.colors[id] = target.colors[id].wzyx + uint8_t(push.a);
    target.offsets[id] = constants.scales * constants.table[id % 3] + i16vec4(push.d);
    target.triples[id] = source.triples[id].zxy;
    target.triples[id][id % 3] >>= 1;
    target.pairs[id] = Pair(source.pairs[id].low / int8_t(3), int16_t(source.pairs[id].low));
    target.sums[id] += int64_t(constants.seeds[id & 1]) + push.e + push.b + source.pairs[id].high;
    target.tail[2 * id + 1] = uint8_t(target.tail.length() + source.pairs.length() + push.c);
    atomicAdd(target.total, uint(block.scale));
    if (id == 0) target.weight = float16_t(1.5);
    if (id == 1) target.flag = int8_t(-2);
}
