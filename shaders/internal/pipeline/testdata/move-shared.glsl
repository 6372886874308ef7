layout(local_size_x = 8) in;
buffer B { uint y[]; };
shared uint count, tile[32];
void main() {
    tile[atomicAdd(count, 1u)] = 1u;
    barrier();
    y[gl_LocalInvocationIndex] = tile[7];
}
// ---- after the pass
struct TandemShared {
    uint tile[32];
};

buffer TandemScratch { TandemShared groups[512]; } tandem_scratch;
buffer B { uint y[]; };
uniform TandemLaunch { uvec3 base; uint serial; uvec3 last; uint rounds; uvec3 total; uint folded; uvec2 shift; uvec2 across; int length_B; } tandem_launch;
shared uint count;
uint group;

void invocation() {
    tandem_scratch.groups[group].tile[atomicAdd(count, 1u)] = 1u;
    groupMemoryBarrier(), barrier();
    y[gl_LocalInvocationIndex] = tandem_scratch.groups[group].tile[7];
}

void main() {
    group = min((gl_WorkGroupID.z * gl_NumWorkGroups.y + gl_WorkGroupID.y) * gl_NumWorkGroups.x + gl_WorkGroupID.x, 511u);
    for (uint i = gl_LocalInvocationIndex; i < 32u; i += 8u) {
        tandem_scratch.groups[group].tile[i] = 0u;
    }
    groupMemoryBarrier(), barrier();
    if (any(greaterThan(gl_GlobalInvocationID, tandem_launch.last))) {
        return;
    }
    invocation();
}
