// Stockham's FFT for processors. Each thread transforms a row of its own, so neighbours do the same to neighbouring
// words, with the same roots. The passes go to and fro between the halves of re and im, which stay in the cache.

#include "stockham.glsl"

#define THREAD gl_LocalInvocationIndex
#define HALF ((N + REAL_IN + REAL_OUT) * HELD)

shared float re[2u * HALF], im[2u * HALF];
uint side = 0u; // where the half that has the points starts

vec2 pointAt(uint at) { return vec2(re[at], im[at]); }

void keep(uint at, vec2 z) {
    re[at] = z.x;
    im[at] = z.y;
}

#define PASS(radix, done) \
    for (uint j = 0u; j < points / radix; j++) { \
        uint k = j % done, from = side + j * HELD + THREAD, to = HALF - side + ((j - k) * radix + k) * HELD + THREAD; \
        EACH(r, radix) v[r] = pointAt(from + r * (N / radix * HELD)); \
        BUTTERFLY(radix, done, k) \
        EACH(r, radix) keep(to + r * done * HELD, v[r]); \
    } \
    side = HALF - side;

#define BETWEEN(radix, done, next)

// Where memory runs along the rows, so do the threads that move them, a square at a time.
#define ALONG(count) \
    for (uint first = 0u; first < (count); first += THREADS) for (uint row = 0u, i = first + THREAD; row < busy; row++) if (i < (count))
#define ACROSS(count) if (THREAD < busy) for (uint row = THREAD, i = 0u; i < (count); i++)

// A pass that combines each point with its opposite.
#define MIRROR(count, combine) \
    for (uint i = 0u, own = side + THREAD; i < (count); i++) { \
        keep(HALF - side + i * HELD + THREAD, combine(i, pointAt(own + i * HELD), pointAt(own + (N - i) * HELD))); \
    } \
    side = HALF - side;

void main() {
    uint busy = min(rows - numberOf(0u), HELD);
#if ACROSS_IN
    ACROSS(points + REAL_OUT)
#else
    ALONG(points + REAL_OUT)
#endif
        keep(i * HELD + row, fetch(placeOf(row), i));
    barrier();
    if (THREAD < busy) {
#if REAL_OUT
        MIRROR(points, complexPoint)
#endif
        PASSES
#if REAL_IN
        keep(side + N * HELD + THREAD, pointAt(side + THREAD));
        MIRROR(points + 1u, realPoint)
#endif
    }
    barrier();
#if ACROSS_OUT
    ACROSS(points + REAL_IN)
#else
    ALONG(points + REAL_IN)
#endif
        put(placeOf(row), i, pointAt((COUNT + REAL_IN + REAL_OUT) % 2u * HALF + i * HELD + row));
}
