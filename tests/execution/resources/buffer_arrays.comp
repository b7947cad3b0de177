#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Bin { uint total; uint words[]; } bins[3];
layout(binding = 1) uniform Weights { uvec4 scale; uint steps[4]; } weights[2];

uint weighted(uint bin, uint at) { return bins[bin].words[at] * weights[bin % 2u].scale[at]; }

void main() {
    uint id = gl_LocalInvocationIndex, bin = gl_WorkGroupID.x;
    bins[(bin + 1u) % 3u].words[4u + id] = weighted(bin, id) + weights[1].steps[id];
    bins[bin].words[8u + id] += uint(bins[2u - bin].words.length());
    atomicAdd(bins[bin].total, id + bin);
    for (int other = 0; other < 3; other++) atomicXor(bins[other].words[12], weights[other / 2].steps[id] << bin);
}
