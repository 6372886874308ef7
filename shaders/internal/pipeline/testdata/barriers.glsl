layout(local_size_x = 4) in;
buffer B { uint n, sum; };
shared uint t[4];
void main() {
    uint i = gl_LocalInvocationIndex;
    if (i >= n) return;
    t[i] = i;
    barrier();
    if (i == 0u) sum = t[1];
}
// ---- after the pass
buffer B { uint n; uint sum; };
shared uint t[4];

void main() {
    bool live = true;
    uint i = gl_LocalInvocationIndex;
    if (i >= n) {
        live = false;
    }
    if (live) {
        t[i] = i;
    }
    barrier();
    if (live) {
        if (i == 0u) {
            sum = t[1];
        }
    }
}
