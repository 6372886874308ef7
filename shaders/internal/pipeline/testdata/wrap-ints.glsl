buffer B { int i; ivec2 v; };
void main() { i++; v = -v * (i - 3) / 2; }
// ---- after the pass
buffer B { int i; ivec2 v; };

void main() {
    i = int(uint(i) + 1u);
    v = ivec2(-uvec2(v) * (uint(i) - 3u)) / 2;
}
