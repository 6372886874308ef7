// Comparisons of float bits. They use integers alone, since devices differ on NaN and denormals.

bool isNaN(uint bits) { return (bits & 0x7FFFFFFFu) > 0x7F800000u; }

// floatOrder rises with the number, and puts -0 just below +0.
uint floatOrder(uint bits) { return bits ^ (uint(int(bits) >> 31) | 0x80000000u); }

// ascending rises with the element of these bits as Go's cmp.Compare does: NaN is least, and -0 equals +0.
uint ascending(uint bits) {
#if defined(KEY_float)
    return isNaN(bits) ? 0u : floatOrder(bits == 0x80000000u ? 0u : bits);
#elif defined(KEY_int)
    return bits ^ 0x80000000u;
#else
    return bits;
#endif
}

// least and greatest are Go's min and max: NaN wins, and -0 is less than +0.
float least(float a, float b) {
    uint x = floatBitsToUint(a), y = floatBitsToUint(b);
    return isNaN(x) || !isNaN(y) && floatOrder(x) < floatOrder(y) ? a : b;
}

float greatest(float a, float b) {
    uint x = floatBitsToUint(a), y = floatBitsToUint(b);
    return isNaN(x) || !isNaN(y) && floatOrder(x) > floatOrder(y) ? a : b;
}

#if defined(KEY_double) || defined(KEY_int64_t) || defined(KEY_uint64_t)
// The same for 64 bits, whose low word is x.
uvec2 ascending(uvec2 bits) {
#if defined(KEY_double)
    uint size = bits.y & 0x7FFFFFFFu;
    if (size > 0x7FF00000u || size == 0x7FF00000u && bits.x != 0u) return uvec2(0u);
    return int(bits.y) < 0 && (size | bits.x) != 0u ? ~bits : uvec2(bits.x, size | 0x80000000u);
#elif defined(KEY_int64_t)
    return uvec2(bits.x, bits.y ^ 0x80000000u);
#else
    return bits;
#endif
}
#endif
