// matmul.comp's loads and stores for one product of dense float matrices, in which no step costs a register.

uniform uint m, n, k, from, to;
uniform float alpha, beta;

#define M m
#define N n
#define K k
#define FROM from
#define TO to

#define WIDE_LOADER(name, data) \
    vec4 name(uint line, uint at, uint lines, uint length) { \
        return data[WITHIN(line, lines) * (length / 4u) + WITHIN(at / 4u, length / 4u)]; \
    }
#define NARROW_LOADER(name, data) \
    vec4 name(uint line, uint at, uint lines, uint length) { \
        uvec4 i = WITHIN(line, lines) * length + WITHIN(at + uvec4(0u, 1u, 2u, 3u), length); \
        return vec4(data[i.x], data[i.y], data[i.z], data[i.w]); \
    }

readonly buffer Left { A_ITEM a[]; };
#if A_WIDE
WIDE_LOADER(loadA, a)
#else
NARROW_LOADER(loadA, a)
#endif
readonly buffer Right { B_ITEM b[]; };
#if B_WIDE
WIDE_LOADER(loadB, b)
#else
NARROW_LOADER(loadB, b)
#endif
buffer Product { C_ITEM c[]; };

void storeOne(uint i, float v) {
#if !C_WIDE && ADDS
    c[i] = v + beta * c[i];
#elif !C_WIDE
    c[i] = v;
#endif
}

void store(uint row, uint col, vec4 v) {
    if (EXACT == 0 && (row >= m || col >= n)) return;
    uint i = row * n + col;
    v *= alpha;
#if C_WIDE && ADDS
    c[i / 4u] = v + beta * c[i / 4u];
#elif C_WIDE
    c[i / 4u] = v;
#else
    storeOne(i, v.x);
    if (col + 1u < n) storeOne(i + 1u, v.y);
    if (col + 2u < n) storeOne(i + 2u, v.z);
    if (col + 3u < n) storeOne(i + 3u, v.w);
#endif
}
