// Reduces each tile of 4 * QUADS * THREADS elements to one value, as a balanced tree.
// The WIDE kernel takes whole tiles, and the other the rest.

#ifdef PLACES
// A value is a key and an index, and the least pair wins.
#include "order.glsl"
#define A uvec2
#define IDENTITY uvec2(0xFFFFFFFFu)
uvec2 combine(uvec2 a, uvec2 b) { return a.x < b.x || a.x == b.x && a.y < b.y ? a : b; }
#include "group.glsl"
#else
#include "operator.glsl"
#endif

#if WIDE
#define ITEM T4
#else
#define ITEM T
#endif

readonly buffer Src { ITEM src[]; };
writeonly buffer Dst { A dst[]; };
uniform uint n, first;

#if defined(DOT)
readonly buffer Other { ITEM other[]; };
#define LOAD(i) (src[i] * other[i])
#else
#define LOAD(i) src[i]
#endif

#ifdef FLIP
uniform uint origin; // the index of the first element of src
#endif

A valueOf(T element, uint i) {
#if defined(FLIP)
    uint key = ascending(element) ^ FLIP;
#ifdef KEY_float
    if (isNaN(element)) key = 0u;
#endif
    return uvec2(key, origin + i);
#else
    return element;
#endif
}

#if PROCESSOR
#include "reduce_cpu.glsl"
#else
#if WIDE
A quad(uint q) {
    T4 v = LOAD(q);
    return combine4(valueOf(v.x, 4u * q), valueOf(v.y, 4u * q + 1u), valueOf(v.z, 4u * q + 2u), valueOf(v.w, 4u * q + 3u));
}
#else
A single(uint i) {
    // A load that does not wait for the test overlaps with the others.
    A v = valueOf(LOAD(min(i, n - 1u)), i);
    return i < n ? v : IDENTITY;
}

A quad(uint q) { return combine4(single(4u * q), single(4u * q + 1u), single(4u * q + 2u), single(4u * q + 3u)); }
#endif

void main() {
    uint tile = first + gl_WorkGroupID.x;
#if COMMUTES
    // Neighbouring threads read neighbouring memory, which reorders the operands.
    uint q = tile * (QUADS * THREADS) + THREAD, stride = THREADS;
#else
    uint q = (tile * THREADS + THREAD) * QUADS, stride = 1u;
#endif
    A v = combine4(quad(q), quad(q + stride), quad(q + 2u * stride), quad(q + 3u * stride));
#if QUADS == 8
    q += 4u * stride;
    v = combine(v, combine4(quad(q), quad(q + stride), quad(q + 2u * stride), quad(q + 3u * stride)));
#endif
    v = groupReduce(v);
    if (THREAD == 0u) dst[tile] = v;
}
#endif
