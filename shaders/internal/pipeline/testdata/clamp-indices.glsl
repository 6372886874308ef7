buffer B { int i; int x[]; };
shared int t[4];
void main() { t[i & 3] = t[i] + x[i]; }
// ---- after the pass
buffer B { int i; int x[]; };
shared int t[4];

void main() {
    for (uint i = gl_LocalInvocationIndex; i < 4u; i += 1u) {
        t[i] = 0;
    }
    barrier();
    t[i & 3] = t[min(uint(i), 3u)] + x[min(uint(i), uint(x.length()) - 1u)];
}
