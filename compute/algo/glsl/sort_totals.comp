// Counts how many of all the keys have each digit, for each of PASSES. totals starts as zeros.

#include "digit.glsl"

buffer Totals { uint totals[]; };

shared uint tally[PASSES * RADIX];

void count(uint key) {
    [[unroll]] for (uint pass = 0u; pass < PASSES; pass++) atomicAdd(tally[pass * RADIX + digitAt(key, pass * BITS)], 1u);
}

#include "sort_walk.glsl"

void main() {
    for (uint j = THREAD; j < PASSES * RADIX; j += THREADS) tally[j] = 0u;
    barrier();
    countBlock();
    barrier();
    for (uint j = THREAD; j < PASSES * RADIX; j += THREADS) atomicAdd(totals[j], tally[j]);
}
