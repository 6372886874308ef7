// matvec.comp for processors. A workgroup of 16 threads makes 16 outputs. Each has a row, or if they
// work TOGETHER they share out the columns of one row after another.

layout(local_size_x = THREADS) in;

#define THREAD gl_LocalInvocationIndex
#define STEP (TOGETHER != 0 ? THREADS : 1u)

readonly buffer Matrix { float a[]; };
#if ONES
#define X(col) 1.0
#else
readonly buffer Vector { float x[]; };
#define X(col) x[col]
#endif
buffer Dst { float dst[]; };
uniform uint rows, cols, chunk;
uniform float alpha, beta;

float term(uint row, uint col) { return a[COLUMN_MAJOR != 0 ? col * rows + row : row * cols + col] * X(col); }

// sumOf adds the terms of the chunk that lie STEP apart, from its own-th on.
float sumOf(uint row, uint own) {
    uint done = gl_WorkGroupID.y * chunk, end = min(cols, done + chunk);
    float sum = 0.0;
    for (; done + 4u * STEP <= end; done += 4u * STEP) {
        uint col = done + own;
        sum += (term(row, col) + term(row, col + STEP)) + (term(row, col + 2u * STEP) + term(row, col + 3u * STEP));
    }
    for (; done < end; done += STEP) {
        if (done + own < end) sum += term(row, done + own);
    }
    return sum;
}

#if TOGETHER
shared float sums[THREADS][THREADS];

float four(uint i) { return (sums[THREAD][i] + sums[THREAD][i + 1u]) + (sums[THREAD][i + 2u] + sums[THREAD][i + 3u]); }
#endif

void main() {
    uint top = gl_WorkGroupID.x * THREADS, row = top + THREAD;
#if TOGETHER
    for (uint i = 0u; i < min(rows - top, THREADS); i++) sums[i][THREAD] = sumOf(top + i, THREAD);
    barrier();
    if (row >= rows) return;
    float total = alpha * ((four(0u) + four(4u)) + (four(8u) + four(12u)));
#else
    if (row >= rows) return;
    float total = alpha * sumOf(row, 0u);
#endif
    uint at = gl_WorkGroupID.y * rows + row;
#if ADDS
    total += beta * dst[at];
#endif
    dst[at] = total;
}
