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
