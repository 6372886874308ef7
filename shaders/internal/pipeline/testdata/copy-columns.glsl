buffer B { mat2 x; };
void main() { mat2 m = x; m[1] = vec2(1); mat2 copy = m; x = copy; }
// ---- after the pass
buffer B { mat2 x; };

void main() {
    mat2 m = x;
    m[1] = vec2(1.0);
    mat2 copy = mat2(m[0], m[1]);
    x = mat2(copy[0], copy[1]);
}
