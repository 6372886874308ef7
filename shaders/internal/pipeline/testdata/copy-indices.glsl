buffer B { int x[]; };
shared int s[4];
void main() {
    int a[4];
    mat2 m;
    for (int k = 0; k < x[0]; k++) { a[k] = a[k + 1] + a[0]; m[k][k] = float(s[k] + x[k]); }
}
// ---- after the pass
buffer B { int x[]; };
shared int s[4];

void main() {
    for (uint i = gl_LocalInvocationIndex; i < 4u; i += 1u) {
        s[i] = 0;
    }
    barrier();
    int a[4] = int[4](0, 0, 0, 0);
    mat2 m = mat2(0.0);
    for (int k = 0; k < x[0]; k += 1) {
        a[min(uint(k), 3u)] = a[min(uint(k + 1), 3u)] + a[0];
        m[min(uint(k), 1u)][k] = float(s[k] + x[k]);
    }
}
