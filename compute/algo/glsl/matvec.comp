// dst = alpha * a * x + beta * dst, for the columns of one chunk; each chunk has a dst of
// its own. 2^spread threads share the columns for one output. The WIDE kernel loads
// four floats at once, which with COLUMN_MAJOR are for four outputs.

layout(local_size_x = THREADS) in;

#if WIDE
#define ITEM vec4
#else
#define ITEM float
#endif
#if COLUMN_MAJOR
#define FACTOR float
#define RESULT ITEM
#else
#define FACTOR ITEM
#define RESULT float
#endif

readonly buffer Matrix { ITEM a[]; };
#if ONES
#define X(col) FACTOR(1.0)
#else
readonly buffer Vector { FACTOR x[]; };
#define X(col) x[col]
#endif
buffer Dst { RESULT dst[]; };
uniform uint rows, cols, chunk; // in RESULTs and FACTORs
uniform uint spread;
uniform float alpha, beta;

shared RESULT sums[THREADS];

ITEM term(uint row, uint col) {
#if COLUMN_MAJOR
    return a[col * rows + row] * X(col);
#else
    return a[row * cols + col] * X(col);
#endif
}

void main() {
    uint thread = gl_LocalInvocationIndex, lanes = 1u << spread, outputs = THREADS >> spread;
    // Neighbouring threads read neighbouring memory.
#if COLUMN_MAJOR
    uint lane = thread / outputs, row = thread % outputs, apart = outputs;
#else
    uint lane = thread & lanes - 1u, row = thread >> spread, apart = 1u;
#endif
    row += gl_WorkGroupID.x * outputs;
    ITEM sum = ITEM(0.0);
    if (row < rows) {
        uint start = gl_WorkGroupID.y * chunk, end = min(cols, start + chunk), col = start + lane;
        for (; col + 3u * lanes < end; col += 4u * lanes) {
            sum += (term(row, col) + term(row, col + lanes)) + (term(row, col + 2u * lanes) + term(row, col + 3u * lanes));
        }
        for (; col < end; col += lanes) sum += term(row, col);
    }
#if WIDE && !COLUMN_MAJOR
    RESULT total = (sum.x + sum.y) + (sum.z + sum.w);
#else
    RESULT total = sum;
#endif
    for (uint d = lanes / 2u; d > 0u; d /= 2u) {
        if (lane >= d && lane < 2u * d) sums[thread] = total;
        barrier();
        if (lane < d) total += sums[thread + d * apart];
    }
    if (lane == 0u && row < rows) {
        uint at = gl_WorkGroupID.y * rows + row;
        total *= alpha;
#if ADDS
        total += beta * dst[at];
#endif
        dst[at] = total;
    }
}
