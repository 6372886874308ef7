// One subgroup function or input, NAME, for a device that has no subgroups. A subgroup is 32
// invocations in a row, of the LANES in a workgroup, and they exchange values through shared memory.
// All invocations of the workgroup call NAME together. If it is MASKED, live tells the active ones.
//
// The argument x has type T, with ROWS components of BITS each, and is worked on as S.

#define INDEX gl_LocalInvocationIndex
#define LANE (INDEX & 31u)
#define OWN (1u << LANE)
#if !MASKED
#define live true
#endif

// There is a word for each lane, and then one for each quad. The upper halves of 64-bit values follow.
#define ROOM ((LANES + 31u) / 32u * 32u)
#define UPPER (ROOM + ROOM / 4u)
shared uint exchanged[WORDS * UPPER];

#if FLOATING
#define LOWEST (-HIGHEST)
#define HIGHEST S(uintBitsToFloat(INF))
#elif SIGNED
#define LOWEST (S(-1) << BITS - 1)
#define HIGHEST (~LOWEST)
#else
#define LOWEST S(0)
#define HIGHEST (~LOWEST)
#endif

#if BITS == 64
void put(uint at, S x) {
#if FLOATING
    uvec2 words = unpackDouble2x32(x);
#else
    uvec2 words = unpackUint2x32(uint64_t(x));
#endif
    exchanged[at] = words.x;
    exchanged[at + UPPER] = words.y;
}
#define PUT put
#if FLOATING
#define GET(at) packDouble2x32(uvec2(exchanged[at], exchanged[at + UPPER]))
#else
#define GET(at) S(packUint2x32(uvec2(exchanged[at], exchanged[at + UPPER])))
#endif
#elif FLOATING
#define PUT(at, x) exchanged[at] = floatBitsToUint(x)
#define GET(at) uintBitsToFloat(exchanged[at])
#else
#define PUT(at, x) exchanged[at] = uint(x)
#define GET(at) S(exchanged[at])
#endif

#if ROWS == 1
#define EACH(f) T(f(S(x)))
#elif ROWS == 2
#define EACH(f) T(f(S(x.x)), f(S(x.y)))
#elif ROWS == 3
#define EACH(f) T(f(S(x.x)), f(S(x.y)), f(S(x.z)))
#else
#define EACH(f) T(f(S(x.x)), f(S(x.y)), f(S(x.z)), f(S(x.w)))
#endif

S take_lane(S x, uint from) {
    PUT(INDEX, x);
    barrier();
    x = GET((INDEX & ~31u) + (from & 31u));
    barrier();
    return x;
}

// JOIN is one of these, and NONE is its identity. But for reductions and scans, only ballots are joined.
#define JOIN_Add(a, b) (a + b)
#define NONE_Add S(0)
#define JOIN_Mul(a, b) (a * b)
#define NONE_Mul S(1)
#define JOIN_Min min
#define NONE_Min HIGHEST
#define JOIN_Max max
#define NONE_Max LOWEST
#define JOIN_And(a, b) (a & b)
#define NONE_And (~S(0))
#define JOIN_Or(a, b) (a | b)
#define NONE_Or S(0)
#define JOIN_Xor(a, b) (a ^ b)
#define NONE_Xor S(0)
#define JOIN_ JOIN_Or
#define NONE_ 0u
#if SCAN
#define F S
#else
#define F uint
#undef PUT
#undef GET
#define PUT(at, x) exchanged[at] = x
#define GET(at) exchanged[at]
#endif
#define JOIN4(f, n) JOIN(JOIN(f(n), f(n + 1u)), JOIN(f(n + 2u), f(n + 3u)))

// The last subgroup may be short.
#if LANES % 32
#define IF_THERE(index, value) (index < LANES ? value : NONE)
#define ALL ((INDEX | 31u) < LANES ? ~0u : (1u << LANES % 32) - 1u)
#else
#define IF_THERE(index, value) value
#define ALL ~0u
#endif
#define OF_LANE(n) IF_THERE(quad + n, GET(quad + n))
#define OF_QUAD(n) IF_THERE(base + 4u * (n), GET(ROOM + base / 4u + n))

// Joins a subgroup's values: those of each quad, and then the quads. A lane is read only between
// the two barriers and a quad only after them, so the next function need not wait before it writes.
#if RANGED
F join_lanes(F x, uint first, uint end) {
#else
F join_lanes(F x) {
#endif
    uint quad = INDEX & ~3u, base = INDEX & ~31u;
    PUT(INDEX, x);
    barrier();
    F lanes0 = GET(quad), lanes1 = OF_LANE(1u), lanes2 = OF_LANE(2u), lanes3 = OF_LANE(3u);
    if (INDEX == quad) PUT(ROOM + INDEX / 4u, JOIN(JOIN(lanes0, lanes1), JOIN(lanes2, lanes3)));
    barrier();
#if RANGED
    // Only the invocation's own quad can lie partly between first and end.
#define WHOLE(lane) (uint(lane >= first) & uint(lane + 4u <= end)) != 0u
#define QUAD_IN_RANGE(n) (WHOLE(4u * (n)) ? OF_QUAD(n) : NONE)
#define IN_RANGE(n, value) (own + n - first < count ? value : NONE)
    uint own = quad - base, count = WHOLE(own) ? 0u : end - first;
    F quads = JOIN(JOIN4(QUAD_IN_RANGE, 0u), JOIN4(QUAD_IN_RANGE, 4u));
    return JOIN(quads, JOIN(JOIN(IN_RANGE(0u, lanes0), IN_RANGE(1u, lanes1)), JOIN(IN_RANGE(2u, lanes2), IN_RANGE(3u, lanes3))));
#else
    return JOIN(JOIN4(OF_QUAD, 0u), JOIN4(OF_QUAD, 4u));
#endif
}

#if MASKED
#define OR_NONE(x) (live ? x : NONE)
#define ACTIVE BALLOT(true)
#else
#define OR_NONE(x) x
#define ACTIVE ALL
#endif
#define BALLOT(vote) join_lanes(OR_NONE(uint(vote) << LANE))

#define REDUCE(x) join_lanes(OR_NONE(x))
#define INCLUSIVE(x) join_lanes(OR_NONE(x), 0u, LANE + 1u)
#define EXCLUSIVE(x) join_lanes(OR_NONE(x), 0u, LANE)
#define CLUSTERED(x) join_lanes(OR_NONE(x), LANE & ~(arg - 1u), (LANE | arg - 1u) + 1u)

// An invocation whose source is not active keeps its own value.
#define TAKE(x) take_lane(x, from)
#define MOVED(lane) uint present = ACTIVE, from = lane; from = (uint(from < 32u) & present >> (from & 31u)) != 0u ? from : LANE; T moved = EACH(TAKE)
#define MOVE(lane) MOVED(lane); return moved
#define FIRST uint(findLSB(present))

// BODY is one of these, or for a reduction or a scan the return of EACH of one of those above.
#define BODY_subgroupElect uint present = ACTIVE; return FIRST == LANE
#define BODY_subgroupAll return BALLOT(!x) == 0u
#define BODY_subgroupAny return BALLOT(x) != 0u
#define BODY_subgroupAllEqual MOVED(FIRST); return BALLOT(x != moved) == 0u
#define BODY_subgroupBallot return uvec4(BALLOT(x), 0, 0, 0)
#define BODY_subgroupInverseBallot return (x.x & OWN) != 0u
#define BODY_subgroupBallotBitExtract return (uint(arg < 32u) & x.x >> (arg & 31u)) != 0u
#define BODY_subgroupBallotBitCount return uint(bitCount(x.x))
#define BODY_subgroupBallotInclusiveBitCount return uint(bitCount(x.x & 2u * OWN - 1u))
#define BODY_subgroupBallotExclusiveBitCount return uint(bitCount(x.x & OWN - 1u))
#define BODY_subgroupBallotFindLSB return uint(findLSB(x.x))
#define BODY_subgroupBallotFindMSB return uint(findMSB(x.x))
#define BODY_subgroupBroadcast MOVE(arg)
#define BODY_subgroupBroadcastFirst MOVE(FIRST)
#define BODY_subgroupShuffle MOVE(arg)
#define BODY_subgroupShuffleXor MOVE(LANE ^ arg)
#define BODY_subgroupShuffleUp MOVE(arg > LANE ? LANE : LANE - arg)
#define BODY_subgroupShuffleDown MOVE(LANE + min(arg, 32u))
#define BODY_subgroupQuadBroadcast MOVE(LANE & ~3u | arg & 3u)
#define BODY_subgroupQuadSwapHorizontal MOVE(LANE ^ 1u)
#define BODY_subgroupQuadSwapVertical MOVE(LANE ^ 2u)
#define BODY_subgroupQuadSwapDiagonal MOVE(LANE ^ 3u)
#define BODY_subgroupBarrier groupMemoryBarrier(); barrier()
#define BODY_SubgroupSize return 32u
#define BODY_SubgroupInvocationID return LANE
#define BODY_SubgroupID return INDEX / 32u
#define BODY_NumSubgroups return ROOM / 32u
#define BODY_SubgroupEqMask return uvec4(OWN, 0, 0, 0)
#define BODY_SubgroupGeMask return uvec4(~(OWN - 1u), 0, 0, 0)
#define BODY_SubgroupGtMask return uvec4(~(2u * OWN - 1u), 0, 0, 0)
#define BODY_SubgroupLeMask return uvec4(2u * OWN - 1u, 0, 0, 0)
#define BODY_SubgroupLtMask return uvec4(OWN - 1u, 0, 0, 0)

R NAME(PARAMETERS) { BODY; }
