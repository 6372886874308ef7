// Tests each element of a tile of 32 * THREADS once, with the header's expressionAt.
// Bit k of a thread's mark stands for the element at k * THREADS + THREAD, or on a processor at 32 * THREAD + k.

#include "counting.glsl"

writeonly buffer Marks { uint marks[]; };
writeonly buffer Counts { uint counts[]; };
uniform uint n;

void main() {
#if PROCESSOR
    uint base = (gl_WorkGroupID.x * THREADS + THREAD) * 32u, mark = 0u;
    for (uint k = 0u; k < 32u && base + k < n; k++) mark |= uint(expressionAt(base + k)) << k;
#else
    uint base = gl_WorkGroupID.x * (32u * THREADS) + THREAD, mark = 0u;
    for (uint k = 0u; k < 32u; k++) {
        uint i = base + k * THREADS;
        bool keep = expressionAt(min(i, n - 1u));
        mark |= uint(keep && i < n) << k;
    }
#endif
    if (base < n) marks[gl_WorkGroupID.x * THREADS + THREAD] = mark;
    uint count = groupReduce(uint(bitCount(mark)));
    if (THREAD == 0u) counts[gl_WorkGroupID.x] = count;
}
