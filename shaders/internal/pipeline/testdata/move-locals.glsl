buffer B { uint x; };
void bump(inout uint a[2049]) { a[x]++; }
uint[2049] first(uint a[2049]) { a[1] = 0u; return a; }
void main() { uint a[2049]; bump(a); x = first(a)[x]; }
// ---- after the pass
struct TandemSlot {
    uint pool[4][2049];
};

buffer TandemScratch { TandemSlot slots[512]; } tandem_scratch;
buffer B { uint x; };
uniform TandemLaunch { uvec3 base; uint serial; uvec3 last; uint rounds; uvec3 total; uint folded; uvec2 shift; uvec2 across; } tandem_launch;
uint thread;

void bump(uint a) {
    tandem_scratch.slots[thread].pool[a][x] += 1u;
}

void first(uint a, uint result) {
    tandem_scratch.slots[thread].pool[a][1] = 0u;
    tandem_scratch.slots[thread].pool[result] = tandem_scratch.slots[thread].pool[a];
    return;
}

void invocation() {
    for (int i = 0; i < 2048; i += 8) {
        tandem_scratch.slots[thread].pool[0u][i] = 0u;
        tandem_scratch.slots[thread].pool[0u][i + 1] = 0u;
        tandem_scratch.slots[thread].pool[0u][i + 2] = 0u;
        tandem_scratch.slots[thread].pool[0u][i + 3] = 0u;
        tandem_scratch.slots[thread].pool[0u][i + 4] = 0u;
        tandem_scratch.slots[thread].pool[0u][i + 5] = 0u;
        tandem_scratch.slots[thread].pool[0u][i + 6] = 0u;
        tandem_scratch.slots[thread].pool[0u][i + 7] = 0u;
    }
    tandem_scratch.slots[thread].pool[0u][2048] = 0u;
    bump(0u);
    tandem_scratch.slots[thread].pool[1u] = (first((tandem_scratch.slots[thread].pool[2u] = tandem_scratch.slots[thread].pool[0u], 2u), 3u), tandem_scratch.slots[thread].pool[3u]);
    x = tandem_scratch.slots[thread].pool[1u][x];
}

void main() {
    thread = min(((gl_WorkGroupID.z * gl_NumWorkGroups.y + gl_WorkGroupID.y) * gl_NumWorkGroups.x + gl_WorkGroupID.x) * 1u + gl_LocalInvocationIndex, 511u);
    if (any(greaterThan(gl_GlobalInvocationID, tandem_launch.last))) {
        return;
    }
    invocation();
}
