// A product of halves with float sums on matrix units, for the terms from `from` up to `to` of each part of a sum.
//
// The units multiply UNIT_M by UNIT_K by UNIT_N. Each of a workgroup's 2 by 2 subgroups holds HOLD by HOLD such
// matrices of sums. The operands pass through shared memory in slices of DEPTH terms, and wait in registers before that. There is room for
// one slice, as NVIDIA's driver lets a multiprocessor have only about 64 KiB, and two workgroups must fit. So the next
// takes its place as soon as this one's last matrices are loaded, and before they are multiplied.
//
// A_ALONG and B_ALONG say that an operand's terms are adjacent in memory, and the _EIGHTS
// macros that its lines are aligned runs of eight.

#define BAND 8u
#define TILE_M (2u * HOLD * UNIT_M)
#define TILE_N (2u * HOLD * UNIT_N)
layout(local_size_x = THREADS) in;

#if A_EIGHTS
#undef A_ITEM
#define A_ITEM uvec4
#endif
#if B_EIGHTS
#undef B_ITEM
#define B_ITEM uvec4
#endif
#include "parts.glsl"

// A loader returns a line's eight halves that have the number `eight`, with zeros past the matrix's edges.
// It loads from the nearest place inside all the same, which costs far less than a branch. Dividing
// before it multiplies lets a driver work out most of the place before the loop.
#define EIGHT_AT(place, line, eight) (place(0u, 0u) / 8u + (line) * uint(int(place(1u, 0u) - place(0u, 0u)) >> 3) + (eight))
#define LOADER_OF_EIGHTS(name, data, place) \
    uvec4 name(uint line, uint eight, uint lines, uint length) { \
        if (EXACT != 0) return data[EIGHT_AT(place, line, eight)]; \
        return mix(uvec4(0u), data[EIGHT_AT(place, min(line, lines - 1u), min(eight, length / 8u - 1u))], bvec4(line < lines && eight < length / 8u)); \
    }
#define LOADER_OF_ONES(name, data, place) \
    uvec4 name(uint line, uint eight, uint lines, uint length) { \
        uvec4 end = uvec4(line < lines ? length : 0u), even = 8u * eight + uvec4(0u, 2u, 4u, 6u), pairs; \
        line = min(line, lines - 1u); \
        EACH(i, 4u) pairs[i] = packFloat2x16(f16vec2(data[place(line, min(even[i], length - 1u))], data[place(line, min(even[i] + 1u, length - 1u))])); \
        return pairs & (uvec4(lessThan(even, end)) * 0xffffu | uvec4(lessThan(even + 1u, end)) * 0xffff0000u); \
    }

#if A_EIGHTS
LOADER_OF_EIGHTS(loadA, a, lineOfA)
#else
LOADER_OF_ONES(loadA, a, lineOfA)
#endif
#if B_EIGHTS
LOADER_OF_EIGHTS(loadB, b, lineOfB)
#else
LOADER_OF_ONES(loadB, b, lineOfB)
#endif

// A slice lies as it does in its buffer, in lines of WIDTH uvec4s. One of padding after
// each line puts the lines of a matrix in different banks.
#define WIDTH_A ((A_ALONG != 0 ? DEPTH : TILE_M) / 8u)
#define WIDTH_B ((B_ALONG != 0 ? DEPTH : TILE_N) / 8u)
#define COUNT_A (TILE_M * DEPTH / 8u)
#define COUNT_B (TILE_N * DEPTH / 8u)
#define SLICE_A (COUNT_A + COUNT_A / WIDTH_A)
#define SLICE_B (COUNT_B + COUNT_B / WIDTH_B)
shared uvec4 sliceA[SLICE_A];
shared uvec4 sliceB[SLICE_B];

// Each thread carries every THREADS-th uvec4 of a slice. The one at i has the number ITEM, and is in its LINE.
#define ITEM (i * THREADS + gl_LocalInvocationIndex)
#define LINE(width) (i * (THREADS / width) + gl_LocalInvocationIndex / width)
#define CARRIED(count) [[unroll]] for (uint i = 0u; i * THREADS < count; i++) if (count % THREADS == 0u || ITEM < count)
uvec4 carriedA[(COUNT_A - 1u) / THREADS + 1u], carriedB[(COUNT_B - 1u) / THREADS + 1u];

void fetch(uint top, uint left, uint first) {
#if A_ALONG
    CARRIED(COUNT_A) carriedA[i] = loadA(top + LINE(WIDTH_A), first / 8u + gl_LocalInvocationIndex % WIDTH_A, M, K);
#else
    CARRIED(COUNT_A) carriedA[i] = loadA(first + LINE(WIDTH_A), top / 8u + gl_LocalInvocationIndex % WIDTH_A, K, M);
#endif
#if B_ALONG
    CARRIED(COUNT_B) carriedB[i] = loadB(left + LINE(WIDTH_B), first / 8u + gl_LocalInvocationIndex % WIDTH_B, N, K);
#else
    CARRIED(COUNT_B) carriedB[i] = loadB(first + LINE(WIDTH_B), left / 8u + gl_LocalInvocationIndex % WIDTH_B, K, N);
#endif
}

void deposit() {
    CARRIED(COUNT_A) sliceA[ITEM + LINE(WIDTH_A)] = carriedA[i];
    CARRIED(COUNT_B) sliceB[ITEM + LINE(WIDTH_B)] = carriedB[i];
}

// startOf returns where in a slice a term of one of the tile's rows or columns is.
uint startOf(uint own, uint term, uint width, bool along) {
    return along ? own * (width + 1u) + term / 8u : term * (width + 1u) + own / 8u;
}

#define ROWS gl_CooperativeMatrixLayoutRowMajor
#define COLUMNS gl_CooperativeMatrixLayoutColumnMajor
#define SUMS coopmat<float, gl_ScopeSubgroup, UNIT_M, UNIT_N, gl_MatrixUseAccumulator>

// Sums pass through here, as a driver would store them one by one.
#define FOURS (UNIT_M * UNIT_N / 4u)
shared vec4 passing[4u * FOURS];

void storeSums(uint row, uint col, SUMS sums) {
    coopMatStore(sums, passing, gl_SubgroupID * FOURS, UNIT_N / 4u, ROWS);
    subgroupBarrier();
    for (uint i = gl_SubgroupInvocationID; i < FOURS; i += SUBGROUP) {
        uint y = row + 4u * i / UNIT_N, x = col + 4u * i % UNIT_N;
        if (y < M && x < N) storeFour(gl_WorkGroupID.z, y, x, uvec2(0u, 1u), passing[gl_SubgroupID * FOURS + i]);
    }
    subgroupBarrier();
}

void main() {
    // Workgroups go down bands of eight tiles, so that those which run together share both operands in the cache.
    uint across = (N + TILE_N - 1u) / TILE_N, band = gl_WorkGroupID.x / (BAND * across), within = gl_WorkGroupID.x % (BAND * across);
    uint height = min((M + TILE_M - 1u) / TILE_M - BAND * band, BAND);
    uint top = (BAND * band + within % height) * TILE_M, left = within / height * TILE_N;
    uint y = gl_SubgroupID / 2u * (TILE_M / 2u), x = gl_SubgroupID % 2u * (TILE_N / 2u);

    SUMS sums[HOLD * HOLD];
    EACH(i, HOLD * HOLD) sums[i] = SUMS(0.0);
    enter(gl_WorkGroupID.y);
    fetch(top, left, min(FROM, K - 1u) / DEPTH * DEPTH); // the last part may end before FROM
    deposit();
    fetch(top, left, FROM + DEPTH < TO ? FROM + DEPTH : 0u);
    for (uint first = FROM; first < TO; first += DEPTH) {
        barrier();
        coopmat<float16_t, gl_ScopeSubgroup, UNIT_M, UNIT_K, gl_MatrixUseA> ofA[HOLD];
        coopmat<float16_t, gl_ScopeSubgroup, UNIT_K, UNIT_N, gl_MatrixUseB> ofB[HOLD];
        [[unroll]] for (uint term = 0u; term < DEPTH; term += UNIT_K) {
            EACH(j, HOLD) coopMatLoad(ofB[j], sliceB, startOf(x + j * UNIT_N, term, WIDTH_B, B_ALONG != 0), WIDTH_B + 1u, B_ALONG != 0 ? COLUMNS : ROWS);
            EACH(i, HOLD) coopMatLoad(ofA[i], sliceA, startOf(y + i * UNIT_M, term, WIDTH_A, A_ALONG != 0), WIDTH_A + 1u, A_ALONG != 0 ? ROWS : COLUMNS);
            if (term + UNIT_K == DEPTH) {
                barrier();
                deposit();
                // The last rounds fetch a slice again. After a branch, a driver would wait for the loads in order to copy them.
                fetch(top, left, first + 2u * DEPTH < TO ? first + 2u * DEPTH : first);
            }
            EACH(i, HOLD) EACH(j, HOLD) sums[i * HOLD + j] = coopMatMulAdd(ofA[i], ofB[j], sums[i * HOLD + j]);
        }
    }
    EACH(i, HOLD * HOLD) storeSums(top + y + i / HOLD * UNIT_M, left + x + i % HOLD * UNIT_N, sums[i]);
}
