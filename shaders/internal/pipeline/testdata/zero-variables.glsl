layout(local_size_x = 4) in;
buffer B { int x[]; };
shared int filled[4], sparse[2][3];
void main() {
    uint lane = gl_LocalInvocationIndex;
    int small, large[200];
    filled[lane] = x[0];
    if (x[1] > 0) sparse[1][2] = large[7] = 1;
    barrier();
    x[0] = filled[3u - lane] + sparse[1][2] + small + large[7];
}
// ---- after the pass
buffer B { int x[]; };
shared int filled[4];
shared int sparse[2][3];

void main() {
    for (uint i = gl_LocalInvocationIndex; i < 6u; i += 4u) {
        sparse[i / 3u][i % 3u] = 0;
    }
    barrier();
    uint lane = gl_LocalInvocationIndex;
    int small = 0;
    int large[200];
    for (int i = 0; i < 198; i += 6) {
        large[i] = 0;
        large[i + 1] = 0;
        large[i + 2] = 0;
        large[i + 3] = 0;
        large[i + 4] = 0;
        large[i + 5] = 0;
    }
    large[198] = 0;
    large[199] = 0;
    filled[lane] = x[0];
    if (x[1] > 0) {
        large[7] = 1;
        sparse[1][2] = large[7];
    }
    barrier();
    x[0] = filled[3u - lane] + sparse[1][2] + small + large[7];
}
