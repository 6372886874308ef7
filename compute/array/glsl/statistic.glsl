// The statistics of fold.comp. Each makes a total, of type A, ofOne element of type T or ofFour,
// and can combine two totals. With TOTALS, the elements are totals already.

#include "order.glsl"

uniform A identity;

#if defined(OPERATOR)
// A caller's, or one that lets a NaN win.
double least(double a, double b) { return isnan(a) || a < b || a == b && int(unpackDouble2x32(a).y) < 0 ? a : b; }
double greatest(double a, double b) { return isnan(a) || a > b || a == b && int(unpackDouble2x32(b).y) < 0 ? a : b; }
A combine(A a, A b) { return OPERATE(a, b); }

#elif defined(PLACE)
// An element is its bits and then its index. A total has a key in place of the bits, and the least wins.
A combine(A a, A b) {
#if LONG
    return a.y < b.y || a.y == b.y && (a.x < b.x || a.x == b.x && a.z < b.z) ? a : b;
#else
    return a.x < b.x || a.x == b.x && a.y < b.y ? a : b;
#endif
}

#ifndef TOTALS
#define OWN_ONE
A ofOne(T x) {
#if LONG
    x.xy = ascending(x.xy);
#ifdef KEY_double
    if (x.xy == uvec2(0u)) return x; // a NaN
#endif
    x.xy ^= FLIP;
#else
    x.x = ascending(x.x);
#ifdef KEY_float
    if (x.x == 0u) return x;
#endif
    x.x ^= FLIP;
#endif
    return x;
}
#endif

#elif defined(MOMENTS)
// A total is the count, the mean as a sum of two numbers, and the sum of squared deviations from it. Chan's formula
// joins two. The mean's second part keeps the difference of two means accurate under a large offset.
A combine(A a, A b) {
    if (b.x == 0.0) return a;
    if (a.x == 0.0) return b;
    precise REAL apart = (b.y - a.y) + (b.z - a.z), share = b.x / (a.x + b.x), low = a.z + apart * share, high = a.y + low;
    precise A total = A(a.x + b.x, high, low - (high - a.y), a.w + b.w + apart * apart * (a.x * share));
    return total;
}

#ifndef TOTALS
#define OWN_ONE
#define OWN_FOUR
A ofOne(T x) { return A(1.0, x, 0.0, isnan(x) || isinf(x) ? x - x : 0.0); }

A ofFour(T a, T b, T c, T d) {
    precise A off = A(a, b, c, d) - a;
    precise REAL mean = ((off.x + off.y) + (off.z + off.w)) * 0.25;
    off -= mean;
    return A(4.0, a, mean, dot(off, off));
}
#endif

#elif defined(EXPONENTIALS)
// A total is the greatest element, and the sum of the exponentials of the elements less that one.
// The greatest is never minus infinity, so that a masked element counts as zero.
A combine(A a, A b) {
    A low = a.x < b.x ? a : b, high = a.x < b.x ? b : a;
    return A(high.x, high.y + low.y * exp(low.x - high.x));
}

#ifndef TOTALS
#define OWN_ONE
#define OWN_FOUR
A ofOne(T x) {
    T top = max(x, identity.x);
    return A(top, exp(x - top));
}

A ofFour(T a, T b, T c, T d) {
    T top = max(max(max(a, b), max(c, d)), identity.x);
    return A(top, (exp(a - top) + exp(b - top)) + (exp(c - top) + exp(d - top)));
}
#endif
#endif

#ifndef OWN_ONE
A ofOne(T x) { return x; }
#endif

#ifndef OWN_FOUR
A ofFour(T a, T b, T c, T d) { return combine(combine(ofOne(a), ofOne(b)), combine(ofOne(c), ofOne(d))); }
#endif
