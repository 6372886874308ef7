// Passes each key of the workgroup's block to the includer's count(uint), in no order.

// The same memory as src.
readonly buffer Quads { uvec4 quads[]; };

void countBlock() {
    uint base = blockStart(), end = blockEnd();
    for (; base + TILE <= end; base += TILE) {
        uvec4 keys[KEYS / 4u];
        [[unroll]] for (uint k = 0u; k < KEYS / 4u; k++) keys[k] = quads[base / 4u + k * THREADS + THREAD];
        [[unroll]] for (uint k = 0u; k < KEYS / 4u; k++) {
            count(keys[k].x);
            count(keys[k].y);
            count(keys[k].z);
            count(keys[k].w);
        }
    }
    for (uint i = base + THREAD; i < end; i += THREADS) count(src[i]);
}
