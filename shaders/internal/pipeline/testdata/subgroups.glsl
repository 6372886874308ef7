#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 64) in;
buffer B { float y[]; };
void main() {
    if (gl_SubgroupInvocationID < 5u) y[gl_SubgroupID] = subgroupAdd(1.0);
}
// ---- after the pass
buffer B { float y[]; };
shared uint exchanged[80];

uint emulated_SubgroupInvocationID() {
    return gl_LocalInvocationIndex & 31u;
}

float join_lanes(float x) {
    uint quad = gl_LocalInvocationIndex & 0xfffffffcu;
    uint base = gl_LocalInvocationIndex & 0xffffffe0u;
    exchanged[gl_LocalInvocationIndex] = floatBitsToUint(x);
    barrier();
    float lanes0 = uintBitsToFloat(exchanged[quad]);
    float lanes1 = uintBitsToFloat(exchanged[quad + 1u]);
    float lanes2 = uintBitsToFloat(exchanged[quad + 2u]);
    float lanes3 = uintBitsToFloat(exchanged[quad + 3u]);
    if (gl_LocalInvocationIndex == quad) {
        exchanged[64u + gl_LocalInvocationIndex / 4u] = floatBitsToUint(lanes0 + lanes1 + (lanes2 + lanes3));
    }
    barrier();
    return uintBitsToFloat(exchanged[64u + base / 4u + 0u]) + uintBitsToFloat(exchanged[64u + base / 4u + 0u + 1u]) + (uintBitsToFloat(exchanged[64u + base / 4u + 0u + 2u]) + uintBitsToFloat(exchanged[64u + base / 4u + 0u + 3u])) + (uintBitsToFloat(exchanged[64u + base / 4u + 4u]) + uintBitsToFloat(exchanged[64u + base / 4u + 4u + 1u]) + (uintBitsToFloat(exchanged[64u + base / 4u + 4u + 2u]) + uintBitsToFloat(exchanged[64u + base / 4u + 4u + 3u])));
}

float emulated_subgroupAdd_float_live(float x, bool live) {
    return join_lanes(live ? x : 0.0);
}

uint emulated_SubgroupID() {
    return gl_LocalInvocationIndex / 32u;
}

void main() {
    bool live = true;
    bool others = emulated_SubgroupInvocationID() >= 5u;
    live = !others;
    float given = emulated_subgroupAdd_float_live(1.0, live);
    if (live) {
        y[emulated_SubgroupID()] = given;
    }
    live = live || others;
}
