layout(local_size_x = 64) in;
struct S { int p, q; };
buffer B { S pair; uint count; };
readonly buffer R { float scale; };
shared float t[64];
void main() {
    uint lane = gl_LocalInvocationIndex;
    float top = t[0], own = t[lane], last = t[count];
    S s = pair;
    barrier();
    t[1] = top + own + last * scale;
    atomicAdd(count, s.q);
}
// ---- after the pass
struct S {
    int p;
    int q;
};

buffer B { S pair; uint count; };
buffer R { float scale; };
shared float t[64];

float kept_3(float value) {
    if (gl_LocalInvocationIndex % 1u != 0u) {
        value = 0.0;
    }
    return value;
}

uint kept_2(uint value) {
    if (gl_LocalInvocationIndex % 1u != 0u) {
        value = 0u;
    }
    return value;
}

int kept(int value) {
    if (gl_LocalInvocationIndex % 1u != 0u) {
        value = 0;
    }
    return value;
}

void main() {
    {
        uint i = gl_LocalInvocationIndex;
        if (i < 64u) {
            t[i] = 0.0;
        }
    }
    barrier();
    uint lane = gl_LocalInvocationIndex;
    float top = kept_3(t[0]);
    float own = t[lane];
    float last = t[kept_2(count)];
    S s = S(kept(pair.p), kept(pair.q));
    barrier();
    t[1] = top + own + last * scale;
    atomicAdd(count, uint(s.q));
}
