// Adds the elements of a block to counts: with LOCAL_BINS, through a copy in shared memory.

#include "order.glsl"

layout(local_size_x = THREADS) in;

readonly buffer Src { uint src[]; };
#if !PROCESSOR
readonly buffer Quads { uvec4 quads[]; }; // the same memory
#endif
buffer Counts { uint counts[]; };
uniform uint n, block, bins;

// binOf returns bins for an element that is in none.
#ifdef KEY_float
uniform uint low, high; // float bits
uniform float scale;

uint binOf(uint bits) {
    if (ascending(bits) < ascending(low) || ascending(bits) >= ascending(high)) return bins;
    precise float place = (uintBitsToFloat(bits) - uintBitsToFloat(low)) * scale;
    return min(uint(place), bins - 1u);
}
#else
// The range is from low to low + last. scale is the bins for each integer, rounded up
// to 64 binary places, the least word first. That is enough for an exact product.
uniform uint low, last;
uniform uvec3 scale;

uint binOf(uint bits) {
    uint d = bits - low, bin = d * scale.z;
    if (PROCESSOR == 0 && scale.x == 0u) { // as for a range whose length is a power of two
        uint high, low;
        umulExtended(d, scale.y, high, low);
        bin += high;
    } else if (PROCESSOR == 0 || (scale.x | scale.y) != 0u) {
        uint lowHigh, lowLow, highHigh, highLow;
        umulExtended(d, scale.x, lowHigh, lowLow);
        umulExtended(d, scale.y, highHigh, highLow);
        bin += highHigh + uint(highLow + lowHigh < highLow);
    }
    return d <= last ? bin : bins;
}
#endif

uniform uint firstBin, held; // the bins that counts has

// On a GPU a spare bin for the elements outside the range costs less than a branch.
#define SPARE uint(PROCESSOR == 0 && LOCAL_BINS == THREADS)

#if LOCAL_BINS
shared uint tally[LOCAL_BINS + SPARE];
#else
#define tally counts
#endif

void count(uint bits) {
    uint bin = binOf(bits) - firstBin;
    if (SPARE != 0u) atomicAdd(tally[min(bin, held)], 1u);
    else if (bin < held) atomicAdd(tally[bin], 1u);
}

void main() {
    uint thread = gl_LocalInvocationIndex, start = gl_WorkGroupID.x * block, end = min(n, start + block);
#if LOCAL_BINS
    for (uint bin = thread; bin < bins + SPARE; bin += THREADS) tally[bin] = 0u;
    barrier();
#endif
#if !PROCESSOR
    for (; start + 16u * THREADS <= end; start += 16u * THREADS) {
        uvec4 loaded[4];
        [[unroll]] for (uint k = 0u; k < 4u; k++) loaded[k] = quads[start / 4u + k * THREADS + thread];
        [[unroll]] for (uint k = 0u; k < 16u; k++) count(loaded[k / 4u][k % 4u]);
    }
#endif
    for (uint i = start + thread; i < end; i += THREADS) count(src[i]);
#if LOCAL_BINS
    barrier();
    for (uint bin = thread; bin < bins; bin += THREADS) {
        if (tally[bin] != 0u) atomicAdd(counts[bin], tally[bin]);
    }
#endif
}
