buffer B { int i; ivec2 v; };
void main() { i = max(i, int(0x80000000u)); v = ivec2(0x80000000u); }
// ---- after the pass
buffer B { int i; ivec2 v; };

int least_int() {
    return int(0x80000000u);
}

void main() {
    i = max(i, least_int());
    v = ivec2(int(0x80000000u));
}
