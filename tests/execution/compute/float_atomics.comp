#version 450
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
#extension GL_KHR_memory_scope_semantics : require
// input: floats
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { float total; float least; float most; float swapped; vec2 centre; float v[]; };
shared float tally;

void main() {
    uint id = gl_LocalInvocationIndex;
    if (id == 0) {
        tally = 0.5;
        v[16] = atomicExchange(swapped, 2.5);
        v[17] = atomicAdd(v[18], 1.0) + atomicLoad(v[19], gl_ScopeDevice, 0, 0);
    }
    barrier();
    float own = v[id];
    atomicAdd(total, own);
    atomicAdd(centre[id % 2], own);
    atomicMin(least, own);
    atomicMax(most, own);
    atomicAdd(tally, own);
    barrier();
    v[id] = tally;
}
