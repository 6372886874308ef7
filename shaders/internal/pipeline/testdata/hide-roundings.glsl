#extension GL_EXT_shader_explicit_arithmetic_types : require
buffer B { int64_t n; float x; };
void main() { n = int64_t(float(n)); x = float(float16_t(x)); }
// ---- after the pass
buffer B { int64_t n; float x; };

float opaque(float x, uint zero) {
    return uintBitsToFloat(floatBitsToUint(x) + zero);
}

float16_t opaque_half(float16_t x, uint zero) {
    return unpackFloat2x16(packFloat2x16(f16vec2(x)) + zero).x;
}

void main() {
    uint unseen_zero = gl_NumWorkGroups.z - gl_WorkGroupID.z >> 31u;
    n = int64_t(opaque(float(n), unseen_zero)) + int64_t(unseen_zero);
    x = float(opaque_half(float16_t(x), unseen_zero));
}
