buffer B { uint bits; float16_t h; };
void main() { h = float16_t(uintBitsToFloat(bits)); }
// ---- after the pass
buffer B { uint bits; float16_t h; };

float16_t to_half(float x) {
    return unpackFloat2x16(packHalf2x16(vec2(x))).x;
}

void main() {
    h = to_half(uintBitsToFloat(bits));
}
