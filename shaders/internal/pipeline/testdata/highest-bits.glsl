buffer B { uvec2 u; int i; ivec2 r; };
void main() { r = findMSB(u) + findMSB(i); }
// ---- after the pass
buffer B { uvec2 u; int i; ivec2 r; };

void main() {
    r = findMSB(min(u, 0xfffffffeu)) + findMSB(i);
}
