// matvec.comp for processors. A workgroup of 16 threads takes 16 rows. Each has a row, or if they
// work TOGETHER they share out the columns of one row after another. A workgroup's z is its
// matrix of the batch, unless those are so short that their rows are MINGLED.

layout(local_size_x = THREADS) in;

#include "operands.glsl"

#define THREAD gl_LocalInvocationIndex
#define PART gl_WorkGroupID.y
#define STEP (TOGETHER != 0 ? THREADS : 1u)

// These are for the term that is so many STEPs after those at atA and atB.
#define NEXT_A (STEP * (A_UNIT == COL_UNIT ? 1u : stepsA.z))
#define ITEM(t) A_VALUE(a[atA + t * NEXT_A])
#if ONES
#define FIRST_B 0u
#define NEXT_B 0u
#define TERM(item, t, vector) (item)
#else
#define FIRST_B PLACE_B(done + own, 0u)
#define NEXT_B (STEP * (B_UNIT == ROW_UNIT ? 1u : stepsB.y))
#define TERM(item, t, vector) TIMES(item, B_VALUE(b[atB + (t * NEXT_B + vector * stepsB.z)]))
#endif

// add sums the terms of the part that lie STEP apart, from its own-th on.
void add(uint row, uint own, out SUM running[VECTORS]) {
    uint done = PART * SPAN, end = min(K, done + SPAN);
    uint atA = PLACE_A(row, done + own), atB = FIRST_B;
    EACH(v, VECTORS) running[v] = SUM(0);
    for (; done + 4u * STEP <= end; done += 4u * STEP, atA += 4u * NEXT_A, atB += 4u * NEXT_B) {
        SUM items[4];
        EACH(t, 4u) items[t] = ITEM(t);
        EACH(v, VECTORS) running[v] += (TERM(items[0], 0u, v) + TERM(items[1], 1u, v)) + (TERM(items[2], 2u, v) + TERM(items[3], 3u, v));
    }
    for (; done < end; done += STEP, atA += NEXT_A, atB += NEXT_B) {
        if (TOGETHER == 0 || done + own < end) EACH(v, VECTORS) running[v] += TERM(ITEM(0u), 0u, v);
    }
}

#if TOGETHER
shared SUM sums[VECTORS][THREADS][THREADS];

SUM four(uint v, uint i) { return (sums[v][THREAD][i] + sums[v][THREAD][i + 1u]) + (sums[v][THREAD][i + 2u] + sums[v][THREAD][i + 3u]); }
#endif

void main() {
    uint top = gl_WorkGroupID.x * THREADS, row = top + THREAD;
    SUM running[VECTORS];
#if MINGLED
    if (row >= matrices * M) return;
    enter(row / M);
    row %= M;
#else
    enter(gl_WorkGroupID.z);
#endif
#if TOGETHER
    for (uint i = 0u; i < min(M - top, THREADS); i++) {
        add(top + i, THREAD, running);
        EACH(v, VECTORS) sums[v][i][THREAD] = running[v];
    }
    barrier();
    if (row >= M) return;
    EACH(v, VECTORS) running[v] = (four(v, 0u) + four(v, 4u)) + (four(v, 8u) + four(v, 12u));
#else
    if (row >= M) return;
    add(row, 0u, running);
#endif
    EACH(v, VECTORS) store(PART, row, v, running[v], BETA);
}
