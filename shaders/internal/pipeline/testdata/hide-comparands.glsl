buffer B { float x, y; };
void main() { x = x < y ? x : 0.0 <= y || x == y ? y : 1.0; }
// ---- after the pass
buffer B { float x; float y; };

float opaque(float x, uint zero) {
    return uintBitsToFloat(floatBitsToUint(x) + zero);
}

void main() {
    uint unseen_zero = gl_NumWorkGroups.z - gl_WorkGroupID.z >> 31u;
    float chosen;
    if (x < opaque(y, unseen_zero)) {
        chosen = x;
    } else if (opaque(0.0, unseen_zero) <= y || x == y) {
        chosen = y;
    } else {
        chosen = 1.0;
    }
    x = chosen;
}
