// Reduces each row to a statistic, or a long one to a total for every span of it.
// With SPREAD the team then stores a result for each element.
// An item is an element, or in the WIDE kernel four. The header has the walk and the formulas take and finish.

#include "statistic.glsl"
#include "team.glsl"

uniform uint n, span; // the items of a row, and of a team's part of it
uniform uint rows;

#if WIDE
#define ROUND 2u // the items in eight elements
A four(Place row, uint i) {
    TAKEN a, b, c, d;
    take0At(along2(row, i), a, b, c, d);
    return ofFour(T(a), T(b), T(c), T(d));
}
#define item four
#else
#define ROUND 8u
T element(Place row, uint i) { return T(take0At(along2(row, i))); }
A four(Place row, uint i) { return ofFour(element(row, i), element(row, i + TEAM), element(row, i + 2u * TEAM), element(row, i + 3u * TEAM)); }
A item(Place row, uint i) { return ofOne(element(row, i)); }
#endif

#if ITEMS
// A row has at most ITEMS items for each thread. With no loop and no branch, all its loads
// are under way at once, and a driver keeps them for the results.
#define EACH_ITEM [[unroll]] for (uint k = 0u; k < ITEMS; k++)
#define OWN_ITEM min(k * TEAM + MEMBER, n - 1u)
#define HAS_ITEM (k * TEAM + MEMBER < n)

A own(Place row, uint from, uint count) {
    A totals[ITEMS];
    EACH_ITEM {
        A total = item(row, OWN_ITEM);
        totals[k] = HAS_ITEM ? total : identity;
    }
    [[unroll]] for (uint d = 1u; d < ITEMS; d *= 2u) {
        EACH_ITEM if (k % (2u * d) == 0u) totals[k] = combine(totals[k], totals[k + d & ITEMS - 1u]);
    }
    return totals[0];
}
#else
// own returns the total of this thread's share of count items.
A own(Place row, uint from, uint count) {
    A total = identity;
    uint rounds = count / (ROUND * TEAM);
    for (uint first = 0u; first < rounds; first += 16u) {
        A run = identity;
        for (uint round = first; round < min(first + 16u, rounds); round++) {
            uint i = from + round * (ROUND * TEAM) + MEMBER;
            run = combine(run, combine(four(row, i), four(row, i + ROUND / 2u * TEAM)));
        }
        total = combine(total, run);
    }
    for (uint k = rounds * (ROUND * TEAM); k < count; k += TEAM) {
        if (k + MEMBER < count) total = combine(total, item(row, from + k + MEMBER));
    }
    return total;
}
#endif

#if TEAM > 1u
shared A partial[THREADS];
#endif

// joint returns the team's total to its first member, or with SPREAD to all.
A joint(A total) {
#if TEAM > 1u
    uint at = gl_LocalInvocationIndex;
    partial[at] = total;
    [[unroll]] for (uint left = TEAM / 4u; left > 0u; left /= 4u) {
        barrier();
        uint step = left * APART;
        if (MEMBER < left) {
            total = combine(combine(total, partial[at + step]), combine(partial[at + 2u * step], partial[at + 3u * step]));
            partial[at] = total;
        }
    }
#if SPREAD
    barrier();
    total = partial[at - MEMBER * APART];
#endif
#endif
    return total;
}

void main() {
    uint number = gl_WorkGroupID.x * HELD + ROW, from = gl_WorkGroupID.y * span;
    Place row = along1(along0(origin(), gl_WorkGroupID.z), ITEMS != 0u ? min(number, rows - 1u) : number);
#if ITEMS
    A total = own(row, from, n);
#else
    A total = identity;
    if (number < rows) total = own(row, from, min(n - from, span));
#endif
    finishGiven = joint(total);
#if ITEMS
    EACH_ITEM if (number < rows && HAS_ITEM) finishStore(along2(row, OWN_ITEM));
#elif SPREAD
    for (uint k = 0u; k < n; k += TEAM) {
        if (number < rows && k + MEMBER < n) finishStore(along2(row, k + MEMBER));
    }
#else
    row.at0 += gl_WorkGroupID.y;
    if (number < rows && MEMBER == 0u) finishStore(row);
#endif
}
