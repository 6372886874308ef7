// The product of a and a few VECTORS, which are the columns of b, or with ONES the sums of a's rows.
// A workgroup's y is its part of the sums, and 2^spread threads share that part's terms for HOLD rows.
// The A_WIDE kernel loads four elements at once, which with COLUMN_MAJOR are of four rows.

layout(local_size_x = THREADS) in;

#include "operands.glsl"

uniform uint spread;

#define FOUR_ROWS (A_WIDE && COLUMN_MAJOR)
#define FOUR_TERMS (A_WIDE && !COLUMN_MAJOR)
#if FOUR_ROWS
#define ITEM vec4
#define FACTOR float
#define RESULT vec4
#define ROWS 4u
#define TERMS 1u
#elif FOUR_TERMS
#define ITEM vec4
#define FACTOR vec4
#define RESULT float
#define ROWS HOLD
#define TERMS 4u
#else
#define ITEM SUM
#define FACTOR SUM
#define RESULT SUM
#define ROWS HOLD
#define TERMS 1u
#endif

// A thread that has several sums of vec4s keeps each as a float, to save registers.
#if FOUR_TERMS && DOTS
#define RUNNING float
#define TERM(x, y) dot(x, y)
#elif ONES
#define RUNNING ITEM
#define TERM(x, y) (x)
#else
#define RUNNING ITEM
#define TERM(x, y) TIMES(x, y)
#endif
#define SUMS (HOLD * VECTORS)

shared RESULT sums[SUMS * THREADS];

// These count columns in FACTORs.
ITEM itemAt(uint row, uint col) {
#if FOUR_ROWS
    return A_VALUE(a[PLACE_A(0u, col) / 4u + row / 4u]);
#elif FOUR_TERMS
    return A_VALUE(a[PLACE_A(row, 0u) / 4u + col]);
#else
    return A_VALUE(a[PLACE_A(row, col)]);
#endif
}

FACTOR factorAt(uint col, uint vector) {
#if ONES
    return FACTOR(1);
#elif B_WIDE
    return B_VALUE(b[PLACE_B(0u, vector) / 4u + col]);
#elif FOUR_TERMS
    vec4 four;
    EACH(i, 4u) four[i] = float(b[PLACE_B(4u * col + i, vector)]);
    return four;
#else
    return B_VALUE(b[PLACE_B(col, vector)]);
#endif
}

RUNNING running[SUMS];

// Past the last row, a thread repeats that.
#define ROW(i) ((i) == 0u ? row : min(row + (i), M - 1u))

void addFour(uint row, uint col, uint apart) {
    ITEM items[HOLD][4];
    EACH(i, HOLD) EACH(t, 4u) items[i][t] = itemAt(ROW(i), col + t * apart);
    EACH(v, VECTORS) {
        FACTOR x[4];
        EACH(t, 4u) x[t] = factorAt(col + t * apart, v);
        EACH(i, HOLD) running[v * HOLD + i] += (TERM(items[i][0], x[0]) + TERM(items[i][1], x[1])) + (TERM(items[i][2], x[2]) + TERM(items[i][3], x[3]));
    }
}

void addOne(uint row, uint col) {
    ITEM items[HOLD];
    EACH(i, HOLD) items[i] = itemAt(ROW(i), col);
    EACH(v, VECTORS) {
        FACTOR x = factorAt(col, v);
        EACH(i, HOLD) running[v * HOLD + i] += TERM(items[i], x);
    }
}

void main() {
    uint thread = gl_LocalInvocationIndex, lanes = 1u << spread, teams = THREADS >> spread, part = gl_WorkGroupID.y;
    // Neighbouring threads read neighbouring memory.
#if COLUMN_MAJOR
    uint lane = thread / teams, team = thread % teams, apart = teams;
#else
    uint lane = thread & lanes - 1u, team = thread >> spread, apart = 1u;
#endif
    team += gl_WorkGroupID.x * teams;
    uint perMatrix = (M + ROWS - 1u) / ROWS;
    bool busy = team < matrices * perMatrix;
#if BATCHED
    enter(team / perMatrix);
    team %= perMatrix;
#endif
    uint row = team * ROWS;
    EACH(i, SUMS) running[i] = RUNNING(0);
    if (busy) {
        uint start = part * (SPAN / TERMS), end = min(K / TERMS, start + SPAN / TERMS), col = start + lane;
        for (; col + 3u * lanes < end; col += 4u * lanes) addFour(row, col, lanes);
        for (; col < end; col += lanes) addOne(row, col);
    }
    RESULT totals[SUMS];
#if FOUR_TERMS && !DOTS
    totals[0] = (running[0].x + running[0].y) + (running[0].z + running[0].w);
#else
    EACH(i, SUMS) totals[i] = running[i];
#endif
    for (uint d = lanes / 2u; d > 0u; d /= 2u) {
        if (lane >= d && lane < 2u * d) EACH(i, SUMS) sums[i * THREADS + thread] = totals[i];
        barrier();
        if (lane < d) EACH(i, SUMS) totals[i] += sums[i * THREADS + thread + d * apart];
    }
    if (lane == 0u && busy) {
#if FOUR_ROWS
        EACH(v, VECTORS) storeFour(part, row, v, uvec2(1u, 0u), totals[v]);
#else
        EACH(i, HOLD) {
            if (row + i < M) EACH(v, VECTORS) store(part, row + i, v, totals[v * HOLD + i], BETA);
        }
#endif
    }
}
