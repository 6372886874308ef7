// matmul.comp's product for processors. A workgroup makes a tile of c. It copies DEPTH terms of a strip
// of b's columns to a panel that stays in the cache, and multiplies all the tile's rows of a by that.
// A thread keeps HOLD_M by HOLD_N sums in registers, and its neighbours have the next columns.
//
// The _DENSE macros tell the compiler that a matrix's rows are adjacent elements, and B_ALONG that b's columns are.

#define STRIP (HOLD_N * THREADS)
#define THREAD gl_LocalInvocationIndex
#define EACH(i, count) [[unroll]] for (uint i = 0u; i < count; i++)

layout(local_size_x = THREADS) in;

readonly buffer Left { float a[]; };
readonly buffer Right { float b[]; };
buffer Product { float c[]; };
uniform uint m, n, from, to, terms;
uniform uint height, width;           // of a tile
uniform uvec2 stepsA, stepsB, stepsC; // to the next row and the next column
uniform float alpha, beta;

shared float panel[DEPTH * STRIP];
shared float sums[SUMS]; // strip after strip

uint placeOf(uint row, uint col, uvec2 steps, bool dense) { return row * steps.x + col * (dense ? 1u : steps.y); }

void pack(uint left, uint first, uint depth) {
#if B_ALONG
    barrier();
    for (uint col = 0u; col < min(n - left, STRIP); col++) {
        for (uint done = 0u; done < depth; done += THREADS) {
            uint term = done + THREAD;
            if (term < depth) panel[term * STRIP + col] = b[(left + col) * stepsB.y + first + term];
        }
    }
    barrier();
#else
    EACH(j, HOLD_N) {
        uint col = j * THREADS + THREAD;
        if (left + col < n) {
            for (uint term = 0u; term < depth; term++) panel[term * STRIP + col] = b[placeOf(first + term, left + col, stepsB, B_DENSE != 0)];
        }
    }
#endif
}

// multiply adds the panel's terms to the sums from `at` on. Past the edges it repeats a row or a column.
void multiply(uint at, uint top, uint left, uint first, uint depth) {
    float held[HOLD_M][HOLD_N];
    uint rows[HOLD_M], cols[HOLD_N];
    EACH(i, HOLD_M) {
        rows[i] = min(top + i, m - 1u) * stepsA.x + first * stepsA.y;
        EACH(j, HOLD_N) held[i][j] = sums[at + i * STRIP + j * THREADS];
    }
    EACH(j, HOLD_N) cols[j] = THREAD + (j > 0u && left + j * THREADS + THREAD < n ? j * THREADS : 0u);
    for (uint term = 0u; term < depth; term++) {
        float ofB[HOLD_N];
        EACH(j, HOLD_N) ofB[j] = panel[term % DEPTH * STRIP + cols[j]];
        EACH(i, HOLD_M) {
            float ofA = a[rows[i]];
            rows[i] += stepsA.y;
            EACH(j, HOLD_N) held[i][j] += ofA * ofB[j];
        }
    }
    EACH(i, HOLD_M) EACH(j, HOLD_N) sums[at + i * STRIP + j * THREADS] = held[i][j];
}

// add makes the tile for one run of terms.
void add(uint start, uint end, float factor) {
    uint top = gl_WorkGroupID.y * height, left = gl_WorkGroupID.x * width;
    uint rows = min(m - top, height), cols = min(n - left, width);
    for (uint at = 0u; at < height * (cols + STRIP - 1u & -STRIP); at += THREADS) sums[at + THREAD] = 0.0;
    for (uint first = start; first < end; first += DEPTH) {
        uint depth = min(end - first, DEPTH);
        for (uint strip = 0u; strip < cols; strip += STRIP) {
            pack(left + strip, first, depth);
            if (strip + THREAD < cols) {
                for (uint row = 0u; row < rows; row += HOLD_M) multiply(strip * height + row * STRIP + THREAD, top + row, left + strip, first, depth);
            }
        }
    }
    for (uint done = 0u; done < cols; done += THREADS) {
        if (done + THREAD < cols) {
            uint at = done / STRIP * STRIP * height + done % STRIP + THREAD;
            for (uint row = 0u; row < rows; row++) {
                uint place = placeOf(top + row, left + done + THREAD, stepsC, C_DENSE != 0);
                float v = alpha * sums[at + row * STRIP];
                if (factor != 0.0) v += factor * c[place];
                c[place] = v;
            }
        }
    }
}

void main() {
    for (uint start = from; start < to; start += terms) add(start, min(start + terms, to), start == 0u ? beta : 1.0);
}
