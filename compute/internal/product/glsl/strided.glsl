// matmul.comp's loads and stores for any operands.

#include "parts.glsl"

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
