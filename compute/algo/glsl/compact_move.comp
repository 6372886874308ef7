// Copies the elements that compact_mark.comp marked. counts is the inclusive scan of its counts.

#include "counting.glsl"

readonly buffer Src { uint src[]; };
readonly buffer Marks { uint marks[]; };
readonly buffer Counts { uint counts[]; };
writeonly buffer Dst { uint dst[]; };
uniform uint n, firstTile; // of src, which may be a piece of the input
uniform uint low, held;    // the places in the output that dst has

shared uint byThread[THREADS + THREADS / 32u];
// The marks of each 32 elements in a row, and the place in dst of the first that is kept.
shared uvec2 runs[THREADS];

void main() {
    uint tile = gl_WorkGroupID.x, base = tile * (32u * THREADS) + THREAD, mark = 0u, start = 0u;
    if (base < n) mark = marks[tile * THREADS + THREAD];
    if (firstTile + tile > 0u) start = counts[firstTile + tile - 1u];
#if PIECES
    if (start >= low + held || counts[firstTile + tile] <= low) return;
#endif
    // Elements are loaded a round early, or a driver would move each load under its test, and wait for it there.
    uint next[8];
    [[unroll]] for (uint j = 0u; j < 8u; j++) next[j] = src[min(base + j * THREADS, n - 1u)];
    byThread[THREAD + THREAD / 32u] = mark;
    barrier();
    uint run = 0u, from = THREAD % (THREADS / 32u) * 33u, bit = THREAD / (THREADS / 32u);
    for (uint j = 0u; j < 32u; j++) run |= (byThread[from + j] >> bit & 1u) << j;
    start += groupScan(uint(bitCount(run)));
    runs[THREAD] = uvec2(run, start - low);
    barrier();
    uint earlier = (1u << THREAD % 32u) - 1u;
    for (uint k = 0u; k < 32u; k += 8u) {
        uint values[8] = next;
        [[unroll]] for (uint j = 0u; j < 8u; j++) if (k < 24u) next[j] = src[min(base + (k + 8u + j) * THREADS, n - 1u)];
        [[unroll]] for (uint j = 0u; j < 8u; j++) {
            uvec2 r = runs[((k + j) * THREADS + THREAD) / 32u];
            uint at = r.y + uint(bitCount(r.x & earlier));
            if ((mark >> (k + j) & 1u) != 0u && at < held) dst[at] = values[j];
        }
    }
}
