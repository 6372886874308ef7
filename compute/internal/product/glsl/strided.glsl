// matmul.comp's loads and stores for any operands. A workgroup's y is its matrix of the batch, and its z its part of the sums.

#include "operands.glsl"

uniform uint from, to;

#define FROM (gl_WorkGroupID.z * SPAN + from)
#define TO min(gl_WorkGroupID.z * SPAN + to, K)

uint lineOfA(uint line, uint at) { return A_ALONG != 0 ? PLACE_A(line, at) : PLACE_A(at, line); }
uint lineOfB(uint line, uint at) { return B_ALONG != 0 ? PLACE_B(at, line) : PLACE_B(line, at); }

#define WIDE_LOADER(name, data, place, value) \
    vec4 name(uint line, uint at, uint lines, uint length) { \
        return value(data[place(WITHIN(line, lines), 0u) / 4u + WITHIN(at / 4u, length / 4u)]); \
    }
#define NARROW_LOADER(name, data, place) \
    vec4 name(uint line, uint at, uint lines, uint length) { \
        vec4 four; \
        EACH(i, 4u) four[i] = float(data[place(WITHIN(line, lines), WITHIN(at + i, length))]); \
        return four; \
    }

#if A_WIDE
WIDE_LOADER(loadA, a, lineOfA, A_VALUE)
#else
NARROW_LOADER(loadA, a, lineOfA)
#endif
#if B_WIDE
WIDE_LOADER(loadB, b, lineOfB, B_VALUE)
#else
NARROW_LOADER(loadB, b, lineOfB)
#endif

void store(uint row, uint col, vec4 v) {
    if (EXACT != 0 || row < M && col < N) storeFour(gl_WorkGroupID.z, row, col, uvec2(0u, 1u), v);
}
