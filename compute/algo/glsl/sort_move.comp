// Moves each key, and with VALUES its value, to its place by one digit, keeping equal
// digits in order. counts is what sort_count.comp wrote, and unless FEW its exclusive scan. With WINDOW
// it is the exclusive scan of what sort_totals.comp wrote, and a block is one tile. A tile
// is first sorted in shared memory, so that the stores run in sequence.

#include "digit.glsl"

readonly buffer Counts { uint counts[]; };
writeonly buffer Dst { uint dst[]; };
#if PIECES
readonly buffer Shifts { uint shifts[]; }; // see sort_route.comp
#endif
#if VALUES
readonly buffer SrcValues { uint srcValues[]; };
writeonly buffer DstValues { uint dstValues[]; };
#endif

#ifdef WINDOW
#include "sort_lookback.glsl"
#endif

// A crew of threads ranks a run of the tile's keys, one for each thread in a round.
#define CREW 16u
#define CREWS (THREADS / CREW)
#if CREWS_APART && SUBGROUP >= CREW
#define CREW_BARRIER subgroupBarrier
#else
#define CREW_BARRIER barrier
#endif

// First a counter for each crew and digit, in the upper 16 bits; later the sorted tile.
shared uint table[TILE > CREWS * RADIX ? TILE : CREWS * RADIX];
// What to add to a key's place in the tile to get its place in dst, by digit.
shared uint moved[RADIX];

uint counterOf(uint digit) { return THREAD / CREW * RADIX + digit; }

// The thread's bit in a counter. It passes through each atomic's result, as NVIDIA's Vulkan
// driver first compares all of a subgroup's addresses for an atomic whose result is unused.
uint own = 1u << (THREAD % CREW);

// rank returns how many of the crew's earlier keys have the same digit. The counter's lower half stands in for a ballot, and
// is faster than one for each bit of the digit: each thread sets its bit, looks, and trades the bit for a count.
uint rank(uint digit) {
    uint bit = 1u << (THREAD % CREW), seen = atomicAdd(table[counterOf(digit)], own);
    CREW_BARRIER();
    uint counter = table[counterOf(digit)] | seen & bit;
    CREW_BARRIER();
    own = atomicAdd(table[counterOf(digit)], 0x10000u - bit) & bit;
    return (counter >> 16) + uint(bitCount(counter & (bit - 1u)));
}

// startCounters turns each counter into the place in the tile of the first key that
// it counted. It returns that of the first key with this thread's digit, and how many have it.
uvec2 startCounters() {
    uint total = 0u;
    if (THREAD < RADIX) {
        [[unroll]] for (uint c = 0u; c < CREWS; c++) total += table[c * RADIX + THREAD] >> 16;
#ifdef WINDOW
        publish(OWN, total);
#endif
    }
    uint first = groupScan(total), start = first;
    if (THREAD < RADIX) {
        [[unroll]] for (uint c = 0u; c < CREWS; c++) {
            uint count = table[c * RADIX + THREAD] >> 16;
            table[c * RADIX + THREAD] = start;
            start += count;
        }
    }
    return uvec2(first, total);
}

// A whole tile needs no tests. WHOLE says that every tile is one.
#define INSIDE(test) (whole || test)
#define WITHIN(i) (whole ? i : min(i, n - 1u))

// next is where the keys with this thread's digit go on in dst.
void moveTile(uint base, inout uint next, bool whole) {
    uint from = base + THREAD / CREW * (CREW * KEYS) + THREAD % CREW;
    uint keys[KEYS], places[KEYS];
    [[unroll]] for (uint k = 0u; k < KEYS; k++) keys[k] = src[WITHIN(from + k * CREW)];
#ifdef WINDOW
    // If all the keys have one digit, as the high ones of small numbers do, they stay in order.
    uint alike = shift / BITS * RADIX + digitOf(src[0]);
    if (counts[alike + 1u] - counts[alike] == n) {
        [[unroll]] for (uint k = 0u; k < KEYS; k++) if (INSIDE(from + k * CREW < n)) dst[from + k * CREW] = keys[k];
#if VALUES
        [[unroll]] for (uint k = 0u; k < KEYS; k++) keys[k] = srcValues[WITHIN(from + k * CREW)];
        [[unroll]] for (uint k = 0u; k < KEYS; k++) if (INSIDE(from + k * CREW < n)) dstValues[from + k * CREW] = keys[k];
#endif
        if (THREAD < RADIX) publish(THROUGH, 0u);
        return;
    }
#endif
    for (uint j = 0u; j < CREWS * RADIX; j += THREADS) table[j + THREAD] = 0u;
    barrier();
    [[unroll]] for (uint k = 0u; k < KEYS; k++) {
        // What lies past the end sorts last, and is not stored.
        uint digit = digitOf(keys[k]) | uint(!INSIDE(from + k * CREW < n)) * (RADIX - 1u);
        places[k] = rank(digit) << BITS | digit;
    }
    barrier();
    uvec2 run = startCounters();
    barrier();
    [[unroll]] for (uint k = 0u; k < KEYS; k++) places[k] = (places[k] >> BITS) + table[counterOf(places[k] & (RADIX - 1u))];
    barrier();
    [[unroll]] for (uint k = 0u; k < KEYS; k++) table[places[k]] = keys[k];
#if VALUES
    uint targets[KEYS];
    [[unroll]] for (uint k = 0u; k < KEYS; k++) keys[k] = srcValues[WITHIN(from + k * CREW)];
#endif
    if (THREAD < RADIX) {
#ifdef WINDOW
        next += lookBack(run.y);
#endif
        moved[THREAD] = next - run.x;
        next += run.y;
    }
    barrier();
    [[unroll]] for (uint k = 0u; k < KEYS; k++) {
        uint j = k * THREADS + THREAD, key = table[j], target = moved[digitOf(key)] + j;
        if (INSIDE(base + j < n)) dst[target] = key;
#if VALUES
        targets[k] = target;
#endif
    }
    barrier();
#if VALUES
    [[unroll]] for (uint k = 0u; k < KEYS; k++) table[places[k]] = keys[k];
    barrier();
    [[unroll]] for (uint k = 0u; k < KEYS; k++) {
        uint j = k * THREADS + THREAD;
        if (INSIDE(base + j < n)) dstValues[targets[k]] = table[j];
    }
    barrier();
#endif
}

void main() {
    uint next = 0u;
#if FEW
    uint total = 0u;
    for (uint first = 0u; first < blocks && THREAD < RADIX; first += 16u) {
        [[unroll]] for (uint b = 0u; b < 16u; b++) {
            uint block = first + b, count = counts[min(block, blocks - 1u) * RADIX + THREAD];
            total += block < blocks ? count : 0u;
            next += block < gl_WorkGroupID.x ? count : 0u;
        }
    }
    next += groupScan(total);
#elif defined(WINDOW)
    if (THREAD < RADIX) next = counts[shift / BITS * RADIX + THREAD] - shift / BITS * n;
#elif PIECES
    if (THREAD < RADIX) next = counts[countIndex()] - shifts[THREAD];
#else
    if (THREAD < RADIX) next = counts[countIndex()];
#endif
#ifdef WINDOW
    if (WHOLE != 0 || blockStart() + TILE <= n) moveTile(blockStart(), next, true);
    else moveTile(blockStart(), next, false);
#else
    for (uint base = blockStart(); base < blockEnd(); base += TILE) moveTile(base, next, WHOLE != 0);
#endif
}
