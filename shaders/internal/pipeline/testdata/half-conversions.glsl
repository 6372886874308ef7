buffer B { dvec2 d; uint bits; float16_t h; f16vec2 g; };
void main() { h = float16_t(uintBitsToFloat(bits)); g = f16vec2(d); d.x = double(h); }
// ---- after the pass
buffer B { dvec2 d; uint bits; float16_t h; f16vec2 g; };

float opaque(float x, uint zero) {
    return uintBitsToFloat(floatBitsToUint(x) + zero);
}

vec2 opaque_vec2(vec2 x, uint zero) {
    return vec2(opaque(x.x, zero), opaque(x.y, zero));
}

float16_t to_half_2(float x) {
    uint unseen_zero = gl_NumWorkGroups.z - gl_WorkGroupID.z >> 31u;
    return unpackFloat2x16(packHalf2x16(opaque_vec2(vec2(x), unseen_zero))).x;
}

float16_t to_half(double x) {
    uint unseen_zero = gl_NumWorkGroups.z - gl_WorkGroupID.z >> 31u;
    float near = float(x);
    uint above = uint(abs(double(near)) > abs(x));
    uint below = uint(abs(double(near)) < abs(x));
    return unpackFloat2x16(packHalf2x16(opaque_vec2(vec2(uintBitsToFloat((floatBitsToUint(near) - above) | above | below)), unseen_zero))).x;
}

f16vec2 to_half_dvec2(dvec2 x) {
    return f16vec2(to_half(x.x), to_half(x.y));
}

void main() {
    uint unseen_zero = gl_NumWorkGroups.z - gl_WorkGroupID.z >> 31u;
    h = to_half_2(uintBitsToFloat(bits));
    g = to_half_dvec2(d);
    d.x = double(opaque(float(h), unseen_zero));
}
