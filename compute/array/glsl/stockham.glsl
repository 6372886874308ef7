// What both kernels of Stockham's FFT have. A row of N points goes through a pass for each radix. If done is the product of
// the radices before it, a pass's butterfly j reads the points j + r N / radix, turns them, and writes them done apart.
// The header has the walk, the formulas take and finish, and for each radix a function that transforms the start of v.

#include "fourier.glsl"

layout(local_size_x = THREADS) in;

readonly buffer Roots { vec2 roots[]; };
uniform uint rows;
uniform uint points;      // N, for a loop that should not be unrolled
uniform uint given, kept; // with PADDED a row's other points are zero, and with CROPPED they are not stored

#define EACH(i, count) [[unroll]] for (uint i = 0u; i < (count); i++)

// BUTTERFLY transforms v, for the butterfly whose number leaves k when divided by done.
#define BUTTERFLY(radix, done, k) \
    EACH(r, radix) if (r > 0u && done > 1u) v[r] = complexProduct(v[r], roots[r * done + (k)]); \
    butterfly##radix();

uint numberOf(uint row) { return gl_WorkGroupID.x * HELD + row; }
Place placeOf(uint row) { return along1(along0(origin(), gl_WorkGroupID.y), numberOf(row)); }

vec2 fetch(Place row, uint i) {
    vec2 z = vec2(0.0);
    if (PADDED == 0 || i < given) z = take0At(along2(row, i));
    return z;
}

void put(Place row, uint i, vec2 z) {
    finishGiven = z;
    if (CROPPED == 0 || i < kept) finishStore(along2(row, i));
}

// These are for a real signal of 2N samples, whose spectrum has a point for each i up to N itself. With REAL_IN a row is such a
// signal, and its result is realPoint of the transform's points i and -i. With REAL_OUT it is such a spectrum, and complexPoint is transformed.
vec2 realPoint(uint i, vec2 z, vec2 opposite) { return 0.5 * unzipped(z, opposite, roots[N + i]); }
vec2 complexPoint(uint i, vec2 z, vec2 opposite) { return zipped(z, opposite, roots[N + i], i == 0u); }
