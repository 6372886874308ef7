// compact_move.comp for processors. A thread has a tile, in which each mark stands for 32 elements in a row.

#include "runs.glsl"

readonly buffer Src { uint src[]; };
readonly buffer Marks { uint marks[]; };
readonly buffer Counts { uint counts[]; };
writeonly buffer Dst { uint dst[]; };
uniform uint n, firstTile; // of src, which may be a piece of the input
uniform uint low, held;    // the places in the output that dst has

void main() {
    uint first = RUN * THREADS, end = min(first + THREADS, (n + 31u) / 32u), start = 0u;
    if (first < end && firstTile + RUN > 0u) start = counts[firstTile + RUN - 1u];
#if PIECES
    if (first >= end || start >= low + held || counts[firstTile + RUN] <= low) return;
#endif
    uint at = start - low;
    for (uint word = first; word < end; word++) {
        for (uint mark = marks[word]; mark != 0u; mark &= mark - 1u) {
            if (at < held) dst[at] = src[32u * word + uint(findLSB(mark))];
            at++;
        }
    }
}
