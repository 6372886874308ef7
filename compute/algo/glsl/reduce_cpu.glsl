// The rest of reduce.comp for processors. One vector of threads takes a tile, whole or not, in rounds of
// eight elements each. If the operands may be reordered the threads take turns, and else each has a run.

#include "cascade.glsl"

#define ROUNDS (TILE / THREADS / 8u)
#define APART (COMMUTES != 0 ? THREADS : 1u)

A single(uint i, bool whole) {
    A v = IDENTITY;
    if (whole || i < n) v = valueOf(LOAD(i), i);
    return v;
}

A quad(uint i, bool whole) {
    return combine4(single(i, whole), single(i + APART, whole), single(i + 2u * APART, whole), single(i + 3u * APART, whole));
}

void take(uint round, bool whole) {
    uint i = gl_WorkGroupID.x * TILE + THREAD * (COMMUTES != 0 ? 1u : 8u * ROUNDS) + round * (8u * APART);
    cascadeIn(round, combine(quad(i, whole), quad(i + 4u * APART, whole)));
}

void main() {
    uint count = min(n - gl_WorkGroupID.x * TILE, TILE), round = 0u;
    for (; round < (COMMUTES != 0 ? count / (8u * THREADS) : count / TILE * ROUNDS); round++) take(round, true);
    for (; round < ROUNDS && round * (8u * APART) < count; round++) take(round, false);
    A v = groupReduce(cascadeOut(round));
    if (THREAD == 0u) dst[gl_WorkGroupID.x] = v;
}
