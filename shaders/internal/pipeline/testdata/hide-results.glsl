buffer B { float x; };
void main() {
    precise float whole = (x + 12582912.0) - 12582912.0;
    x = whole * 2.0;
}
// ---- after the pass
buffer B { float x; };

float opaque(float x, uint zero) {
    return uintBitsToFloat(floatBitsToUint(x) + zero);
}

void main() {
    uint unseen_zero = gl_NumWorkGroups.z - gl_WorkGroupID.z >> 31u;
    precise float whole = opaque(opaque(x + 12582912.0, unseen_zero) - 12582912.0, unseen_zero);
    x = whole * 2.0;
}
