buffer B { uint x[2], a; bvec2 c; };
void main() {
    uint old = atomicAnd(x[c.x ? 0 : 1], c.y ? a : c.x ? 3u : a);
    for (; a < old; atomicAdd(a, c.x ? 1u : 2u)) x[0] = c.x ? old : 4u;
}
// ---- after the pass
buffer B { uint x[2]; uint a; bvec2 c; };

void main() {
    uint chosen;
    if (c.y) {
        chosen = a;
    } else if (c.x) {
        chosen = 3u;
    } else {
        chosen = a;
    }
    int choice = c.x ? 0 : 1;
    uint old = atomicAnd(x[choice], chosen);
    while (a < old) {
        x[0] = c.x ? old : 4u;
        uint choice_2 = c.x ? 1u : 2u;
        atomicAdd(a, choice_2);
    }
}
