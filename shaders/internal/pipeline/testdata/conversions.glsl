buffer B { vec2 v; ivec2 n; uint u; };
void main() { n = ivec2(v); u = uint(v.x) + uint(n.x); }
// ---- after the pass
buffer B { vec2 v; ivec2 n; uint u; };

int to_integer_2(float x) {
    return int(isnan(x) ? 0.0 : clamp(x, -2147483600.0, 2147483500.0));
}

ivec2 to_integer_vec2(vec2 x) {
    return ivec2(to_integer_2(x.x), to_integer_2(x.y));
}

uint to_integer(float x) {
    return uint(isnan(x) ? 0.0 : clamp(x, 0.0, 4294967000.0));
}

void main() {
    n = to_integer_vec2(v);
    u = to_integer(v.x) + uint(n.x);
}
