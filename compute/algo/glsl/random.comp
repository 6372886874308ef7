// Philox4x32-10. Element i is word i % 4 for the counter i / 4.

layout(local_size_x = 256) in;

#if WIDE
writeonly buffer Dst { uvec4 dst[]; };
#else
writeonly buffer Dst { uint dst[]; };
#endif
uniform uint first, firstQuad;
uniform uvec2 seed;

uvec4 mixOnce(uvec4 c, uint round) {
    uvec2 key = seed + round * uvec2(0x9E3779B9u, 0xBB67AE85u), high, low;
    umulExtended(c.xz, uvec2(0xD2511F53u, 0xCD9E8D57u), high, low);
    return uvec4(high.y ^ c.y ^ key.x, low.y, high.x ^ c.w ^ key.y, low.x);
}

uvec4 mixTwice(uvec4 c, uint round) { return mixOnce(mixOnce(c, round), round + 1u); }

// With no loop, a thread can be given several invocations.
uvec4 quad(uint q) {
    uvec4 bits = mixTwice(mixTwice(mixTwice(mixTwice(mixTwice(uvec4(firstQuad + q, 0u, 0u, 0u), 0u), 2u), 4u), 6u), 8u);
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
