// T is a float and R an integer, of any width.

// NVIDIA's OpenGL driver takes a float to 64 bits by way of 32.
#if BITS == 64 || RESULT_BITS == 64
#define WIDE double
#else
#define WIDE float
#endif

// The compiler folds this to the last value that both types hold.
#define LIMIT(bits) WIDE(R(T(uintBitsToFloat(bits))))

R to_integer(T x) {
    return R(isnan(x) ? WIDE(0) : clamp(WIDE(x), LIMIT(SIGN | INF), LIMIT(INF)));
}
