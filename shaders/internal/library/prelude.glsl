// What every file starts with. A driver may assume that no float is a NaN, infinite or
// a negative zero, so the library tells those by their bits.

#define SIGN 0x80000000u
#define INF 0x7f800000u
#define NAN uintBitsToFloat(0x7fc00000u)

// Stores a costly value in v if a condition holds, which it seldom does.
#if BRANCHES
#define RARELY(condition, v, value) if (condition) v = value
#else
#define RARELY(condition, v, value) v = (condition) ? value : v
#endif

#define ABS_BITS(x) (floatBitsToUint(x) & ~SIGN)
#define IS_NAN(x) (ABS_BITS(x) > INF)
// Whether |x| < limit, which is false for a NaN.
#define BELOW(x, limit) (ABS_BITS(x) < floatBitsToUint(limit))
// x, which is not negative, with the sign of y.
#define WITH_SIGN(x, y) uintBitsToFloat(floatBitsToUint(x) | floatBitsToUint(y) & SIGN)
