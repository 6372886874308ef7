// Drivers make these from exp2 and log2, by formulas that overflow for large arguments
// and cancel for small ones. Near zero, a few terms of the Taylor series take over.

#define LOG2_E 1.442695041
#define LN_2 0.6931471806

float c_sinh(float x) {
    float s = x * x, h = exp2(abs(x) * LOG2_E - 1.0);
    return BELOW(x, 0.5) ? x * (1.0 + s * (1.0 / 6.0 + s * (1.0 / 120.0 + s * (1.0 / 5040.0)))) : WITH_SIGN(h - 0.25 / h, x);
}

float c_cosh(float x) {
    float h = exp2(abs(x) * LOG2_E - 1.0);
    return h + 0.25 / h;
}

float c_tanh(float x) {
    float a = abs(x), s = x * x, far = 1.0 - 2.0 / (exp2(min(a, 16.0) * (2.0 * LOG2_E)) + 1.0);
    float near = a * (1.0 - s * (1.0 / 3.0 - s * (2.0 / 15.0 - s * 0.0528)));
    return WITH_SIGN(BELOW(x, 0.25) || IS_NAN(x) ? near : BELOW(x, 9.1) ? far : 1.0, x);
}

float c_asinh(float x) {
    bool modest = BELOW(x, 4096.0);
    float a = abs(x), s = x * x, far = log(modest ? a + sqrt(s + 1.0) : a) + (modest ? 0.0 : LN_2);
    return WITH_SIGN(BELOW(x, 0.25) ? a * (1.0 - s * (1.0 / 6.0 - s * (3.0 / 40.0 - s * 0.043))) : far, x);
}

float c_acosh(float x) {
    bool modest = BELOW(x, 4096.0);
    float t = x - 1.0, far = log(modest ? x + sqrt(t * (x + 1.0)) : x) + (modest ? 0.0 : LN_2);
    float near = sqrt(2.0 * t) * (1.0 - t * (1.0 / 12.0 - t * (3.0 / 160.0 - t * (5.0 / 896.0))));
    return floatBitsToInt(x) < floatBitsToInt(1.0) ? NAN : BELOW(x, 1.0625) ? near : far;
}

float c_atanh(float x) {
    float s = x * x, far = 0.5 * log((1.0 + abs(x)) / (1.0 - abs(x)));
    float near = x * (1.0 + s * (1.0 / 3.0 + s * (1.0 / 5.0 + s * (1.0 / 7.0 + s * (1.0 / 9.0)))));
    return BELOW(x, 0.25) ? near : ABS_BITS(x) > floatBitsToUint(1.0) ? NAN : WITH_SIGN(far, x);
}

// log2, exact for a power of two.
float c_log2(float x) {
    int exponent = floatBitsToInt(x) >> 23;
    return floatBitsToUint(x) << 9u == 0u && uint(exponent - 1) < 254u ? float(exponent - 127) : log2(x);
}

// x to a whole power below 64, by squaring, which is exact if the result fits a float.
float whole_pow(float x, float y) {
    int n = int(min(abs(y), 63.0));
    float x2 = x * x, x4 = x2 * x2, x8 = x4 * x4, x16 = x8 * x8;
    float r = ((n & 1) != 0 ? x : 1.0) * ((n & 2) != 0 ? x2 : 1.0) * ((n & 4) != 0 ? x4 : 1.0) *
        ((n & 8) != 0 ? x8 : 1.0) * ((n & 16) != 0 ? x16 : 1.0) * ((n & 32) != 0 ? x16 * x16 : 1.0);
    return y < 0.0 ? 1.0 / r : r;
}

#define IS_NEGATIVE(x) (floatBitsToUint(x) - (SIGN + 1u) < INF - 1u) // and finite

float c_pow(float x, float y) {
    // Near 1, a large y would magnify the absolute error of log2.
    float a = abs(x), t = a - 1.0;
    float near = t * LOG2_E * (1.0 - t * (1.0 / 2.0 - t * (1.0 / 3.0 - t * (1.0 / 4.0 - t * (1.0 / 5.0 - t * (1.0 / 6.0))))));
    float r = exp2(y * (BELOW(t, 0.0625) ? near : c_log2(a)));
    bool whole = floatBitsToUint(trunc(y)) == floatBitsToUint(y) && !IS_NAN(y);
    RARELY(whole && BELOW(y, 64.0), r, whole_pow(a, y));
    r = floatBitsToUint(whole ? a : x) == floatBitsToUint(1.0) ? 1.0 : r;
    bool odd = BELOW(y, 16777216.0) && (int(clamp(y, -16777216.0, 16777216.0)) & 1) != 0;
    return whole ? uintBitsToFloat(floatBitsToUint(r) | floatBitsToUint(x) & (odd ? SIGN : 0u)) : IS_NEGATIVE(x) ? NAN : r;
}

// pow for a small constant y that is not whole.
float fractional_pow(float x, float y) {
    return IS_NEGATIVE(x) ? NAN : exp2(y * c_log2(abs(x)));
}

float pow_half(float x) {
    return IS_NEGATIVE(x) ? NAN : sqrt(abs(x));
}

// The rest is for drivers whose functions know no NaN.

float c_exp(float x) { return IS_NAN(x) ? x : exp(x); }
float c_exp2(float x) { return IS_NAN(x) ? x : exp2(x); }

float log_edges(float x, float inside) {
    uint bits = floatBitsToUint(x);
    return ABS_BITS(x) == 0u ? uintBitsToFloat(SIGN | INF) : bits > INF ? NAN : bits == INF ? x : inside;
}

float bounded_log(float x) { return log_edges(x, log(x)); }
float bounded_log2(float x) { return log_edges(x, log2(x)); }
float bounded_fract(float x) { return ABS_BITS(x) < INF ? fract(x) : NAN; }

// The bits of an infinity follow those of the largest half.
uint bounded_pack(vec2 v) {
    uvec2 bits = ABS_BITS(v);
    uvec2 beyond = uvec2(greaterThanEqual(bits, uvec2(floatBitsToUint(65520.0)))) + 512u * uvec2(greaterThan(bits, uvec2(INF)));
    return packHalf2x16(WITH_SIGN(uintBitsToFloat(min(bits, floatBitsToUint(65504.0))), v)) + beyond.x + (beyond.y << 16u);
}

// x rounded to the precision of a half.
float nearest_half(float x) {
    uint unit = max(floatBitsToUint(x) & INF, 113u << 23u) - (10u << 23u);
    return roundEven(x * uintBitsToFloat((254u << 23u) - unit)) * uintBitsToFloat(unit);
}
