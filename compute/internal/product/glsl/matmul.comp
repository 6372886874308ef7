// A matrix product with float sums, for the terms from `from` up to `to` of each part of a sum.
//
// A workgroup makes a tile of 4 * TILE_M by 4 * TILE_N, and a thread HOLD_M by HOLD_N
// blocks of 4 by 4 of it, in registers. The operands pass through shared memory in slices
// of DEPTH terms, and the next slice is fetched while this one is multiplied.
//
// A_ALONG and B_ALONG say that an operand's terms are adjacent in memory, and the
// _WIDE macros that a matrix's lines are whole vectors of four.

#define DOWN (TILE_M / HOLD_M)
#define ACROSS (TILE_N / HOLD_N)
#define GROUP (DOWN * ACROSS)
layout(local_size_x = GROUP) in;

// loadA and loadB return the four floats of a line from `at` on. Past the matrix's
// edges they repeat the last ones, which costs far less than a branch.
#if EXACT
#define WITHIN(i, count) (i)
#else
#define WITHIN(i, count) min(i, (count) - 1u)
#endif
#if DENSE
#include "dense.glsl"
#else
#include "strided.glsl"
#endif

// A slice holds a line of `width` vec4s for each term. Two of padding after every four
// lines keep the threads that store along the terms in different banks.
#define SLOT(term, width) ((term) * (width) + (term) / 4u * 2u)
#define SLICE_A SLOT(DEPTH, TILE_M)
#define SLICE_B SLOT(DEPTH, TILE_N)
shared vec4 sliceA[2u * SLICE_A];
shared vec4 sliceB[2u * SLICE_B];

// A thread carries a block of 4 by 4 of each operand to its slice. The first threads carry
// a and the last b, so that in a large group none has both.
#define BLOCKS_A (TILE_M * DEPTH / 4u)
#define BLOCKS_B (TILE_N * DEPTH / 4u)
#define THREAD gl_LocalInvocationIndex
#define CARRIES_A (BLOCKS_A == GROUP || THREAD < BLOCKS_A)
#define CARRIES_B (BLOCKS_B == GROUP || THREAD >= GROUP - BLOCKS_B)
mat4 carriedA;
#if BLOCKS_A + BLOCKS_B <= GROUP
#define carriedB carriedA
#else
mat4 carriedB;
#endif

// blockOf returns which vec4 of a line, and which first term, the block with a number has.
uvec2 blockOf(uint number, uint width, bool along) {
    return along ? uvec2(number / (DEPTH / 4u), number % (DEPTH / 4u) * 4u) : uvec2(number % width, number / width * 4u);
}
#define BLOCK_A blockOf(THREAD % BLOCKS_A, TILE_M, A_ALONG != 0)
#define BLOCK_B blockOf(THREAD % BLOCKS_B, TILE_N, B_ALONG != 0)

#define FOUR_LINES(load, line, at, lines, length) \
    mat4(load(line, at, lines, length), load(line + 1u, at, lines, length), \
         load(line + 2u, at, lines, length), load(line + 3u, at, lines, length))

void fetch(uint top, uint left, uint first) {
    if (CARRIES_A) {
        uint row = top + 4u * BLOCK_A.x, term = first + BLOCK_A.y;
#if A_ALONG
        carriedA = FOUR_LINES(loadA, row, term, M, K);
#else
        carriedA = FOUR_LINES(loadA, term, row, K, M);
#endif
    }
    if (CARRIES_B) {
        uint col = left + 4u * BLOCK_B.x, term = first + BLOCK_B.y;
#if B_ALONG
        carriedB = FOUR_LINES(loadB, col, term, N, K);
#else
        carriedB = FOUR_LINES(loadB, term, col, K, N);
#endif
    }
}

// byTerm returns a block with a column for each of the four terms from `first`: zeros, for one past the last.
mat4 byTerm(mat4 block, bool along, uint first) {
    if (along) block = transpose(block);
#if !EXACT
    [[unroll]] for (uint i = 0u; i < 4u; i++) block[i] = mix(vec4(0.0), block[i], bvec4(first + i < K));
#endif
    return block;
}

void deposit(uint side, uint first) {
    if (CARRIES_A) {
        mat4 block = byTerm(carriedA, A_ALONG != 0, first + BLOCK_A.y);
        uint at = (side & 1u) * SLICE_A + SLOT(BLOCK_A.y, TILE_M) + BLOCK_A.x;
        [[unroll]] for (uint i = 0u; i < 4u; i++) sliceA[at + i * TILE_M] = block[i];
    }
    if (CARRIES_B) {
        mat4 block = byTerm(carriedB, B_ALONG != 0, first + BLOCK_B.y);
        uint at = (side & 1u) * SLICE_B + SLOT(BLOCK_B.y, TILE_N) + BLOCK_B.x;
        [[unroll]] for (uint i = 0u; i < 4u; i++) sliceB[at + i * TILE_N] = block[i];
    }
}

void main() {
    uint tiles = (N + 4u * TILE_N - 1u) / (4u * TILE_N);
    uint top = gl_WorkGroupID.x / tiles * (4u * TILE_M), left = gl_WorkGroupID.x % tiles * (4u * TILE_N);
#if ACROSS % 8u == 0u
    // Each 32 threads cover a patch of 4 by 8, which reads the fewest distinct vec4s.
    uint patchNumber = THREAD / 32u;
    uint x = patchNumber % (ACROSS / 8u) * 8u + THREAD / 2u % 8u;
    uint y = patchNumber / (ACROSS / 8u) * 4u + THREAD / 16u % 2u * 2u + THREAD % 2u;
#else
    uint x = THREAD % ACROSS, y = THREAD / ACROSS;
#endif

    vec4 sums[4u * HOLD_M * HOLD_N];
    [[unroll]] for (uint i = 0u; i < 4u * HOLD_M * HOLD_N; i++) sums[i] = vec4(0.0);
    carriedA = mat4(0.0);
    carriedB = mat4(0.0);
#if !DENSE
    enter(gl_WorkGroupID.y);
    if (FROM < TO) // the last part may be short
#endif
    fetch(top, left, FROM);
    uint side = 0u;
    for (uint first = FROM; first < TO; first += DEPTH) {
        deposit(side, first);
        barrier();
        if (first + DEPTH < TO) fetch(top, left, first + DEPTH);
        uint atA = (side & 1u) * SLICE_A + y, atB = (side & 1u) * SLICE_B + x;
        [[unroll]] for (uint term = 0u; term < DEPTH; term++) {
            vec4 ofB[HOLD_N];
            [[unroll]] for (uint j = 0u; j < HOLD_N; j++) ofB[j] = sliceB[atB + SLOT(term, TILE_N) + j * ACROSS];
            [[unroll]] for (uint i = 0u; i < HOLD_M; i++) {
                vec4 ofA = sliceA[atA + SLOT(term, TILE_M) + i * DOWN];
                [[unroll]] for (uint j = 0u; j < HOLD_N; j++) {
                    uint at = 4u * (i * HOLD_N + j);
                    sums[at] = fma(ofA.xxxx, ofB[j], sums[at]);
                    sums[at + 1u] = fma(ofA.yyyy, ofB[j], sums[at + 1u]);
                    sums[at + 2u] = fma(ofA.zzzz, ofB[j], sums[at + 2u]);
                    sums[at + 3u] = fma(ofA.wwww, ofB[j], sums[at + 3u]);
                }
            }
        }
        side ^= 1u;
    }
    [[unroll]] for (uint at = 0u; at < 4u * HOLD_M * HOLD_N; at++) {
        store(top + 4u * (at / 4u / HOLD_N * DOWN + y) + at % 4u, left + 4u * (at / 4u % HOLD_N * ACROSS + x), sums[at]);
    }
}
