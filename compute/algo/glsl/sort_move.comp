// Moves each key, and with VALUES its value, to its place by one digit, keeping equal
// digits in order. counts is the exclusive scan of what sort_count.comp wrote. A tile
// is first sorted in shared memory, so that the stores run in sequence.

#include "digit.glsl"

readonly buffer Counts { uint counts[]; };
writeonly buffer Dst { uint dst[]; };
uniform uint low, held; // the places that dst has
#if VALUES
readonly buffer SrcValues { uint srcValues[]; };
writeonly buffer DstValues { uint dstValues[]; };
#endif

// A crew of threads ranks a run of the tile's keys, one for each thread in a round.
#if SUBGROUP == 32
#define CREW 32u
#else
#define CREW 16u
#endif
#define CREWS (THREADS / CREW)

// First a counter for each crew and digit, in the upper 16 bits; later the sorted tile.
shared uint table[TILE > CREWS * RADIX ? TILE : CREWS * RADIX];
// What to add to a key's place in the tile to get its place in dst, by digit.
shared uint moved[RADIX];

uint counterOf(uint digit) { return THREAD / CREW * RADIX + digit; }

// rank returns how many of the crew's earlier keys have the same digit.
uint rank(uint digit) {
    uint own = 1u << (THREAD % CREW);
#if SUBGROUP == 32
    uint peers = 0xFFFFFFFFu; // the threads with the same digit
    [[unroll]] for (uint b = 0u; b < BITS; b++) {
        uint set = uint(int(digit << 31u - b) >> 31);
        peers &= ~(subgroupBallot(set != 0u).x ^ set);
    }
    uint earlier = peers & (own - 1u), counter = 0u;
    if (earlier == 0u) counter = atomicAdd(table[counterOf(digit)], uint(bitCount(peers)) << 16);
    return (subgroupShuffle(counter, uint(findLSB(peers))) >> 16) + uint(bitCount(earlier));
#else
    // The counter's lower half stands in for a ballot: each thread sets its bit, looks, and trades the bit for a count.
    atomicAdd(table[counterOf(digit)], own);
    barrier();
    uint counter = table[counterOf(digit)];
    barrier();
    atomicAdd(table[counterOf(digit)], 0x10000u - own);
    return (counter >> 16) + uint(bitCount(counter & (own - 1u)));
#endif
}

// startCounters turns each counter into the place in the tile of the first key that
// it counted. next is where the keys with this thread's digit go on in dst.
void startCounters(inout uint next) {
    uint total = 0u;
    if (THREAD < RADIX) {
        [[unroll]] for (uint c = 0u; c < CREWS; c++) total += table[c * RADIX + THREAD] >> 16;
    }
    uint start = groupScan(total);
    if (THREAD < RADIX) {
        moved[THREAD] = next - start;
        next += total;
        [[unroll]] for (uint c = 0u; c < CREWS; c++) {
            uint count = table[c * RADIX + THREAD] >> 16;
            table[c * RADIX + THREAD] = start;
            start += count;
        }
    }
}

void moveTile(uint base, inout uint next) {
    uint from = base + THREAD / CREW * (CREW * KEYS) + THREAD % CREW;
    uint keys[KEYS], places[KEYS];
    [[unroll]] for (uint k = 0u; k < KEYS; k++) keys[k] = src[min(from + k * CREW, n - 1u)];
    for (uint j = 0u; j < CREWS * RADIX; j += THREADS) table[j + THREAD] = 0u;
    barrier();
    [[unroll]] for (uint k = 0u; k < KEYS; k++) {
        // What lies past the end sorts last, and is not stored.
        uint digit = digitOf(keys[k]) | uint(from + k * CREW >= n) * (RADIX - 1u);
        places[k] = rank(digit) << BITS | digit;
    }
    barrier();
    startCounters(next);
    barrier();
    [[unroll]] for (uint k = 0u; k < KEYS; k++) places[k] = (places[k] >> BITS) + table[counterOf(places[k] & (RADIX - 1u))];
    barrier();
    [[unroll]] for (uint k = 0u; k < KEYS; k++) table[places[k]] = keys[k];
#if VALUES
    uint targets[KEYS];
    [[unroll]] for (uint k = 0u; k < KEYS; k++) keys[k] = srcValues[min(from + k * CREW, n - 1u)];
#endif
    barrier();
    [[unroll]] for (uint k = 0u; k < KEYS; k++) {
        uint j = k * THREADS + THREAD, key = table[j], target = moved[digitOf(key)] + j;
        if (base + j < n && target < held) dst[target] = key;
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
        if (base + j < n && targets[k] < held) dstValues[targets[k]] = table[j];
    }
    barrier();
#endif
}

void main() {
    uint next = 0u;
    if (THREAD < RADIX) next = counts[countIndex()] - low;
    for (uint base = blockStart(); base < blockEnd(); base += TILE) moveTile(base, next);
}
