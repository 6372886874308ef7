buffer B { dvec2 d; };
void main() { d -= dvec2(1.0lf / 0.0lf, 2); }
// ---- after the pass
buffer B { dvec2 d; };

float opaque(float x, uint zero) {
    return uintBitsToFloat(floatBitsToUint(x) + zero);
}

void main() {
    uint unseen_zero = gl_NumWorkGroups.z - gl_WorkGroupID.z >> 31u;
    d -= dvec2(double(opaque(uintBitsToFloat(0x7f800000u), unseen_zero)), 2.0lf);
}
