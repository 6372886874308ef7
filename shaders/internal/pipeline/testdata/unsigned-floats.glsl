buffer B { vec2 y; uint x; };
void main() { y = vec2(uvec2(x, 1u)) + float(x); }
// ---- after the pass
buffer B { vec2 y; uint x; };

float nearest_float(uint x) {
    return float(int(x >> 8)) * 256.0 + float(int(x & 255u));
}

vec2 nearest_float_uvec2(uvec2 x) {
    return vec2(nearest_float(x.x), nearest_float(x.y));
}

void main() {
    y = nearest_float_uvec2(uvec2(x, 1u)) + nearest_float(x);
}
