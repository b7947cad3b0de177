#version 450
// input: small
layout(local_size_x = 16) in;

struct Bin { int low; uint total; ivec2 pair; float weight; };
layout(binding = 0) buffer Data { Bin bins[4]; Bin copy; uint owner; uint winners; int values[]; };
shared Bin scratch;
shared uint counts[4];

void main() {
    uint id = gl_LocalInvocationIndex;
    if (id == 0u) { scratch = bins[3]; owner = 0u; winners = 0u; }
    if (id < 4u) counts[id] = 0u;
    memoryBarrierBuffer();
    barrier();

    int value = values[id];
    atomicMin(bins[id % 3u].low, value);
    atomicAdd(bins[id % 3u].total, uint(value));
    atomicXor(bins[1].pair.y, value << 3);
    atomicMax(scratch.low, value);
    atomicOr(counts[value & 3], 1u << id);
    if (atomicCompSwap(owner, 0u, 77u) == 0u) atomicAdd(winners, 1u);
    memoryBarrierBuffer();
    barrier();

    if (id == 0u) { copy = scratch; copy.total += counts[1]; }
}
