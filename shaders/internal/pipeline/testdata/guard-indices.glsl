layout(local_size_x = 4) in;
buffer B { int i; mat2 m[2]; int x[]; };
shared int t[4];
void main() {
    t[gl_LocalInvocationIndex] = x[i];
    t[i] = atomicAdd(x[i + 1], 1);
    m[0] = m[i];
}
// ---- after the pass
buffer B { int i; mat2 m[2]; int x[]; };
shared int t[4];

void main() {
    int at = i;
    t[gl_LocalInvocationIndex] = uint(at) < uint(x.length()) ? x[at] : 0;
    int value = i;
    int at_2 = i + 1;
    int found;
    if (uint(at_2) < uint(x.length())) {
        found = atomicAdd(x[at_2], 1);
    }
    if (uint(value) < 4u) {
        t[min(uint(value), 3u)] = found;
    }
    int at_3 = i;
    mat2 found_2;
    if (uint(at_3) < 2u) {
        found_2 = m[min(uint(at_3), 1u)];
    }
    m[0] = found_2;
}
