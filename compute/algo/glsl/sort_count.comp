// Counts the keys of each block that have each digit.

#include "digit.glsl"

writeonly buffer Counts { uint counts[]; };

shared uint tally[RADIX];

void count(uint key) { atomicAdd(tally[digitOf(key)], 1u); }

#include "sort_walk.glsl"

void main() {
    if (THREAD < RADIX) tally[THREAD] = 0u;
    barrier();
    countBlock();
    barrier();
    if (THREAD < RADIX) counts[countIndex()] = tally[THREAD];
}
