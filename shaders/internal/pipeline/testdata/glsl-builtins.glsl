#version 460
layout(binding = 0) uniform atomic_uint made;
buffer B { uint x; };
void main() { x = mix(1u, 2u, atomicCounterIncrement(made) > 0u); }
// ---- after the pass
uniform Counters { uint made; };
buffer B { uint x; };

uint choose(uint no, uint yes, bool pick) {
    return pick ? yes : no;
}

void main() {
    uint old = atomicAdd(made, 1u);
    x = choose(1u, 2u, old > 0u);
}
