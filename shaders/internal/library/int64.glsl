// A 64-bit integer is a uvec2 with the low word first. Where int64_t has no function of its
// own, it takes that of uint64_t.

uvec2 uint64_add(uvec2 a, uvec2 b) { return uvec2(a.x + b.x, a.y + b.y + uint(a.x + b.x < a.x)); }
uvec2 uint64_subtract(uvec2 a, uvec2 b) { return uvec2(a.x - b.x, a.y - b.y - uint(a.x < b.x)); }
uvec2 uint64_negate(uvec2 a) { return uvec2(-a.x, ~a.y + uint(a.x == 0u)); }

bool uint64_less(uvec2 a, uvec2 b) { return a.y == b.y ? a.x < b.x : a.y < b.y; }
bool int64_less(uvec2 a, uvec2 b) { return a.y == b.y ? a.x < b.x : int(a.y) < int(b.y); }
bool uint64_at_most(uvec2 a, uvec2 b) { return !uint64_less(b, a); }
bool int64_at_most(uvec2 a, uvec2 b) { return !int64_less(b, a); }
uvec2 uint64_min(uvec2 a, uvec2 b) { return uint64_less(b, a) ? b : a; }
uvec2 uint64_max(uvec2 a, uvec2 b) { return uint64_less(a, b) ? b : a; }
uvec2 int64_min(uvec2 a, uvec2 b) { return int64_less(b, a) ? b : a; }
uvec2 int64_max(uvec2 a, uvec2 b) { return int64_less(a, b) ? b : a; }

#define IS_ZERO(a) ((a.x | a.y) == 0u)
// All ones if a word's top bit is set.
#define SPREAD(word) uint(int(word) >> 31)

// -a if the top bit of word is set, and else a.
uvec2 signed_like(uvec2 a, uint word) { return uint64_subtract(a ^ SPREAD(word), uvec2(SPREAD(word))); }
uvec2 int64_abs(uvec2 a) { return signed_like(a, a.y); }
uvec2 int64_sign(uvec2 a) { return uvec2(uint(!IS_ZERO(a)), 0u) | SPREAD(a.y); }

uvec2 uint64_left(uvec2 a, uint count) {
    uint n = count & 31u, low = a.x << n, high = a.y << n | a.x >> 1u >> 31u - n;
    return (count & 32u) == 0u ? uvec2(low, high) : uvec2(0u, low);
}

uvec2 uint64_right(uvec2 a, uint count) {
    uint n = count & 31u, low = a.x >> n | a.y << 1u << 31u - n, high = a.y >> n;
    return (count & 32u) == 0u ? uvec2(low, high) : uvec2(high, 0u);
}

uvec2 int64_right(uvec2 a, uint count) { return uint64_right(a ^ SPREAD(a.y), count) ^ SPREAD(a.y); }

// A shift by any count that sets bit 0 if it loses a one, so that the result rounds as a does.
uvec2 sticky_right(uvec2 a, int count) {
    uint n = uint(min(count, 63));
    uvec2 kept = uint64_right(a, n);
    return uvec2(kept.x | uint(uint64_left(kept, n) != a), kept.y);
}

// Setting bit 5 adds 32 to a position, and leaves -1 as it is.
int uint64_bitCount(uvec2 a) { return bitCount(a.x) + bitCount(a.y); }
int uint64_findLSB(uvec2 a) { return int(min(uint(findLSB(a.x)), uint(findLSB(a.y) | 32))); }
int uint64_findMSB(uvec2 a) { return max(findMSB(a.x), findMSB(a.y) | 32); }
int int64_findMSB(uvec2 a) { return uint64_findMSB(a ^ SPREAD(a.y)); }

uvec2 word_product(uint x, uint y) {
    uint x0 = x & 0xffffu, x1 = x >> 16u, y0 = y & 0xffffu, y1 = y >> 16u;
    uint middle = x1 * y0 + (x0 * y0 >> 16u);
    return uvec2(x * y, x1 * y1 + (middle >> 16u) + (x0 * y1 + (middle & 0xffffu) >> 16u));
}

uvec2 uint64_multiply(uvec2 a, uvec2 b) { return word_product(a.x, b.x) + uvec2(0u, a.x * b.y + a.y * b.x); }

#define WORD 4294967296.0
float roughly(uvec2 a) { return float(a.y) * WORD + float(a.x); }

// A quotient that is estimated with this is never too large, and is right to 19 bits, on
// any device whose floats have GLSL's precision.
float low_reciprocal(uvec2 a) { return 0.99999905 / roughly(a); }

// A division so far is its quotient and then its remainder.
uvec4 division_step(uvec4 done, uvec2 divisor, float reciprocal) {
    float estimate = roughly(done.zw) * reciprocal, high = floor(estimate / WORD);
    uvec2 part = uvec2(estimate - high * WORD, high);
    return uvec4(uint64_add(done.xy, part), uint64_subtract(done.zw, uint64_multiply(part, divisor)));
}

// Ends a division whose remainder is less than twice the divisor.
uvec4 division_end(uvec4 done, uvec2 divisor) {
    uvec4 further = uvec4(uint64_add(done.xy, uvec2(1u, 0u)), uint64_subtract(done.zw, divisor));
    return uint64_less(done.zw, divisor) ? done : further;
}

uvec4 division(uvec2 a, uvec2 b) {
    uvec2 divisor = uvec2(b.x | uint(IS_ZERO(b)), b.y);
    float reciprocal = low_reciprocal(divisor);
    uvec4 done = division_step(uvec4(0u, 0u, a), divisor, reciprocal);
    done = division_step(done, divisor, reciprocal);
    done = division_step(done, divisor, reciprocal);
    return division_end(division_step(done, divisor, reciprocal), divisor);
}

uvec2 uint64_divide(uvec2 a, uvec2 b) { return division(a, b).xy; }
uvec2 uint64_remainder(uvec2 a, uvec2 b) { return division(a, b).zw; }
uvec2 int64_divide(uvec2 a, uvec2 b) { return signed_like(division(int64_abs(a), int64_abs(b)).xy, a.y ^ b.y); }
uvec2 int64_remainder(uvec2 a, uvec2 b) { return signed_like(division(int64_abs(a), int64_abs(b)).zw, a.y); }

uvec2 int_to_int64(int x) { return uvec2(x, x >> 31); }
uvec2 uint_to_uint64(uint x) { return uvec2(x, 0u); }

float uint64_to_float(uvec2 a) {
    int spare = max(uint64_findMSB(a) - 29, 0);
    return float(int(sticky_right(a, spare).x)) * intBitsToFloat(spare + 127 << 23);
}

float int64_to_float(uvec2 a) { return WITH_SIGN(uint64_to_float(int64_abs(a)), uintBitsToFloat(a.y)); }
