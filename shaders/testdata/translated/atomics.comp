// Float atomics with no compare-and-swap.
#version 450
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
layout(local_size_x = 64) in;
buffer Data { float stats[3]; float x[]; };

void main() {
    float mine = x[gl_GlobalInvocationID.x];
    atomicAdd(stats[0], mine);
    atomicMin(stats[1], mine);
    atomicMax(stats[2], mine);
}
