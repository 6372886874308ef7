// Reduces segments of any lengths with a bounded amount of work for each invocation. The BUILD kernel makes a level of a
// tree: the totals of blocks of FAN records, or of FAN such totals. The other gives each segment the few records at its two
// ends, and the few totals of each level that lie between. An invocation has one column. The header has the walk and the formula take.

#include "statistic.glsl"

layout(local_size_x = WIDTH, local_size_y = THREADS / WIDTH) in;

readonly buffer Offsets { uint offsets[]; }; // never falling
buffer Blocks { A blocks[]; };               // level after level
uniform uint low, n;                         // the records that are bound
uniform uint cols;

#if ONE_COLUMN
#define COLUMN 0u
#define ITEM gl_GlobalInvocationID.x
#else
#define COLUMN gl_GlobalInvocationID.x
#define ITEM gl_GlobalInvocationID.y
#endif

A record(uint i) { return A(take0At(along0(along1(origin(), COLUMN), i))); }
A block(uint i) { return blocks[i * cols + COLUMN]; }

#define TOTAL_OF(name, at) \
    A name(uint i, uint end) { \
        A total = identity; \
        for (; i + 4u <= end; i += 4u) total = combine(total, ofFour(at(i), at(i + 1u), at(i + 2u), at(i + 3u))); \
        for (; i < end; i++) total = combine(total, at(i)); \
        return total; \
    }
TOTAL_OF(ofRecords, record)
TOTAL_OF(ofBlocks, block)

#if BUILD
uniform uint lower, level; // where the level below starts, and this one
uniform uint bounds;       // how many offsets there are

uint next = 0u; // the first offset past the last record that was asked about, or the last

// divided reports whether a segment starts within the block from this record, so that none needs its total.
bool divided(uint start) {
    if (next == 0u) {
        for (uint left = bounds; left > 1u; left -= left / 2u) next += left / 2u * uint(offsets[next + left / 2u - 1u] <= start);
    }
#if SERIAL
    while (next + 1u < bounds && offsets[next] <= start) next++;
#endif
    return offsets[next] - start - 1u < FAN - 1u;
}

void work(uint item) {
    A total = identity;
    uint first = item * FAN;
    if (level > 0u) total = ofBlocks(lower + first, lower + first + FAN);
    else if (!divided(low + first)) total = ofRecords(first, first + FAN);
    blocks[(level + item) * cols + COLUMN] = total;
}
#else
buffer Totals { A totals[]; };
uniform uint pitch;

// inner returns the range of the whole blocks within a range, in its units. If there are none, it is empty and at the end.
uvec2 inner(uvec2 range) {
    uvec2 whole = uvec2(range.x + FAN - 1u, range.y) / FAN * FAN;
    return whole.x < whole.y ? whole : range.yy;
}

void work(uint item) {
    uvec2 range = clamp(uvec2(offsets[item], offsets[item + 1u]), low, low + n) - low, whole = inner(range);
    A left = ofRecords(range.x, whole.x);
    if (whole.x < whole.y) {
        A right = ofRecords(whole.y, range.y);
        for (uint level = 0u, count = n / FAN; whole.x < whole.y; level += count, count /= FAN) {
            range = whole / FAN;
            whole = inner(range);
            left = combine(left, ofBlocks(level + range.x, level + whole.x));
            right = combine(ofBlocks(level + whole.y, level + range.y), right);
        }
        left = combine(left, right);
    }
    uint at = item * pitch + COLUMN;
    if (low > 0u) left = combine(totals[at], left);
    totals[at] = left;
}
#endif

#if SERIAL
uniform uint items;

// On a processor, lanes would have to gather from far apart, and wait for the longest segment.
void main() {
    barrier(); // with which a workgroup of one is compiled to scalar code
    for (uint item = gl_WorkGroupID.x * SERIAL; item < min((gl_WorkGroupID.x + 1u) * SERIAL, items); item++) work(item);
}
#else
void main() { work(ITEM); }
#endif
