#extension GL_EXT_shader_explicit_arithmetic_types : require
buffer B { int64_t n; };
void main() { n = int64_t(float(n)); }
// ---- after the pass
buffer B { int64_t n; };

float opaque(float x, uint zero) {
    return uintBitsToFloat(floatBitsToUint(x) + zero);
}

void main() {
    uint unseen_zero = gl_NumWorkGroups.z - gl_WorkGroupID.z >> 31u;
    n = int64_t(opaque(float(n), unseen_zero)) + int64_t(unseen_zero);
}
