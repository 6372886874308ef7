// A double is a uvec2 of its bits, the low word first. Results are those of IEEE 754 when
// it rounds to the nearest even, with denormals.

#define TOP 0x7ff00000u
#define DOUBLE_NAN uvec2(0u, 0x7ff80000u)
#define DOUBLE_ONE uvec2(0u, 0x3ff00000u)
#define FIELD(a) int(a.y >> 20u & 0x7ffu)
#define IS_FINITE(a) ((a.y & TOP) != TOP)
#define IS_NULL(a) ((a.x | a.y << 1u) == 0u)

uvec2 double_negate(uvec2 a) { return uvec2(a.x, a.y ^ SIGN); }
uvec2 double_abs(uvec2 a) { return uvec2(a.x, a.y & ~SIGN); }
bool double_isnan(uvec2 a) { return (a.y & ~SIGN | uint(a.x != 0u)) > TOP; }
bool double_isinf(uvec2 a) { return double_abs(a) == uvec2(0u, TOP); }

// An int64_t that sorts as a does.
uvec2 rank(uvec2 a) { return signed_like(double_abs(a), a.y); }
bool either_nan(uvec2 a, uvec2 b) { return max(a.y & ~SIGN | uint(a.x != 0u), b.y & ~SIGN | uint(b.x != 0u)) > TOP; }
bool double_less(uvec2 a, uvec2 b) { return all(bvec2(int64_less(rank(a), rank(b)), !either_nan(a, b))); }
bool double_at_most(uvec2 a, uvec2 b) { return all(bvec2(int64_at_most(rank(a), rank(b)), !either_nan(a, b))); }
bool double_equal(uvec2 a, uvec2 b) { return all(bvec2(rank(a) == rank(b), !either_nan(a, b))); }
uvec2 double_min(uvec2 a, uvec2 b) { return any(bvec2(double_less(b, a), double_isnan(a))) ? b : a; }
uvec2 double_max(uvec2 a, uvec2 b) { return any(bvec2(double_less(a, b), double_isnan(a))) ? b : a; }
uvec2 double_sign(uvec2 a) { return double_isnan(a) || IS_NULL(a) ? uvec2(0u) : DOUBLE_ONE | uvec2(0u, a.y & SIGN); }

// The 53 digits of a, whose exponent is max(FIELD(a), 1).
uvec2 digits(uvec2 a) { return uvec2(a.x, a.y & 0xfffffu | uint(FIELD(a) != 0) << 20u); }

// The digits with the first at bit 52, then their biased exponent, which for zero is far below any other.
uvec3 parts(uvec2 a) {
    int lead = 52 - uint64_findMSB(digits(a));
    return uvec3(uint64_left(digits(a), uint(lead)), IS_NULL(a) ? -5000 : max(FIELD(a), 1) - lead);
}

// The double nearest to m, which is below 2⁶³, times 2 to the power exponent - 1023 - 62.
uvec2 rounded(uint sign, int exponent, uvec2 m) {
    int lead = 62 - uint64_findMSB(m), field = exponent - lead;
    uvec2 r = sticky_right(uint64_left(m, uint(lead)), max(1 - field, 0));
    r = uint64_right(uint64_add(r, uvec2(0x1ffu + (r.x >> 10u & 1u), 0u)), 10u);
    r.y += uint(max(field - 1, 0)) << 20u;
    r = IS_ZERO(m) ? m : field > 2046 ? uvec2(0u, TOP) : r;
    return uvec2(r.x, r.y | sign & SIGN);
}

uvec2 double_add(uvec2 x, uvec2 y) {
    bool swap = uint64_less(double_abs(x), double_abs(y)), opposed = (x.y ^ y.y) >= SIGN;
    uvec2 a = swap ? y : x, b = swap ? x : y;
    int exponent = max(FIELD(a), 1);
    uvec2 lesser = sticky_right(uint64_left(digits(b), 9u), exponent - max(FIELD(b), 1));
    uvec2 m = uint64_add(uint64_left(digits(a), 9u), signed_like(lesser, x.y ^ y.y));
    uvec2 r = rounded(IS_ZERO(m) ? x.y & y.y : a.y, exponent + 1, m);
    return IS_FINITE(a) ? r : opposed && !IS_FINITE(b) ? DOUBLE_NAN : a;
}

uvec2 double_subtract(uvec2 a, uvec2 b) { return double_add(a, double_negate(b)); }

// The 128 bits of the product of two numbers below 2⁶³.
uvec4 long_product(uvec2 a, uvec2 b) {
    uvec2 low = word_product(a.x, b.x);
    uvec2 middle = uint64_add(uint64_add(word_product(a.x, b.y), word_product(a.y, b.x)), uvec2(low.y, 0u));
    return uvec4(low.x, middle.x, uint64_add(word_product(a.y, b.y), uvec2(middle.y, 0u)));
}

// a * b if one of them is not finite.
uvec2 boundless_product(uvec2 a, uvec2 b) {
    return either_nan(a, b) || IS_NULL(a) || IS_NULL(b) ? DOUBLE_NAN : uvec2(0u, TOP | (a.y ^ b.y) & SIGN);
}

uvec2 double_multiply(uvec2 a, uvec2 b) {
    uvec3 x = parts(a), y = parts(b);
    uvec4 m = long_product(uint64_left(x.xy, 10u), uint64_left(y.xy, 10u));
    uvec2 r = rounded(a.y ^ b.y, int(x.z + y.z) - 1021, uvec2(m.z | uint(!IS_ZERO(m)), m.w));
    uvec2 boundless = boundless_product(a, b);
    return IS_FINITE(a) && IS_FINITE(b) ? r : boundless;
}

uvec4 long_add(uvec4 a, uvec4 b) {
    uvec2 low = uint64_add(a.xy, b.xy);
    return uvec4(low, uint64_add(uint64_add(a.zw, b.zw), uvec2(uint64_less(low, a.xy), 0u)));
}

uvec4 long_signed_like(uvec4 a, uint word) { return long_add(a ^ SPREAD(word), uvec4(word >> 31u, 0u, 0u, 0u)); }

uvec4 long_sticky_right(uvec4 a, int count) {
    uvec4 m = count < 64 ? a : uvec4(a.z | uint(!IS_ZERO(a)), a.w, 0u, 0u);
    int n = min(count, 127) & 63;
    uvec2 carried = uint64_left(uint64_left(m.zw, 1u), uint(63 - n));
    return uvec4(sticky_right(m.xy, n) | carried, uint64_right(m.zw, uint(n)));
}

uvec2 double_fma(uvec2 a, uvec2 b, uvec2 c) {
    uvec3 x = parts(a), y = parts(b), z = parts(c);
    uvec4 product = long_product(uint64_left(x.xy, 10u), uint64_left(y.xy, 10u)), addend = uvec4(0u, 0u, uint64_left(z.xy, 8u));
    int gap = int(x.z + y.z - z.z) - 1023;
    uint sign = a.y ^ b.y;
    uvec4 lesser = long_sticky_right(gap < 0 ? product : addend, abs(gap));
    uvec4 sum = long_add(gap < 0 ? addend : product, long_signed_like(lesser, sign ^ c.y));
    uvec4 m = long_signed_like(sum, sum.w);
    int spare = uint64_findMSB(m.zw) + 2;
    sign = m == uvec4(0u) ? sign & c.y : (gap < 0 ? c.y : sign) ^ sum.w;
    spare = IS_ZERO(m.zw) ? int(m.y >> 31u) : spare;
    uvec2 r = rounded(sign, int(z.z) + max(gap, 0) + spare - 62, long_sticky_right(m, spare).xy);
    uvec2 boundless = boundless_product(a, b);
    boundless = double_isnan(c) || c == double_negate(boundless) ? DOUBLE_NAN : boundless;
    return IS_FINITE(a) && IS_FINITE(b) ? (IS_FINITE(c) ? r : c) : boundless;
}

// Takes up to 15 more bits of the quotient of two doubles' digits. The remainder stays below twice the divisor.
uvec4 digit_step(uvec4 done, uvec2 divisor, float reciprocal, int bits) {
    uvec2 part = uvec2(roughly(done.zw) * reciprocal * float(1 << bits), 0u);
    return uvec4(uint64_add(uint64_left(done.xy, uint(bits)), part), uint64_subtract(uint64_left(done.zw, uint(bits)), uint64_multiply(part, divisor)));
}

uvec2 double_divide(uvec2 a, uvec2 b) {
    uvec3 x = parts(a), y = parts(b);
    y.y |= 0x100000u;
    float reciprocal = low_reciprocal(y.xy);
    uvec4 done = digit_step(uvec4(0u, 0u, x.xy), y.xy, reciprocal, 14);
    done = digit_step(done, y.xy, reciprocal, 14);
    done = digit_step(done, y.xy, reciprocal, 14);
    done = division_end(digit_step(done, y.xy, reciprocal, 14), y.xy);
    uvec2 r = rounded(a.y ^ b.y, int(x.z - y.z) + 1029, uvec2(done.x | uint(!IS_ZERO(done.zw)), done.y));
    r = IS_FINITE(a) && IS_FINITE(b) ? r : uvec2(0u, (a.y ^ b.y) & SIGN | (IS_FINITE(a) ? 0u : TOP));
    return either_nan(a, b) || IS_NULL(a) && IS_NULL(b) || !IS_FINITE(a) && !IS_FINITE(b) ? DOUBLE_NAN : r;
}

// It is exact while a / b is below 2¹⁰⁵.
uvec2 double_mod(uvec2 a, uvec2 b) {
    uvec3 x = parts(a), y = parts(b);
    y.y |= 0x100000u;
    int gap = int(x.z - y.z);
    float reciprocal = low_reciprocal(y.xy);
    uvec4 done = uvec4(0u, 0u, x.xy);
#define FROM(bit) done = digit_step(done, y.xy, reciprocal, clamp(gap - bit, 0, 15));
    FROM(0) FROM(15) FROM(30) FROM(45) FROM(60) FROM(75) FROM(90)
    uvec2 r = rounded(a.y, int(y.z) + 10, division_end(done, y.xy).zw);
    r = gap < 0 || !IS_FINITE(b) ? a : r;
    uvec2 across = double_add(r, b), below = uint64_subtract(b, uvec2(1u, 0u));
    r = IS_NULL(r) ? uvec2(0u) : (a.y ^ b.y) < SIGN ? r : across == b && IS_FINITE(b) ? below : across;
    return either_nan(a, b) || !IS_FINITE(a) || IS_NULL(b) ? DOUBLE_NAN : r;
}

// A square root so far is the root and then its remainder, which may be negative. This is a
// step of Newton's that gives it more bits.
uvec4 root_step(uvec4 done, uint bits) {
    float rest = float(int(done.w)) * WORD + float(done.z);
    uvec2 part = int_to_int64(int(roundEven(rest * float(1u << bits - 1u) / roughly(done.xy))));
    uvec2 old = uint64_left(done.xy, bits), root = uint64_add(old, part);
    return uvec4(root, uint64_subtract(uint64_left(done.zw, 2u * bits), uint64_multiply(part, uint64_add(old, root))));
}

uvec2 double_sqrt(uvec2 a) {
    uvec3 x = parts(a);
    uvec2 m = uint64_left(uvec2(x.x, x.y | 0x100000u), ~x.z & 1u);
    uint root = uint(sqrt(roughly(m)));
    uvec4 done = root_step(root_step(uvec4(root, 0u, uint64_subtract(m, word_product(root, root))), 12u), 17u);
    m = uint64_subtract(done.xy, uvec2(done.w >> 31u, 0u));
    uvec2 r = rounded(0u, (int(x.z) - 1023 >> 1) + 1030, uvec2(m.x | uint(!IS_ZERO(done.zw)), m.y));
    return IS_NULL(a) ? a : a.y >= SIGN ? DOUBLE_NAN : IS_FINITE(a) ? r : a;
}

uvec2 double_inversesqrt(uvec2 a) { return double_divide(DOUBLE_ONE, double_sqrt(a)); }

// The bits of a that are its fraction, if it is at least 1.
uvec2 fraction_bits(uvec2 a) { return uint64_right(uvec2(~0u, 0xfffffu), uint(clamp(FIELD(a) - 1023, 0, 52))); }

// Drops the fraction of a once bias is added to its bits. Below 1 it gives 1 or 0, as one says.
uvec2 whole(uvec2 a, uvec2 bias, bool one) {
    uvec2 r = uint64_add(a, bias & fraction_bits(a)) & ~fraction_bits(a);
    return FIELD(a) >= 1023 ? r : uvec2(0u, a.y & SIGN) | DOUBLE_ONE * uint(one);
}

uvec2 double_trunc(uvec2 a) { return whole(a, uvec2(0u), false); }
uvec2 double_floor(uvec2 a) { return whole(a, uvec2(SPREAD(a.y)), a.y >= SIGN && !IS_NULL(a)); }
uvec2 double_ceil(uvec2 a) { return double_negate(double_floor(double_negate(a))); }

uvec2 double_roundEven(uvec2 a) {
    uvec2 odd = a & uint64_add(fraction_bits(a), uvec2(1u, 0u));
    uvec2 bias = uint64_add(uint64_right(fraction_bits(a), 1u), uvec2(!IS_ZERO(odd), 0u));
    return whole(a, bias, uint64_less(uvec2(0u, 0x3fe00000u), double_abs(a)));
}

uvec2 double_round(uvec2 a) { return double_roundEven(a); }

uvec2 double_fraction(uvec2 a) {
    uvec2 r = rounded(a.y, FIELD(a) + 10, a & fraction_bits(a));
    return double_isnan(a) || FIELD(a) < 1023 ? a : r;
}

int double_exponent(uvec2 a) {
    int exponent = int(parts(a).z) - 1022;
    return IS_FINITE(a) && !IS_NULL(a) ? exponent : 0;
}

uvec2 double_significand(uvec2 a) {
    uvec3 x = parts(a);
    return IS_FINITE(a) && !IS_NULL(a) ? uvec2(x.x, x.y + 0x3fd00000u | a.y & SIGN) : a;
}

uvec2 double_ldexp(uvec2 a, int power) {
    uvec2 r = rounded(a.y, max(FIELD(a), 1) + 10 + clamp(power, -2200, 2200), digits(a));
    return IS_FINITE(a) ? r : a;
}

// The bits of the nearest float that has so many in its fraction and in its exponent.
uint narrowed(uvec2 a, uint fraction, uint width) {
    int top = (1 << width) - 1, field = FIELD(a) - 1023 + (top >> 1);
    uint m = sticky_right(digits(a), 22 + max(1 - field, 0)).x, spare = 30u - fraction, infinity = uint(top) << fraction;
    m = (m + (1u << spare - 1u) - 1u + (m >> spare & 1u) >> spare) + (uint(max(field - 1, 0)) << fraction);
    m = double_isnan(a) ? infinity | 1u << fraction - 1u : field >= top ? infinity : m;
    return m | a.y >> 31u << fraction + width;
}

float double_to_float(uvec2 a) { return uintBitsToFloat(narrowed(a, 23u, 8u)); }
uint double_to_float16(uvec2 a) { return narrowed(a, 10u, 5u); }

uvec2 float_to_double(float x) {
    uint bits = ABS_BITS(x), lead = uint(max(23 - findMSB(bits), 0));
    uint m = bits << lead, offset = bits >= INF ? 1792u : bits == 0u ? 0u : 896u - lead;
    return uvec2(m << 29u, (m >> 3u) + (offset << 20u) | floatBitsToUint(x) & SIGN);
}

uvec2 uint64_to_double(uvec2 a) { return rounded(0u, 1085 + int(a.y >> 31u), sticky_right(a, int(a.y >> 31u))); }
uvec2 int64_to_double(uvec2 a) { return uint64_to_double(int64_abs(a)) | uvec2(0u, a.y & SIGN); }

// a without its fraction, kept below 2 to the power bits, and from minus that or else from 0.
uvec2 saturated(uvec2 a, uint bits, bool has_sign) {
    uvec2 limit = a.y < SIGN ? uvec2(~0u, (1023u + bits << 20u) - 1u) : uvec2(0u, uint(has_sign) * (1023u + bits) << 20u);
    uvec2 m = uint64_min(double_abs(a), limit);
    uvec2 r = signed_like(uint64_right(uint64_left(digits(m), 11u), uint(1086 - FIELD(m))), a.y);
    return double_isnan(a) || FIELD(m) < 1023 ? uvec2(0u) : r;
}

uvec2 double_to_int64(uvec2 a) { return saturated(a, 63u, true); }
uvec2 double_to_uint64(uvec2 a) { return saturated(a, 64u, false); }
int double_to_int(uvec2 a) { return int(saturated(a, 31u, true).x); }
uint double_to_uint(uvec2 a) { return saturated(a, 32u, false).x; }

// x as a double, but no more than the float with the bits most.
uvec2 capped(float x, int most) { return float_to_double(IS_NAN(x) ? 0.0 : intBitsToFloat(min(floatBitsToInt(x), most))); }
uvec2 float_to_int64(float x) { return double_to_int64(capped(x, 0x5effffff)); }
uvec2 float_to_uint64(float x) { return double_to_uint64(capped(x, 0x5f7fffff)); }
