buffer B { ivec4 v; uvec2 u; vec2 f; };
void main() { v.zw = v.xy / 30; u %= uvec2(v.xy); u = 7u / u; f /= 3.0; v.x /= 2; }
// ---- after the pass
buffer B { ivec4 v; uvec2 u; vec2 f; };

ivec2 quotients_2(ivec2 x, int y) {
    return ivec2(x.x / y, x.y / y);
}

uvec2 remainders(uvec2 x, uvec2 y) {
    return uvec2(x.x % y.x, x.y % y.y);
}

uvec2 quotients(uint x, uvec2 y) {
    return uvec2(x / y.x, x / y.y);
}

void main() {
    ivec2 lanes = quotients_2(v.xy, 30);
    v.z = lanes.x;
    v.w = lanes.y;
    u = remainders(u, uvec2(v.xy));
    u = quotients(7u, u);
    f /= 3.0;
    v.x /= 2;
}
