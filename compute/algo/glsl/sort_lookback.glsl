// How many keys of earlier tiles have a thread's digit, for a sort that reads its keys once a pass ("onesweep").
// As in lookback.glsl, each tile publishes its own counts and later those up to its end, and
// a tile that waits too long for another counts that one's keys itself. Here each thread looks back alone.

// A word for each tile and digit, with a flag above the count.
#if VOLATILE
coherent volatile buffer States { uint states[]; };
#define LOAD(i) states[i]
#define STORE(i, state) states[i] = state
#else
coherent buffer States { uint states[]; };
#define LOAD(i) atomicLoad(states[i], gl_ScopeDevice, 0, 0)
#define STORE(i, state) atomicStore(states[i], state, gl_ScopeDevice, 0, 0)
#endif
uniform uint spins;

#define MISSING 0u
#define OWN 1u
#define THROUGH 2u

// Every other pass swaps two flags, so that what the last one left is MISSING.
uint swapped(uint state) { return state ^ shift / BITS << 31; }

void publish(uint flag, uint count) { STORE(gl_WorkGroupID.x * RADIX + THREAD, swapped(flag << 30 | count)); }

uint lookBack(uint own) {
    uint sum = 0u, waits = 0u;
    // The tiles from `end` on are in sum.
    for (uint end = gl_WorkGroupID.x; end > 0u;) {
        uint seen[WINDOW];
        [[unroll]] for (uint w = 0u; w < WINDOW; w++) seen[w] = LOAD((max(end, w + 1u) - w - 1u) * RADIX + THREAD);
        bool going = spins > 0u;
        [[unroll]] for (uint w = 0u; w < WINDOW; w++) {
            uint state = swapped(seen[w]);
            going = going && end > 0u && state >> 30 != MISSING;
            sum += going ? state & 0x3FFFFFFFu : 0u;
            end = !going ? end : state >> 30 == THROUGH ? 0u : end - 1u;
        }
        if (!going && end > 0u && ++waits >= spins) {
            end--;
            waits = 0u;
            for (uint i = 0u; i < TILE; i++) sum += uint(digitOf(src[end * TILE + i]) == THREAD);
        }
    }
    publish(THROUGH, sum + own);
    return sum;
}
