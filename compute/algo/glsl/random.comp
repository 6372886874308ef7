// Element i is word i % 4 for the counter i / 4.

#include "philox.glsl"

layout(local_size_x = 256) in;

#if WIDE
writeonly buffer Dst { uvec4 dst[]; };
#else
writeonly buffer Dst { uint dst[]; };
#endif
uniform uint first, firstQuad;
uniform uint seedLow, seedHigh;

uvec4 quad(uint q) {
    uvec4 bits = philox(firstQuad + q, uvec2(seedLow, seedHigh));
#ifdef KEY_float
    bits = floatBitsToUint(vec4(bits >> 8) * (1.0 / 16777216.0));
#endif
    return bits;
}

void main() {
    uint i = first + gl_GlobalInvocationID.x;
#if WIDE
    dst[i] = quad(i);
#else
    dst[i] = quad(i / 4u)[i % 4u];
#endif
}
