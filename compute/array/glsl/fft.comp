// Stockham's FFT for GPUs. A workgroup has HELD rows, and TEAM threads hold each in their registers. The first pass reads
// memory and the last writes it. Between passes the points change hands through shared memory, the real parts and then the
// imaginary ones, which halves the room that they take. Neighbouring threads may go across the rows, on either side.

#include "stockham.glsl"

shared float tile[(N * HELD + 31u) / 32u * 32u];
vec2 held[16];

// A seat is a thread's row, and its number in that row's team.
uvec2 seatFor(bool across) {
    uint thread = gl_LocalInvocationIndex;
    return across ? uvec2(thread % HELD, thread / HELD) : uvec2(thread / TEAM, thread % TEAM);
}

// Strides that are powers of two would meet in one bank.
uint scattered(uint at) { return at ^ (at >> 4 ^ at >> 9) & 31u; }

// spot returns where point first + step of a row lies in the tile. In a power of two they share no bit, so the constant step folds.
uint spot(uint row, uint first, uint step) {
#if ACROSS_IN || ACROSS_OUT
    uvec2 at = uvec2(first * HELD + row, step * HELD);
#else
    uvec2 at = uvec2(row * N + first, step);
#endif
    return (N & N - 1u) == 0u ? scattered(at.x) ^ scattered(at.y) : scattered(at.x + at.y);
}

// In each round a thread has butterfly J, if there are that many.
#define ROUNDS(radix) EACH(round, (N / radix + TEAM - 1u) / TEAM)
#define J(seat) (seat.y + round * TEAM)
#define POINTS(seat, radix) ROUNDS(radix) if ((round + 1u) * TEAM <= N / radix || J(seat) < N / radix) EACH(r, radix)
#define POINT(radix) held[round * radix + r]

#define PASS(radix, done) ROUNDS(radix) { \
    EACH(r, radix) v[r] = POINT(radix); \
    BUTTERFLY(radix, done, J(seat) % done) \
    EACH(r, radix) POINT(radix) = v[r]; \
}

#define GIVE(part, radix, done) \
    POINTS(seat, radix) tile[spot(seat.x, J(seat) / done * (done * radix) + J(seat) % done, r * done)] = POINT(radix).part; \
    barrier();

#define MOVE(part, radix, done, next) \
    GIVE(part, radix, done) \
    POINTS(last, next) POINT(next).part = tile[spot(last.x, J(last), r * (N / next))]; \
    barrier();

#define BETWEEN(radix, done, next) MOVE(x, radix, done, next) MOVE(y, radix, done, next) seat = last;

#define SPAN (N / LAST)
#define MIRROR(part) \
    GIVE(part, LAST, SPAN) \
    POINTS(seat, LAST) opposite[round * LAST + r].part = tile[spot(seat.x, (N - J(seat) - r * SPAN) % N, 0u)]; \
    barrier();

void main() {
    uvec2 seat = seatFor(ACROSS_IN != 0), last = seatFor(ACROSS_OUT != 0);
    vec2 opposite[16];
    EACH(i, 16u) held[i] = opposite[i] = vec2(0.0);
    if (numberOf(seat.x) < rows) {
        Place row = placeOf(seat.x);
        POINTS(seat, FIRST) {
            uint i = J(seat) + r * (N / FIRST);
            POINT(FIRST) = fetch(row, i);
#if REAL_OUT
            POINT(FIRST) = complexPoint(i, POINT(FIRST), fetch(row, N - i));
#endif
        }
    }
    PASSES
#if REAL_IN
    MIRROR(x)
    MIRROR(y)
#endif
    if (numberOf(seat.x) < rows) {
        Place row = placeOf(seat.x);
#if REAL_IN
        if (seat.y == 0u) put(row, N, realPoint(N, held[0], held[0]));
#endif
        POINTS(seat, LAST) {
            uint i = J(seat) + r * SPAN;
#if REAL_IN
            POINT(LAST) = realPoint(i, POINT(LAST), opposite[round * LAST + r]);
#endif
            put(row, i, POINT(LAST));
        }
    }
}
