buffer B { dvec2 d; uint bits; float16_t h; f16vec2 g; };
void main() { h = float16_t(uintBitsToFloat(bits)); g = f16vec2(d); d.x = double(h); }
// ---- after the pass
buffer B { dvec2 d; uint bits; float16_t h; f16vec2 g; };

float16_t to_half_2(float x) {
    return unpackFloat2x16(packHalf2x16(vec2(x))).x;
}

float16_t to_half(double x) {
    float near = float(x);
    uint above = uint(abs(double(near)) > abs(x));
    uint below = uint(abs(double(near)) < abs(x));
    return unpackFloat2x16(packHalf2x16(vec2(uintBitsToFloat((floatBitsToUint(near) - above) | above | below)))).x;
}

f16vec2 to_half_dvec2(dvec2 x) {
    return f16vec2(to_half(x.x), to_half(x.y));
}

float opaque(float x, uint zero) {
    return uintBitsToFloat(floatBitsToUint(x) + zero);
}

void main() {
    uint unseen_zero = gl_NumWorkGroups.z - gl_WorkGroupID.z >> 31u;
    h = to_half_2(uintBitsToFloat(bits));
    g = to_half_dvec2(d);
    d.x = double(opaque(float(h), unseen_zero));
}
