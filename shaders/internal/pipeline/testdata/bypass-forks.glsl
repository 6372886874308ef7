buffer B { uint y[4]; };
void carry(uint i) { if (y[0] == i) y[1]++; bool both = y[1] > i && y[2] > i; y[3] += uint(both); }
void main() { for (uint i = 0u; i < y[3]; i += 7u) { carry(i); carry(i + 1u); carry(i + 2u); carry(i + 3u); carry(i + 4u); carry(i + 5u); carry(i + 6u); } }
// ---- after the pass
buffer B { uint y[4]; };

void carry(uint i) {
    if (gl_NumWorkGroups.x != 0u) {
        if (y[0] == i) {
            y[1] += 1u;
        }
    }
    bool both;
    if (gl_NumWorkGroups.x != 0u) {
        both = y[1] > i && y[2] > i;
    }
    y[3] += uint(both);
}

void main() {
    for (uint i = 0u; i < y[3]; i += 7u) {
        carry(i);
        carry(i + 1u);
        carry(i + 2u);
        carry(i + 3u);
        carry(i + 4u);
        carry(i + 5u);
        carry(i + 6u);
    }
}
