buffer B { float x; };
void main() { x = clamp(abs(x - 1.0 / 0.0), 0.0, 1.0); }
// ---- after the pass
buffer B { float x; };

float opaque(float x, uint zero) {
    return uintBitsToFloat(floatBitsToUint(x) + zero);
}

float c_max(float x, float y) {
    return x == x && y == y ? max(x, y) : x == x ? x : y;
}

float c_min(float x, float y) {
    return x == x && y == y ? min(x, y) : x == x ? x : y;
}

void main() {
    uint unseen_zero = gl_NumWorkGroups.z - gl_WorkGroupID.z >> 31u;
    x = c_min(c_max(abs(x - opaque(uintBitsToFloat(0x7f800000u), unseen_zero)), 0.0), 1.0);
}
