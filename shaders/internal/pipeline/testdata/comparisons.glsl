buffer B { vec2 v; int n; bool b; };
void main() { b = !(v.x < v.y) || any(greaterThan(v, vec2(1))) || n < 2 || float(n) < 0.5; }
// ---- after the pass
buffer B { vec2 v; int n; bool b; };

bool is_less(float a, float b) {
    return a < b && !isnan(a) && !isnan(b);
}

bool is_greater(float a, float b) {
    return a > b && !isnan(a) && !isnan(b);
}

bvec2 is_greater_vec2(vec2 a, vec2 b) {
    return bvec2(is_greater(a.x, b.x), is_greater(a.y, b.y));
}

void main() {
    b = !is_less(v.x, v.y) || any(is_greater_vec2(v, vec2(1.0))) || n < 2 || float(n) < 0.5;
}
