// Scans each span of each row, in rounds in which a thread has eight elements that follow each other. With SUMMING it only stores
// the span's total. CARRY, if defined, loads the combination of all earlier spans. HEAD, if defined, loads whether the scan starts
// anew at an element. An item is an element, or in the WIDE kernel four. The header has the walk and the formula take.

#include "statistic.glsl"
#include "team.glsl"

uniform uint n, span; // the items of a row, and of a team's part of it
uniform uint rows;

// A Run is the combination of some elements that follow each other, from the last head among them.
#ifdef HEAD
struct Run { A value; uint head; };
Run join(Run a, Run b) { return Run(b.head != 0u ? b.value : combine(a.value, b.value), a.head | b.head); }
#define RUN(value, head) Run(value, head)
#else
struct Run { A value; };
Run join(Run a, Run b) { return Run(combine(a.value, b.value)); }
#define RUN(value, head) Run(value)
#endif
#define NONE RUN(identity, 0u)

// result is what an element becomes, given the runs that end before it and with it. A CARRYING scan is of
// spans' totals, and a span takes its carry even if it has a head somewhere.
STORED result(Run before, Run through, Run own) {
#if defined(HEAD) && !CARRYING
    if (own.head != 0u) before = NONE;
#endif
    return STORED(INCLUSIVE != 0 ? through.value : before.value);
}

#if WIDE
#define FOUR 1u // items
void get(Place row, uint i, uint end, out Run a, out Run b, out Run c, out Run d) {
    a = b = c = d = NONE;
    if (i >= end) return;
    TAKEN w, x, y, z;
    take0At(along3(row, i), w, x, y, z);
    uvec4 heads = uvec4(0u);
#ifdef HEAD
    HEAD(along3(row, i), heads.x, heads.y, heads.z, heads.w);
#endif
    a = RUN(A(w), heads.x), b = RUN(A(x), heads.y), c = RUN(A(y), heads.z), d = RUN(A(z), heads.w);
}

void put(Place row, uint i, uint end, STORED a, STORED b, STORED c, STORED d) {
    if (i < end) store0(along3(row, i), a, b, c, d);
}
#else
#define FOUR 4u
Run get(Place row, uint i, uint end) {
    Run v = NONE;
    if (i < end) v = RUN(A(take0At(along3(row, i))), HEAD(along3(row, i)));
    return v;
}

void get(Place row, uint i, uint end, out Run a, out Run b, out Run c, out Run d) {
    a = get(row, i, end), b = get(row, i + 1u, end), c = get(row, i + 2u, end), d = get(row, i + 3u, end);
}

void put(Place row, uint i, uint end, STORED a, STORED b, STORED c, STORED d) {
    if (i < end) store0(along3(row, i), a);
    if (i + 1u < end) store0(along3(row, i + 1u), b);
    if (i + 2u < end) store0(along3(row, i + 2u), c);
    if (i + 3u < end) store0(along3(row, i + 3u), d);
}
#endif

void putScanned(Place row, uint i, uint end, Run before, Run a, Run b, Run c, Run d) {
    Run ab = join(a, b), toA = join(before, a), toB = join(before, ab), toC = join(before, join(ab, c)), toD = join(before, join(ab, join(c, d)));
    put(row, i, end, result(before, toA, a), result(toA, toB, b), result(toB, toC, c), result(toC, toD, d));
}

#if TEAM > 1u
shared Run partial[2u * THREADS];

Run back(uint at, uint members) {
    Run v = NONE;
    if (MEMBER >= members) v = partial[at - members * APART];
    return v;
}

// earlier returns the join of the runs of the team's earlier members, and sets whole to that of all.
Run earlier(Run v, out Run whole) {
    uint side = 0u; // the steps alternate between the halves of partial, which saves a barrier in each
    partial[gl_LocalInvocationIndex] = v;
    barrier();
    [[unroll]] for (uint d = 1u; d < TEAM; d *= 4u) {
        uint at = side + gl_LocalInvocationIndex;
        v = join(join(back(at, 3u * d), back(at, 2u * d)), join(back(at, d), v));
        side = THREADS - side;
        partial[side + gl_LocalInvocationIndex] = v;
        barrier();
    }
    whole = partial[side + (ACROSS != 0 ? ROW : ROW * TEAM) + (TEAM - 1u) * APART];
    v = back(side + gl_LocalInvocationIndex, 1u);
    barrier();
    return v;
}
#else
Run earlier(Run v, out Run whole) {
    whole = v;
    return NONE;
}
#endif

void main() {
    uint number = gl_WorkGroupID.x * HELD + ROW, from = gl_WorkGroupID.y * span, count = min(n - from, span);
    uint end = number < rows ? from + count : 0u;
    Place row = along2(along1(along0(origin(), gl_WorkGroupID.z), number), gl_WorkGroupID.y);
    Run carry = NONE, past = NONE, recent = NONE; // recent has up to 16 rounds
#ifdef CARRY
    if (number < rows) carry.value = CARRY(row);
#endif
    for (uint round = 0u; round * (2u * FOUR * TEAM) < count; round++) {
        uint i = from + (round * TEAM + MEMBER) * (2u * FOUR);
        Run a, b, c, d, e, f, g, h, whole;
        get(row, i, end, a, b, c, d);
        get(row, i + FOUR, end, e, f, g, h);
        Run low = join(join(a, b), join(c, d)), before = earlier(join(low, join(join(e, f), join(g, h))), whole);
#if !SUMMING
        before = join(carry, join(past, join(recent, before)));
        putScanned(row, i, end, before, a, b, c, d);
        putScanned(row, i + FOUR, end, join(before, low), e, f, g, h);
#endif
        recent = join(recent, whole);
        if (round % 16u == 15u) {
            past = join(past, recent);
            recent = NONE;
        }
    }
#if SUMMING
    past = join(past, recent);
    if (number < rows && MEMBER == 0u) {
        store0(row, past.value);
#ifdef HEAD
        store1(row, past.head);
#endif
    }
#endif
}
