// What the threads of a workgroup do together. The includer defines the type A,
// an associative combine(A, A), and its IDENTITY. A barrier must lie between two calls.

layout(local_size_x = THREADS) in;

#if SUBGROUP
#define TEAM SUBGROUP
// Nothing ties gl_LocalInvocationIndex to subgroups. The mask shows compilers the range.
uint threadNumber = gl_SubgroupID * SUBGROUP + gl_SubgroupInvocationID;
#define THREAD (threadNumber & (THREADS - 1u))
#else
#define TEAM 1u
#define THREAD gl_LocalInvocationIndex
#endif
#define TEAMS (THREADS / TEAM)

shared A partial[2u * TEAMS];

A combine4(A a, A b, A c, A d) { return combine(combine(a, b), combine(c, d)); }

A partialIf(bool exists, uint at) {
    A v = IDENTITY;
    if (exists) v = partial[at];
    return v;
}

// groupReduce combines the threads' values in order, as a balanced tree. Thread 0 gets the result.
A groupReduce(A v) {
#if SUBGROUP
    [[unroll]] for (uint d = 1u; d < SUBGROUP; d *= 2u) v = combine(v, subgroupShuffleXor(v, d));
#endif
    if (THREAD % TEAM == 0u) partial[THREAD / TEAM] = v;
    uint from = 0u, j = 4u * THREAD;
    [[unroll]] for (uint count = TEAMS; count > 1u; count = (count + 3u) / 4u) {
        barrier();
        if (j < count) {
            v = combine4(partial[from + j], partial[from + j + 1u],
                         partialIf(j + 2u < count, from + j + 2u), partialIf(j + 3u < count, from + j + 3u));
            partial[from + count + THREAD] = v;
        }
        from += count;
    }
    return v;
}

// groupScan returns the combination of the values of all earlier threads.
A groupScan(A v) {
    uint team = THREAD / TEAM, lane = THREAD % TEAM;
#if SUBGROUP
    [[unroll]] for (uint d = 1u; d < SUBGROUP; d *= 2u) {
        A earlier = subgroupShuffle(v, (lane - d) % SUBGROUP);
        if (lane >= d) v = combine(earlier, v);
    }
    A inTeam = subgroupShuffle(v, (lane - 1u) % SUBGROUP);
#endif
    // The rounds alternate between the halves of partial, which saves a barrier in each.
    uint at = team;
    if (lane == TEAM - 1u) partial[at] = v;
    barrier();
    [[unroll]] for (uint d = 1u; d < TEAMS; d *= 4u) {
        if (lane == TEAM - 1u) {
            v = combine4(partialIf(team >= 3u * d, at - 3u * d), partialIf(team >= 2u * d, at - 2u * d), partialIf(team >= d, at - d), v);
            partial[at ^ TEAMS] = v;
        }
        at ^= TEAMS;
        barrier();
    }
    A before = partialIf(team > 0u, at - 1u);
#if SUBGROUP
    if (lane > 0u) before = combine(before, inTeam);
#endif
    return before;
}
