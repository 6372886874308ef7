layout(local_size_x = 64) in;
buffer B { uint x[]; };
void main() {
    uint lane = gl_LocalInvocationIndex;
    if (lane < 64u) x[lane / 64u] = lane / 32u;
    if (lane < 63u || lane == 64u) barrier();
}
// ---- after the pass
buffer B { uint x[]; };

void main() {
    bool settled = true;
    uint settled_2 = 0u;
    bool settled_3 = false;
    uint lane = gl_LocalInvocationIndex;
    if (settled) {
        x[settled_2] = lane / 32u;
    }
    if (lane < 63u || settled_3) {
        barrier();
    }
}
