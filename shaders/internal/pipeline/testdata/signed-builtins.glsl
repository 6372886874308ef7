buffer B { int x; uint u; };
void main() { x = sign(x) + max(findMSB(u), 0); }
// ---- after the pass
buffer B { int x; uint u; };

void main() {
    x = clamp(x, -1, 1) + max(int(uint(findMSB(u))), 0);
}
