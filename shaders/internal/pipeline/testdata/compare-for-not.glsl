buffer B { vec2 a, b; bvec2 c; };
void main() { c = not(equal(a, b).yx); }
// ---- after the pass
buffer B { vec2 a; vec2 b; bvec2 c; };

void main() {
    c = equal(equal(a, b).yx, bvec2(false));
}
