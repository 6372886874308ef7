// A radix sort for processors, in which a thread has a block of keys. With COUNTS it is sort_count.comp,
// and with MOVE sort_move.comp. With ALONE there is one short block, and it makes all the passes, to dst and back.

#include "order.glsl"
#include "runs.glsl"

#define RADIX (1u << BITS)

buffer Src { uint src[]; };
uniform uint n, flip;
#if defined(MOVE) || defined(ALONE)
buffer Dst { uint dst[]; };
#if VALUES
buffer SrcValues { uint srcValues[]; };
buffer DstValues { uint dstValues[]; };
#endif
#endif

shared uint tallies[RUNNERS][RADIX];
#define TALLY(key) tallies[RUNNER][((ascending(key) ^ flip) >> shift) & (RADIX - 1u)]
#define EACH_DIGIT for (uint digit = 0u; digit < RADIX; digit++)
#define OF_DIGIT tallies[RUNNER][digit]
#if !defined(COUNTS) && VALUES
#define MOVE_VALUE(to, from) to[place] = from[i]
#else
#define MOVE_VALUE(to, from)
#endif

#ifdef ALONE
void main() {
    if (RUN > 0u) return;
    for (uint shift = 0u; shift < 32u; shift += BITS) {
        bool back = shift / BITS % 2u != 0u;
        EACH_DIGIT OF_DIGIT = 0u;
        for (uint i = 0u; i < n; i++) TALLY(back ? dst[i] : src[i])++;
        uint before = 0u;
        EACH_DIGIT {
            uint count = OF_DIGIT;
            OF_DIGIT = before;
            before += count;
        }
        for (uint i = 0u; i < n; i++) {
            uint key = back ? dst[i] : src[i], place = TALLY(key)++;
            if (back) {
                src[place] = key;
                MOVE_VALUE(srcValues, dstValues);
            } else {
                dst[place] = key;
                MOVE_VALUE(dstValues, srcValues);
            }
        }
    }
}
#else
buffer Counts { uint counts[]; };
uniform uint tiles, shift;
uniform uint firstBlock, blocks; // of all the keys, of which src may be a piece
#if defined(MOVE) && PIECES
readonly buffer Shifts { uint shifts[]; }; // see sort_route.comp
#define SHIFT shifts[digit]
#else
#define SHIFT 0u
#endif
#define COUNT counts[digit * blocks + firstBlock + RUN]

void main() {
    uint block = tiles * KEYS * THREADS, start = RUN * block, end = min(n, start + block);
    if (start >= n) return;
#ifdef MOVE
    EACH_DIGIT OF_DIGIT = COUNT - SHIFT;
    for (uint i = start; i < end; i++) {
        uint key = src[i], place = TALLY(key)++;
        dst[place] = key;
        MOVE_VALUE(dstValues, srcValues);
    }
#else
    EACH_DIGIT OF_DIGIT = 0u;
    for (uint i = start; i < end; i++) TALLY(src[i])++;
    EACH_DIGIT COUNT = OF_DIGIT;
#endif
}
#endif
