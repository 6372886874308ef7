buffer B { float x; };
void main() {
    float zero = 0.0;
    precise float a = zero - x, b = 0.0 - x * 2.0;
    x = a + b;
}
// ---- after the pass
buffer B { float x; };

float opaque(float x, uint zero) {
    return uintBitsToFloat(floatBitsToUint(x) + zero);
}

void main() {
    uint unseen_zero = gl_NumWorkGroups.z - gl_WorkGroupID.z >> 31u;
    float zero = 0.0;
    precise float a = opaque(zero, unseen_zero) - x;
    precise float b = opaque(0.0, unseen_zero) - x * 2.0;
    x = a + b;
}
