buffer B { int i; vec2 x; };
void main() { mat2 m = mat2(x, x); m[i].y = 1.0; x = m[0]; }
// ---- after the pass
buffer B { int i; vec2 x; };

void main() {
    mat2 m = mat2(x, x);
    m[i] = mix(m[i], vec2(1.0), bvec2(false, true));
    x = m[0];
}
