// One operation on cooperative matrices, as the function NAME.
//
// LANES invocations hold a matrix, of which this one is LANE, and a workgroup has TEAMS such teams. A matrix
// of type MAT has ROWS by COLS components of type T. Unless it is NATIVE, it is an array of the invocation's own
// components: with all of them numbered row by row, the one at i is number i * LANES + LANE.

#define AT (i * LANES + lane)
#define OWN(m, size) [[unroll]] for (uint i = 0u; i < uint(m.length()); i++) if (size % LANES == 0u || AT < size)
#if NATIVE
#define EACH [[unroll]] for (int i = 0; i < m.length(); i++)
#else
#define EACH OWN(m, ROWS * COLS)
#endif
#define TIMES(n) [[unroll]] for (uint part = 0u; part < n; part++)

#if defined(LENGTH)
int NAME() { return int((ROWS * COLS + LANES - 1u - LANE) / LANES); }

#elif defined(FORMULA)
MAT NAME(PARAMETERS) {
    uint lane = LANE;
    MAT m = {};
    EACH m[i] = FORMULA;
    return m;
}

#elif defined(DEPTH)
// The team lays out A and B in shared memory, as the type W in which they are multiplied.
shared W coopmat_stage[TEAMS][(ROWS + COLS) * DEPTH];

MAT NAME(PARAMETERS) {
    uint lane = LANE, team = TEAM;
    OWN(a, ROWS * DEPTH) coopmat_stage[team][AT] = W(a[i]);
    OWN(b, DEPTH * COLS) coopmat_stage[team][ROWS * DEPTH + AT] = W(b[i]);
    MEET();
    MAT m = {};
    W sums[m.length()] = {};
    if (SATURATES == 0) EACH sums[i] = W(c[i]);
    for (uint k = 0u; k < DEPTH; k++) {
        EACH sums[i] += coopmat_stage[team][AT / COLS * DEPTH + k] * coopmat_stage[team][ROWS * DEPTH + k * COLS + AT % COLS];
    }
    MEET();
#if SATURATES
    const T most = T(~0ul >> 64u - T_BITS + uint(T(-1) < T(0)));
    EACH m[i] = c[i] + clamp(T(sums[i]), ~most - min(c[i], T(0)), most - max(c[i], T(0)));
#else
    EACH m[i] = T(sums[i]);
#endif
    return m;
}

#elif defined(COUNTS)
shared T coopmat_count[1][SIDE];

void NAME() {
    for (uint i = gl_LocalInvocationIndex; i < SIDE; i += INVOCATIONS) coopmat_count[0][i] = T(i);
    barrier();
}

#else
// A load or a store. The array stands for the author's, whose COUNT elements each have V scalars of type S.
// In it the matrix is LINES rows or columns, each of WIDTH components. U holds the bits of an S or a T.
buffer Placeholder { E array[]; };
shared T coopmat_stage[TEAMS][ROWS * COLS];
shared T coopmat_count[1][SIDE];

#define TO_integer(x, bits) (U(x) & ~U(0) >> U_BITS - bits)
#define TO_float16_t(x, bits) U(packFloat2x16(f16vec2(x, 0)))
#define TO_float(x, bits) U(floatBitsToUint(x))
#define TO_double(x, bits) doubleBitsToUint64(x)
#define FROM_integer(x) (x)
#define FROM_float16_t(x) unpackFloat2x16(uint(x))[0]
#define FROM_float(x) uintBitsToFloat(uint(x))
#define FROM_double(x) uint64BitsToDouble(x)

#if V == 1
#define CELL(line, n) array[element + (line) * stride + (n)]
#else
#define CELL(line, n) array[element + (line) * stride + (n) / V][(n) % V]
#endif

#if NATIVE
// The device keeps to itself which components an invocation has. Loading 0, 1, 2... with no stride tells.
#define LOCATE uint lane = LANE; MAT lines, places; \
    coopMatLoad(lines, coopmat_count[0], 0u, 0u, 1 - LAYOUT); coopMatLoad(places, coopmat_count[0], 0u, 0u, LAYOUT)
#define TEAM_SIZE gl_SubgroupSize
#define LINE uint(lines[i])
#define PLACE uint(places[i])
#else
#define LOCATE uint lane = LANE
#define TEAM_SIZE LANES
#define LINE (LAYOUT == 0 ? AT / COLS : AT % COLS)
#define PLACE (LAYOUT == 0 ? AT % COLS : AT / COLS)
#endif

#if GUARDED
// Vulkan's instructions want lines that start at multiples of STEP, and lie within the array. A store's must not coincide.
#define SPAN ((WIDTH * T_BITS - 1u) / (V * S_BITS) + 1u)
#define FITS(least) (element | stride) % STEP == 0u && COUNT >= SPAN && element <= COUNT - SPAN && \
    stride >= least && stride <= (COUNT - SPAN - element) / max(LINES - 1u, 1u)
#else
#define FITS(least) true
#endif

#if LOADS
MAT NAME(PARAMETERS) {
    MAT m = {};
#if DIRECT
    if (FITS(0u)) {
        coopMatLoad(m, array, element, stride, LAYOUT);
        return m;
    }
#endif
    LOCATE;
    EACH {
#if ALIKE
        m[i] = CELL(LINE, PLACE);
#else
        U bits = U(0);
        TIMES(max(T_BITS / S_BITS, 1u)) bits |= S_TO(CELL(LINE, PLACE * T_BITS / S_BITS + part), S_BITS) << part * S_BITS;
        m[i] = T(T_FROM(bits >> PLACE * T_BITS % S_BITS));
#endif
    }
    return m;
}
#else
void NAME(PARAMETERS) {
#if DIRECT
    if (FITS(1u)) {
        coopMatStore(m, array, element, stride, LAYOUT);
        return;
    }
#endif
    LOCATE;
#if ALIKE
    EACH CELL(LINE, PLACE) = m[i];
#elif T_BITS >= S_BITS
    EACH TIMES(T_BITS / S_BITS) CELL(LINE, PLACE * T_BITS / S_BITS + part) = S(S_FROM(T_TO(m[i], T_BITS) >> part * S_BITS));
#else
    // Several invocations have parts of one scalar, so they first bring those together.
    const uint parts = S_BITS / T_BITS;
    EACH coopmat_stage[TEAM][LINE * WIDTH + PLACE] = m[i];
    MEET();
    for (uint at = lane * parts; at < ROWS * COLS; at += TEAM_SIZE * parts) {
        U bits = U(0);
        TIMES(parts) bits |= T_TO(coopmat_stage[TEAM][at + part], T_BITS) << part * T_BITS;
        CELL(at / WIDTH, at % WIDTH / parts) = S(S_FROM(bits));
    }
    MEET();
#endif
}
#endif
#endif
