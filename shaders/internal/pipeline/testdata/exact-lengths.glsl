buffer B { vec4 x[]; };
void main() { x[gl_GlobalInvocationID.x] = vec4(1); }
// ---- after the pass
buffer B { vec4 x[]; };

uint within(uint i, int length) {
    return i < uint(length) ? i : 0xffffffffu;
}

void main() {
    x[within(gl_GlobalInvocationID.x, x.length())] = vec4(1.0);
}
