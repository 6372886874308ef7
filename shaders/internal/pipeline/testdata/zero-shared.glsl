#extension GL_EXT_null_initializer : require
layout(local_size_x = 4) in;
buffer B { int x; };
shared int t[8] = {};
void main() { x = t[1]; }
// ---- after the pass
buffer B { int x; };
shared int t[8];

void main() {
    for (uint i = gl_LocalInvocationIndex; i < 8u; i += 4u) {
        t[i] = 0;
    }
    barrier();
    x = t[1];
}
