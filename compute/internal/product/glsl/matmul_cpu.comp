// matmul.comp's product for processors, and for sums other than floats.
// A workgroup makes a tile of c. It copies DEPTH terms of a strip
// of b's columns to a panel that stays in the cache, and multiplies all the tile's rows of a by that.
// A thread keeps HOLD_M by HOLD_N sums in registers, and its neighbours have the next columns.
//
// B_ALONG says that b's terms are adjacent in memory.

#define STRIP (HOLD_N * THREADS)
#define THREAD gl_LocalInvocationIndex

layout(local_size_x = THREADS) in;

#include "operands.glsl"

uniform uvec3 runs; // where they start and end within a part, and the terms in one
uniform uvec2 tile;
#define HEIGHT tile.x
#define WIDTH tile.y

shared SUM panel[DEPTH * STRIP];
shared SUM sums[SUMS]; // strip after strip

void pack(uint left, uint first, uint depth) {
#if B_ALONG
    barrier();
    for (uint col = 0u; col < min(N - left, STRIP); col++) {
        for (uint done = 0u; done < depth; done += THREADS) {
            uint term = done + THREAD;
            if (term < depth) panel[term * STRIP + col] = B_VALUE(b[PLACE_B(first + term, left + col)]);
        }
    }
    barrier();
#else
    EACH(j, HOLD_N) {
        uint col = j * THREADS + THREAD;
        if (left + col < N) {
            for (uint term = 0u; term < depth; term++) panel[term * STRIP + col] = B_VALUE(b[PLACE_B(first + term, left + col)]);
        }
    }
#endif
}

// multiply adds up the panel's terms, and adds that to the sums from `at` on. Past the edges it repeats a row or a column.
void multiply(uint at, uint top, uint left, uint first, uint depth) {
    SUM held[HOLD_M][HOLD_N];
    uint rows[HOLD_M], cols[HOLD_N];
    EACH(i, HOLD_M) {
        rows[i] = PLACE_A(min(top + i, M - 1u), first);
        EACH(j, HOLD_N) held[i][j] = SUM(0);
    }
    EACH(j, HOLD_N) cols[j] = THREAD + (j > 0u && left + j * THREADS + THREAD < N ? j * THREADS : 0u);
    for (uint term = 0u; term < depth; term++) {
        SUM ofB[HOLD_N];
        EACH(j, HOLD_N) ofB[j] = panel[term % DEPTH * STRIP + cols[j]];
        EACH(i, HOLD_M) {
            SUM ofA = A_VALUE(a[rows[i]]);
            rows[i] += stepsA.z;
            EACH(j, HOLD_N) held[i][j] += TIMES(ofA, ofB[j]);
        }
    }
    EACH(i, HOLD_M) EACH(j, HOLD_N) sums[at + i * STRIP + j * THREADS] += held[i][j];
}

// add makes the tile for one run of terms.
void add(uint part, uint start, uint end, float factor) {
    uint top = gl_WorkGroupID.y * HEIGHT, left = gl_WorkGroupID.x * WIDTH;
    uint rows = min(M - top, HEIGHT), cols = min(N - left, WIDTH);
    for (uint at = 0u; at < HEIGHT * (cols + STRIP - 1u & -STRIP); at += THREADS) sums[at + THREAD] = SUM(0);
    for (uint first = start; first < end; first += DEPTH) {
        uint depth = min(end - first, DEPTH);
        for (uint strip = 0u; strip < cols; strip += STRIP) {
            pack(left + strip, first, depth);
            if (strip + THREAD < cols) {
                for (uint row = 0u; row < rows; row += HOLD_M) multiply(strip * HEIGHT + row * STRIP + THREAD, top + row, left + strip, first, depth);
            }
        }
    }
    for (uint done = 0u; done < cols; done += THREADS) {
        if (done + THREAD < cols) {
            uint at = done / STRIP * STRIP * HEIGHT + done % STRIP + THREAD;
            for (uint row = 0u; row < rows; row++) store(part, top + row, left + done + THREAD, sums[at + row * STRIP], factor);
        }
    }
}

void main() {
    uint part = gl_WorkGroupID.z / matrices, first = part * SPAN, end = min(first + runs.y, K);
    enter(gl_WorkGroupID.z % matrices);
    for (uint start = first + runs.x; start < end; start += runs.z) add(part, start, min(start + runs.z, end), start == first ? BETA : 1.0);
}
