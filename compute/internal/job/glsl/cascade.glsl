// A cascade combines up to 64 values that come one after another, as a balanced tree.
// It holds a partial result for each bit that is set in their number.

A cascade[7];

// cascadeIn adds a value to the count that came before it.
void cascadeIn(uint count, A v) {
    uint level = 0u;
    for (; (count >> level & 1u) != 0u; level++) v = combine(cascade[level], v);
    cascade[level] = v;
}

A cascadeOut(uint count) {
    A v = IDENTITY;
    for (uint level = 0u; count >> level != 0u; level++) {
        if ((count >> level & 1u) != 0u) v = combine(cascade[level], v);
    }
    return v;
}
