buffer B { vec2 v; uint u; };
void main() { u = packHalf2x16(v); v = unpackSnorm2x16(u) + unpackUnorm2x16(u); }
// ---- after the pass
buffer B { vec2 v; uint u; };

float nearest_half(float x) {
    uint unit = max(floatBitsToUint(x) & 0x7f800000u, 0x38800000u) - 0x5000000u;
    return roundEven(x * uintBitsToFloat(0x7f000000u - unit)) * uintBitsToFloat(unit);
}

vec2 nearest_half_vec2(vec2 x) {
    return vec2(nearest_half(x.x), nearest_half(x.y));
}

void main() {
    u = packHalf2x16(nearest_half_vec2(v));
    v = max(unpackSnorm2x16(u), vec2(-1.0)) + unpackUnorm2x16(u);
}
