// The rest of scan.comp for processors. One vector of 16 threads takes a tile in rounds, in which
// each has 16 elements in a row.
//
// ALONE is for integers, whose grouping does not matter. The WIDE kernel's one tile is then as long as
// it can be, and leaves its total for the other.

#ifdef ALONE
buffer Total { T total; };
uniform uint span;
#else
#include "cascade.glsl"
#define span TILE
#endif

// Each has the identity, and then a value for each thread.
shared T ones[2u * THREADS], fours[2u * THREADS];
shared T ends[THREADS];

// earlier returns the combination of the values of all earlier threads, and leaves that of all in the last of ends.
T earlier(T own) {
    uint at = THREADS + THREAD;
    ones[at] = own;
    barrier();
    T v = combine4(ones[at - 4u], ones[at - 3u], ones[at - 2u], ones[at - 1u]);
    fours[at] = v;
    barrier();
    v = combine4(fours[at - 12u], fours[at - 8u], fours[at - 4u], v);
    ends[THREAD] = combine(v, own);
    barrier();
    return v;
}

void put(uint q, T before, T4 v) { store(q, after(before, INCLUSIVE != 0 ? v : T4(identity, v.xyz))); }

void main() {
    uint tile = first + gl_WorkGroupID.x, count = min(n - tile * span, span);
#if defined(CARRIES)
    T carry = carries[tile];
#elif defined(ALONE) && !WIDE
    T carry = total;
#else
    T carry = identity;
#endif
    ones[THREAD] = fours[THREAD] = identity;
    for (uint round = 0u; round * (16u * THREADS) < count; round++) {
        uint q = tile * (span / 4u) + 4u * (round * THREADS + THREAD);
        T4 a = scan4(load(q)), b = scan4(load(q + 1u)), c = scan4(load(q + 2u)), d = scan4(load(q + 3u));
        T4 totals = scan4(T4(a.w, b.w, c.w, d.w));
#ifdef ALONE
        T before = combine(carry, earlier(totals.w));
        carry = combine(carry, ends[THREADS - 1u]);
#else
        T before = combine(carry, combine(cascadeOut(round), earlier(totals.w)));
        cascadeIn(round, ends[THREADS - 1u]);
#endif
        put(q, before, a);
        put(q + 1u, combine(before, totals.x), b);
        put(q + 2u, combine(before, totals.y), c);
        put(q + 3u, combine(before, totals.z), d);
    }
#if defined(ALONE) && WIDE
    if (THREAD == 0u) total = carry;
#endif
}
