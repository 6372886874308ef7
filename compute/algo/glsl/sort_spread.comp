// Copies the keys of a sorted piece that belong in another, and with VALUES their values. See sort_route.comp.

#include "order.glsl"

layout(local_size_x = THREADS) in;

#define RADIX (1u << BITS)

readonly buffer Src { uint src[]; };
writeonly buffer Dst { uint dst[]; };
#if VALUES
readonly buffer SrcValues { uint srcValues[]; };
writeonly buffer DstValues { uint dstValues[]; };
#endif
readonly buffer Shifts { uint shifts[]; }; // from those of src on
readonly buffer Bounds { uint bounds[]; };
uniform uint bound, shift, flip;
uniform uint low; // the place among all at which dst starts

void main() {
    for (uint i = bounds[bound] + gl_GlobalInvocationID.x, end = bounds[bound + 1u]; i < end; i += gl_NumWorkGroups.x * THREADS) {
        uint key = src[i], place = i + shifts[((ascending(key) ^ flip) >> shift) & (RADIX - 1u)] - low;
        dst[place] = key;
#if VALUES
        dstValues[place] = srcValues[i];
#endif
    }
}
