// Philox4x32-10, which makes four random words of a counter and a seed.
#ifndef JOB_PHILOX
#define JOB_PHILOX

uvec4 philoxRound(uvec4 c, uvec2 seed, uint round) {
    uvec2 key = seed + round * uvec2(0x9E3779B9u, 0xBB67AE85u), high, low;
    umulExtended(c.xz, uvec2(0xD2511F53u, 0xCD9E8D57u), high, low);
    return uvec4(high.y ^ c.y ^ key.x, low.y, high.x ^ c.w ^ key.y, low.x);
}

uvec4 philoxRounds(uvec4 c, uvec2 seed, uint round) { return philoxRound(philoxRound(c, seed, round), seed, round + 1u); }

// With no loop, a thread can be given several invocations.
uvec4 philox(uint counter, uvec2 seed) {
    uvec4 c = philoxRounds(philoxRounds(uvec4(counter, 0u, 0u, 0u), seed, 0u), seed, 2u);
    return philoxRounds(philoxRounds(philoxRounds(c, seed, 4u), seed, 6u), seed, 8u);
}

#endif
