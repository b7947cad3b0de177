#version 450
#extension GL_EXT_scalar_block_layout : require
// input: small
layout(local_size_x = 4) in;

layout(binding = 0) buffer Words { int words[]; };
layout(binding = 0, scalar) buffer Triples { int count; ivec3 triples[]; };

void main() {
    uint id = gl_LocalInvocationIndex;
    triples[id + 20u] = triples[id].zxy + ivec3(words.length(), triples.length(), words[id * 2u]);
    atomicMin(words[200], triples[id][id % 3u]);
}
