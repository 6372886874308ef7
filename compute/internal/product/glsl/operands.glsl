// Where the elements of a product's operands are, and how a result is stored.
//
// An operand's `steps` are the place of its first element, and how far the next row and the next column are. Those
// of c end with how far the next part of the sums is. Its `batch` has such a step for each axis of the batch.
// A negative step wraps round. Its _UNIT tells the compiler which step is 1, if any.

#define EACH(i, count) [[unroll]] for (uint i = 0u; i < count; i++)
#define ROW_UNIT 1u
#define COL_UNIT 2u

// Each uniform costs the host time, so they come in vectors.
uniform uvec4 sizes, stepsA, stepsB, stepsC;
uniform vec2 factors;
#define M sizes.x
#define N sizes.y
#define K sizes.z
#define SPAN sizes.w // the terms in a part of a sum
#define ALPHA factors.x
#define BETA factors.y

#if BATCHED
uniform uint matrices;
uniform uvec4 batch, batchA, batchB, batchC; // the first has the axes' lengths
uvec4 entry;

// enter chooses a matrix of the batch.
void enter(uint number) {
    uvec3 before = uvec3(number / batch.x, 0u, 0u);
    before.y = before.x / batch.y;
    before.z = before.y / batch.z;
    entry = uvec4(uvec3(number, before.xy) - before * batch.xyz, before.z);
}
#define START(name) (steps##name.x + entry.x * batch##name.x + entry.y * batch##name.y + entry.z * batch##name.z + entry.w * batch##name.w)
#else
#define matrices 1u
#define enter(number)
#define START(name) steps##name.x
#endif

#define PLACE(name, unit, row, col) \
    (START(name) + (row) * (unit == ROW_UNIT ? 1u : steps##name.y) + (col) * (unit == COL_UNIT ? 1u : steps##name.z))
#define PLACE_A(row, term) PLACE(A, A_UNIT, row, term)
#define PLACE_B(term, col) PLACE(B, B_UNIT, term, col)
#define PLACE_C(part, row, col) (PLACE(C, C_UNIT, row, col) + (part) * stepsC.w)

// A_VALUE and B_VALUE make a SUM of an element. A _WIDE operand is read four elements at once, and they make a vec4.
#define REAL(x) vec2(x, 0.0)
vec4 halves(uvec2 words) { return vec4(unpackHalf2x16(words.x), unpackHalf2x16(words.y)); }
vec4 bytes(int word) { return vec4(ivec4(word << 24, word << 16, word << 8, word) >> 24); }
vec4 bytes(uint word) { return vec4(uvec4(word, word >> 8, word >> 16, word >> 24) & 255u); }

#if COMPLEX
vec2 complexProduct(vec2 x, vec2 y) { return vec2(x.x * y.x - x.y * y.y, x.x * y.y + x.y * y.x); }
#define TIMES(x, y) complexProduct(x, y)
#else
#define TIMES(x, y) ((x) * (y))
#endif

readonly buffer Left { A_ITEM a[]; };
#if !ONES
readonly buffer Right { B_ITEM b[]; };
#endif
buffer Product { C_ITEM c[]; };

// What c holds is read only if the kernel ADDS. A factor of 0 then leaves it out.
#ifdef FINISH
C_TYPE finished(SUM product, C_TYPE old, float factor, uint row, uint col) { return FINISH; }
#else
SUM finished(SUM product, SUM old, float factor, uint row, uint col) {
    product *= SUM(ALPHA);
    if (ADDS != 0 && factor != 0.0) product += SUM(factor) * old;
    return product;
}
#endif

#if C_WIDE
// storeFour stores four results that follow each other by next, in rows and columns.
void storeFour(uint part, uint row, uint col, uvec2 next, vec4 v) {
    uint at = PLACE_C(part, row, col) / 4u;
    vec4 old = vec4(0.0);
#if ADDS
    old = c[at];
#endif
    EACH(i, 4u) v[i] = finished(v[i], old[i], BETA, row + i * next.x, col + i * next.y);
    c[at] = v;
}
#else
void store(uint part, uint row, uint col, SUM v, float factor) {
    uint at = PLACE_C(part, row, col);
    C_TYPE old = C_TYPE(0);
#if ADDS
    if (factor != 0.0) old = c[at];
#endif
    c[at] = finished(v, old, factor, row, col);
}

void storeFour(uint part, uint row, uint col, uvec2 next, vec4 v) {
    EACH(i, 4u) {
        if (row + i * next.x < M && col + i * next.y < N) store(part, row + i * next.x, col + i * next.y, SUM(v[i]), BETA);
    }
}
#endif
