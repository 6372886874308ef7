// Stores the k greatest of each segment of a row, greatest first, for processors. A thread has a segment.
// Until it ends, its part of dst and dstIndices is a heap of keys and columns, with the worst on top.

#include "candidates.glsl"
#include "runs.glsl"

uniform uint rows, segment;
uniform uint segments, kept; // for each row

// BEATS is ascending(bits) > key, with the test that mostly fails first.
#ifdef KEY_float
#define BEATS(bits, key) (floatOrder(bits) > key && !isNaN(bits))
#else
#define BEATS(bits, key) (ascending(bits) > key)
#endif

uint heap;

uvec2 entry(uint at) { return uvec2(dst[heap + at], dstIndices[heap + at]); }

void put(uint at, uvec2 v) {
    dst[heap + at] = v.x;
    dstIndices[heap + at] = v.y;
}

bool worse(uvec2 a, uvec2 b) { return a.x < b.x || a.x == b.x && a.y > b.y; }

// sink puts v at a place of the heap, or as far below it as it belongs.
void sink(uvec2 v, uint at, uint size) {
    for (uint child = 2u * at + 1u; child < size; child = 2u * at + 1u) {
        child += uint(worse(entry(min(child + 1u, size - 1u)), entry(child)));
        uvec2 below = entry(child);
        if (worse(v, below)) break;
        put(at, below);
        at = child;
    }
    put(at, v);
}

void main() {
    uint row = RUN / segments, first = RUN % segments * segment, end = min(cols, first + segment), size = min(k, end - first);
    if (row >= rows) return;
    heap = row * kept + RUN % segments * k;
    uint start = row * cols;
    for (uint at = size; at > 0u; at--) sink(uvec2(ascending(src[start + first + at - 1u]), first + at - 1u), at - 1u, size);
    uint worst = dst[heap];
    for (uint i = start + first + size; i < start + end; i++) {
        uint bits = src[i];
        if (BEATS(bits, worst)) {
            sink(uvec2(ascending(bits), i - start), 0u, size);
            worst = dst[heap];
        }
    }
    for (; size > 0u; size--) {
        uint col = dstIndices[heap];
        sink(entry(size - 1u), 0u, size - 1u);
        emit(heap + size - 1u, row, col);
    }
}
