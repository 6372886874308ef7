// Scans each tile of 4 * QUADS * THREADS elements. With CARRIES, carries holds the
// combination of all that lies before each tile, or with TOTALS too, that of each of at most THREADS tiles.
// With WINDOW the tiles tell each other.
// The WIDE kernel takes whole tiles, and the other the rest.

#include "operator.glsl"

#if WIDE
#define ITEM T4
#else
#define ITEM T
#endif

buffer Dst { ITEM dst[]; };
#if IN_PLACE
#define src dst
#else
readonly buffer Src { ITEM src[]; };
#endif
#ifdef CARRIES
readonly buffer Carries { T carries[]; };
#endif
uniform uint n, first;

#if WIDE
T4 load(uint q) { return src[q]; }
void store(uint q, T4 v) { dst[q] = v; }
#else
T single(uint i) {
    T v = identity;
    if (i < n) v = src[i];
    return v;
}

T4 load(uint q) { return T4(single(4u * q), single(4u * q + 1u), single(4u * q + 2u), single(4u * q + 3u)); }

void store(uint q, T4 v) {
    uint i = 4u * q;
    if (i < n) dst[i] = v.x;
    if (i + 1u < n) dst[i + 1u] = v.y;
    if (i + 2u < n) dst[i + 2u] = v.z;
    if (i + 3u < n) dst[i + 3u] = v.w;
}
#endif

T4 scan4(T4 v) {
    T ab = combine(v.x, v.y);
    return T4(v.x, ab, combine(ab, v.z), combine(ab, combine(v.z, v.w)));
}

T4 after(T before, T4 v) { return T4(combine(before, v.x), combine(before, v.y), combine(before, v.z), combine(before, v.w)); }

#if PROCESSOR
#include "scan_cpu.glsl"
#else
// A value for each quad of the tile. One word of padding in 32 keeps a thread's run out of its neighbours' banks.
shared T totals[QUADS * THREADS + QUADS * THREADS / 32u];
#define TOTAL(j) totals[(j) + (j) / 32u]

T4 totalsAt(uint j) { return T4(TOTAL(j), TOTAL(j + 1u), TOTAL(j + 2u), TOTAL(j + 3u)); }

void setTotals(uint j, T before, T4 scanned) {
    scanned = after(before, scanned);
    TOTAL(j) = before;
    TOTAL(j + 1u) = scanned.x;
    TOTAL(j + 2u) = scanned.y;
    TOTAL(j + 3u) = scanned.z;
}

#ifdef WINDOW
#include "lookback.glsl"
#endif
#ifdef TOTALS
uniform uint origin; // the number of the first tile of src
shared T earlierTiles;
#endif

// scanTotals makes totals its own exclusive scan. The last thread gets the tile's total.
T scanTotals() {
    uint j = THREAD * QUADS;
    T4 low = scan4(totalsAt(j));
#if QUADS == 8
    T4 high = scan4(totalsAt(j + 4u));
    T own = combine(low.w, high.w), before = groupScan(own);
    setTotals(j + 4u, combine(before, low.w), high);
#else
    T own = low.w, before = groupScan(own);
#endif
    setTotals(j, before, low);
    return combine(before, own);
}

void main() {
#ifdef WINDOW
    uint tile = first + gl_WorkGroupID.x;
#else
    // Backwards, as the end of the input is what the reduction has left in the cache.
    uint tile = first + gl_NumWorkGroups.x - 1u - gl_WorkGroupID.x;
#endif
    uint base = tile * (QUADS * THREADS) + THREAD;
    T4 quads[QUADS];
    [[unroll]] for (uint k = 0u; k < QUADS; k++) quads[k] = load(base + k * THREADS);
#if defined(TOTALS)
    T carry = carries[min(THREAD, origin + tile)];
#elif defined(CARRIES)
    T carry = carries[tile];
#else
    T carry = identity;
#endif
    [[unroll]] for (uint k = 0u; k < QUADS; k++) {
        quads[k] = scan4(quads[k]);
        TOTAL(k * THREADS + THREAD) = quads[k].w;
    }
#ifdef TOTALS
    carry = groupReduce(THREAD < origin + tile ? carry : identity);
    if (THREAD == 0u) earlierTiles = carry;
    barrier();
    carry = earlierTiles;
#else
    barrier();
#endif
    T total = scanTotals();
#ifdef WINDOW
    carry = T(lookBack(tile, uint(total)));
#else
    barrier();
#endif
    [[unroll]] for (uint k = 0u; k < QUADS; k++) {
#if INCLUSIVE
        T4 v = quads[k];
#else
        T4 v = T4(identity, quads[k].xyz);
#endif
        store(base + k * THREADS, after(combine(carry, TOTAL(k * THREADS + THREAD)), v));
    }
}
#endif
