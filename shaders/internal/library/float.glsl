// T is float or double.

#if BITS == 64
#define POWER_OF_TWO(n) packDouble2x32(uvec2(0u, uint(n + 1023) << 20u))
#define POWERS 2200
#else
#define POWER_OF_TWO(n) uintBitsToFloat(uint(n + 127) << 23u)
#define POWERS 300
#endif

// A compiler that does not know that zero is 0 knows nothing about the result. It is added, as a second ^ would cancel the first.
T opaque(T x, uint zero) {
#if BITS == 64
    // WGSL has no cast to bits. A choice hides a constant, and a product the operation that gave x.
    return (zero == 0u ? x : double(zero)) * double(zero + 1u);
#else
    return uintBitsToFloat(floatBitsToUint(x) + zero);
#endif
}

// These hold whatever a driver makes of the operator for a NaN. No known driver folds a == a.
#if KNOWN
#define ORDERED(a, b) a == a && b == b
#else
#define ORDERED(a, b) !isnan(a) && !isnan(b)
#endif
bool is_less(T a, T b) { return a < b && ORDERED(a, b); }
bool is_at_most(T a, T b) { return a <= b && ORDERED(a, b); }
bool is_greater(T a, T b) { return a > b && ORDERED(a, b); }
bool is_at_least(T a, T b) { return a >= b && ORDERED(a, b); }
bool is_equal(T a, T b) { return a == b && ORDERED(a, b); }
bool is_unequal(T a, T b) { return !is_equal(a, b); }

T c_min(T x, T y) { return x == x && y == y ? min(x, y) : x == x ? x : y; }
T c_max(T x, T y) { return x == x && y == y ? max(x, y) : x == x ? x : y; }

T c_step(T edge, T x) { return is_less(x, edge) ? T(0) : T(1); }

T c_smoothstep(T low, T high, T x) {
    precise T ratio = (x - low) / (high - low);
    T t = clamp(ratio, T(0), T(1));
    return t * t * (T(3) - T(2) * t);
}

// Drivers compute x + a * (y - x), which loses y beside a large x. The choice keeps them
// from turning this formula into that one.
T c_mix(T x, T y, T a) { return x * (a == T(1) ? T(0) : T(1) - a) + y * a; }

T c_modf(T x, out T whole) {
    whole = trunc(x);
    T part = isinf(x) ? T(0) : abs(x - whole);
#if BITS == 64
    return packDouble2x32(unpackDouble2x32(part) | uvec2(0u, unpackDouble2x32(x).y & SIGN));
#else
    return WITH_SIGN(part, x);
#endif
}

T c_ldexp(T x, int power) {
    int n = clamp(power, -POWERS, POWERS), k = n / 3;
    precise T r = x * POWER_OF_TWO(k) * POWER_OF_TWO(k) * POWER_OF_TWO(n - 2 * k);
    return r;
}

// The leading half of x, rounded. Products of such halves, and of what they leave, are exact.
#if BITS == 64
#define LEADING(v) packDouble2x32(unpackDouble2x32(v) + uvec2(0x4000000u, uint(unpackDouble2x32(v).x >= 0xfc000000u)) & uvec2(0xf8000000u, ~0u))
#define QUARTER_ULPS 2251799813685248.0lf
#else
#define LEADING(x) uintBitsToFloat(floatBitsToUint(x) + 0x800u & 0xfffff000u)
#define QUARTER_ULPS 4194304.0
#endif
#define LOST(a, b, sum) ((a - (sum - (sum - a))) + (b - (sum - a)))

// fma with one rounding: Dekker's exact product, then two exact sums. If the last addition
// would be a tie that the smallest part breaks, tail moves towards that (Graillat and Muller).
T c_fma(T a, T b, T c) {
    precise T a1 = LEADING(a), a0 = a - a1, b1 = LEADING(b), b0 = b - b1;
    precise T product = a * b, low = a1 * b1 - product + a1 * b0 + a0 * b1 + a0 * b0;
    precise T sum = product + c, lost = LOST(product, c, sum);
    precise T tail = low + lost, least = LOST(low, lost, tail);
    precise bool tie = least != T(0) && (QUARTER_ULPS + T(1)) * tail - QUARTER_ULPS * tail == tail;
    precise T r = sum + (tie ? tail * (least < T(0) == tail < T(0) ? T(1.125) : T(0.875)) : tail);
    return tail == T(0) || isnan(r) ? sum : r;
}

#if BITS == 64

bool is_nan(double x) { return IS_NAN(float(x)); }
bool is_inf(double x) { return ABS_BITS(float(x * 1e-300lf)) == INF; }

// From 2⁵² on, every double is whole.
double nearest_whole(double a) {
    precise double r = a + 4503599627370496.0lf - 4503599627370496.0lf;
    return a < 4503599627370496.0lf ? r : a;
}

double sign_unit(double x) { return double(WITH_SIGN(1.0, float(x))); }
double c_round(double x) { return nearest_whole(abs(x)) * sign_unit(x); }

double c_trunc(double x) {
    double r = nearest_whole(abs(x));
    return (r > abs(x) ? r - 1.0 : r) * sign_unit(x);
}

double c_floor(double x) { return c_trunc(x) > x ? c_trunc(x) - 1.0 : c_trunc(x); }
double c_ceil(double x) { return c_trunc(x) < x ? c_trunc(x) + 1.0 : c_trunc(x); }
double c_fract(double x) { return x - c_floor(x); }

double c_frexp(double x, out int exponent) {
    bool tiny = (unpackDouble2x32(x).y & 0x7ff00000u) == 0u;
    uvec2 words = unpackDouble2x32(tiny ? x * 18014398509481984.0lf : x);
    int biased = int(words.y >> 20u & 0x7ffu);
    bool plain = biased != 0 && biased != 0x7ff;
    exponent = plain ? biased - (tiny ? 1076 : 1022) : 0;
    return plain ? packDouble2x32(uvec2(words.x, words.y & 0x800fffffu | 0x3fe00000u)) : x;
}

// Each step is exact, and takes 52 bits off the quotient.
double c_mod(double x, double y) {
    precise double r = fma(-roundEven(x / y), y, x);
    r = fma(-roundEven(r / y), y, r);
    r = isinf(y) && !isinf(x) ? x : r;
    r = r != 0.0 && r < 0.0 != y < 0.0 ? r + y : r;
    return is_at_least(abs(r), abs(y)) ? y * 0.99999999999999989lf : r;
}

// An inexact float is made odd, so that it cannot pass for a tie between halves.
float16_t to_half(double x) {
    float near = float(x);
    uint above = uint(abs(double(near)) > abs(x)), below = uint(abs(double(near)) < abs(x));
    return unpackFloat2x16(packHalf2x16(vec2(uintBitsToFloat(floatBitsToUint(near) - above | above | below)))).x;
}

#else

bool is_nan(float x) { return IS_NAN(x); }
bool is_inf(float x) { return ABS_BITS(x) == INF; }
float zero_for_nan(float x) { return IS_NAN(x) ? 0.0 : x; }

float16_t opaque_half(float16_t x, uint zero) { return unpackFloat2x16(packFloat2x16(f16vec2(x)) + zero).x; }
float16_t to_half(float x) { return unpackFloat2x16(packHalf2x16(vec2(x))).x; }

float c_frexp(float x, out int exponent) {
    int biased = int(ABS_BITS(x) >> 23u);
    bool plain = biased != 0 && biased != 255;
    exponent = plain ? biased - 126 : 0;
    return plain ? uintBitsToFloat(floatBitsToUint(x) & 0x807fffffu | 0x3f000000u) : x;
}

// a * b modulo m, from -m / 2 to m / 2 or just beyond. The quotient is estimated in floats,
// which leaves a remainder that 32 bits hold.
int product_modulo(int a, int b, int m) {
    float reciprocal = 1.0 / float(m);
    int r = int(uint(a) * uint(b) - uint(m) * uint(int(float(a) * float(b) * reciprocal)));
    return r - m * int(roundEven(float(r) * reciprocal));
}

// 2 to the power n, which is below 256, modulo m.
int power_modulo(int n, int m) {
    int r = 1 << (n >> 4);
    r = product_modulo(r, r * (1 + (n >> 3 & 1)), m);
    r = product_modulo(r, r * (1 + (n >> 2 & 1)), m);
    r = product_modulo(r, r * (1 + (n >> 1 & 1)), m);
    return product_modulo(r, r * (1 + (n & 1)), m);
}

// mod on the significands, as integers.
float exact_mod(float x, float y) {
    uint a = ABS_BITS(x), b = ABS_BITS(y);
    int gap = max(int(a >> 23u) - int(b >> 23u), 0), m = int(b & 0x7fffffu | 0x800000u);
    int factor = 1 << min(gap, 23);
    RARELY(gap > 23, factor, power_modulo(gap, m));
    int r = product_modulo(int(a & 0x7fffffu | 0x800000u), factor, m);
    r += r >> 31 & m;
    float rest = a < b ? abs(x) : r == 0 ? 0.0 : uintBitsToFloat(floatBitsToUint(float(r)) - (23u << 23u)) * uintBitsToFloat(b & INF);
    uint opposite = min(floatBitsToUint(abs(y) - rest), b - uint(b != INF));
    rest = (floatBitsToInt(x) ^ floatBitsToInt(y)) < 0 ? (rest == 0.0 ? rest : uintBitsToFloat(opposite)) : rest;
    return a >= INF || b > INF || b < 0x800000u ? NAN : rest == 0.0 ? 0.0 : WITH_SIGN(rest, y);
}

float c_mod(float x, float y) {
#if FUSED
    float r = fma(-roundEven(x / y), y, x);
    bool small = ABS_BITS(r) < ABS_BITS(y);
    r = r != 0.0 && (floatBitsToInt(r) ^ floatBitsToInt(y)) < 0 ? r + y : r;
    RARELY(!small || ABS_BITS(r) >= min(ABS_BITS(y), INF), r, exact_mod(x, y));
    return r;
#else
    return exact_mod(x, y);
#endif
}

// mod for a y that is a power of two from 1 on.
float binary_mod(float x, float y) {
    float r = x - y * floor(x / y);
    return ABS_BITS(x) >= INF ? NAN : r == 0.0 ? 0.0 : uintBitsToFloat(min(floatBitsToUint(r), floatBitsToUint(y) - 1u));
}

#endif
