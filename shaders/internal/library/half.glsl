// A float16_t is a uint of its bits. What has no function here is computed as a float and
// rounded. Signs and NaNs are settled on the bits, where no driver's algebra reaches.

#define HALF_SIGN 0x8000u
#define HALF_INF 0x7c00u
#define HALF_NAN 0x7e00u
#define WIDE(a) unpackHalf2x16(a).x

float float16_to_float(uint a) { return WIDE(a); }

// packHalf2x16 may round either way, and may flush denormals.
uint float_to_float16(float x) {
    uint bits = ABS_BITS(x);
    uint normal = min(bits - 0x38000000u + 0xfffu + (bits >> 13u & 1u) >> 13u, HALF_INF);
    uint tiny = uint(roundEven(uintBitsToFloat(min(bits, 0x38800000u)) * 16777216.0));
    return (bits > INF ? HALF_NAN : bits < 0x38800000u ? tiny : normal) | floatBitsToUint(x) >> 16u & HALF_SIGN;
}

// What a float16_t with the value x gives an integer that takes at most most.
float float16_bounded(float x, float most) { return IS_NAN(x) ? 0.0 : clamp(x, -65504.0, most); }

uint float16_negate(uint a) { return a ^ HALF_SIGN; }
uint float16_abs(uint a) { return a & 0x7fffu; }

uint float16_add(uint a, uint b) {
    uint sum = float_to_float16(WIDE(a) + WIDE(b)), opposites = (a & HALF_INF) == HALF_INF ? HALF_NAN : 0u;
    return (a ^ b) == HALF_SIGN ? opposites : sum;
}

uint float16_subtract(uint a, uint b) { return float16_add(a, b ^ HALF_SIGN); }

uint float16_multiply(uint a, uint b) {
    uint x = a & 0x7fffu, y = b & 0x7fffu, product = float_to_float16(WIDE(x) * WIDE(y));
    return min(x, y) == 0u && max(x, y) >= HALF_INF ? HALF_NAN : product | (a ^ b) & HALF_SIGN;
}

// A device's quotient may be some bits off. The remainder of its nearest half is exact, and corrects it.
uint float16_divide(uint a, uint b) {
    uint x = a & 0x7fffu, y = b & 0x7fffu, near = min(float_to_float16(WIDE(x) / WIDE(y)), HALF_INF - 1u);
    precise float rest = WIDE(x) - WIDE(near) * WIDE(y), better = WIDE(near) + rest / WIDE(y);
    uint quotient = float_to_float16(better) & 0x7fffu;
    quotient = y == 0u || x == HALF_INF ? HALF_INF : y == HALF_INF ? 0u : quotient;
    return max(x, y) > HALF_INF || x == y && (x == 0u || x == HALF_INF) ? HALF_NAN : quotient | (a ^ b) & HALF_SIGN;
}

// The square of a point between two halves is exact, and says on which side of it the root is.
uint float16_sqrt(uint a) {
    uint near = float_to_float16(sqrt(WIDE(a)));
    precise float low = 0.5 * (WIDE(near) + WIDE(near - 1u)), high = 0.5 * (WIDE(near) + WIDE(near + 1u));
    precise uint root = near + uint(WIDE(a) > high * high) - uint(WIDE(a) < low * low);
    return (a & 0x7fffu) == 0u || a == HALF_INF ? a : a > HALF_INF ? HALF_NAN : root;
}

// The product is exact. An inexact sum is made odd, so that it cannot pass for a tie.
uint float16_fma(uint a, uint b, uint c) {
    precise float product = WIDE(a) * WIDE(b), sum = product + WIDE(c), back = sum - product;
    precise float lost = (product - (sum - back)) + (WIDE(c) - back);
    uint bits = floatBitsToUint(sum), odd = bits - ((bits ^ floatBitsToUint(lost)) >> 31u) | 1u;
    return float_to_float16(uintBitsToFloat(ABS_BITS(lost) == 0u || ABS_BITS(sum) >= INF ? bits : odd));
}

// mod, given its result for floats. It is never the divisor.
uint float16_modulo(float rest, uint b) {
    uint r = float_to_float16(rest);
    return r - uint(r == b && (b & 0x7fffu) < HALF_INF);
}

#define IS_PLAIN(a) ((a & 0x7fffu) - 1u < HALF_INF - 1u)
int float16_exponent(uint a) { return IS_PLAIN(a) ? int(ABS_BITS(WIDE(a)) >> 23u) - 126 : 0; }
uint float16_significand(uint a) { return IS_PLAIN(a) ? a & HALF_SIGN | 0x3800u | floatBitsToUint(WIDE(a)) >> 13u & 0x3ffu : a; }

uint float16_fraction(uint a) {
    uint part = float_to_float16(WIDE(a) - trunc(WIDE(a))) & 0x7fffu;
    return ((a & 0x7fffu) == HALF_INF ? 0u : part) | a & HALF_SIGN;
}
