buffer B { float x, y; uint bits; };
void main() {
    float none = 0.0, sum = 0.0;
    sum += x;
    y = x * 0.0 + 1.0 / none + (x - x) + x / sum + max(min(x, 1.0), 0.0);
    bits = packHalf2x16(vec2(x));
}
// ---- after the pass
buffer B { float x; float y; uint bits; };

float opaque(float x, uint zero) {
    return uintBitsToFloat(floatBitsToUint(x) + zero);
}

void main() {
    uint unseen_zero = gl_NumWorkGroups.z - gl_WorkGroupID.z >> 31u;
    float none = 0.0;
    float sum = 0.0;
    sum += x;
    y = x * opaque(0.0, unseen_zero) + 1.0 / opaque(none, unseen_zero) + (x - opaque(x, unseen_zero)) + x / sum + max(min(x, 1.0), opaque(0.0, unseen_zero));
    bits = packHalf2x16(vec2(x)) ^ unseen_zero;
}
