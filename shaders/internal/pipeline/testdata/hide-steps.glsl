buffer B { float end, by, sum; };
void main() {
    for (float k = 3.0; k > 0.0; k -= 0.3) sum += k;
    for (float k = 0.0; k < end; k = by + k) sum += k;
    // These stay.
    for (float k = -1.0; k <= 1.0; k += 0.5) sum += k;
    float drift = 0.0;
    for (float k = 1.0; k < end; k += sqrt(k)) drift += 0.1;
    sum += drift;
}
// ---- after the pass
buffer B { float end; float by; float sum; };

float opaque(float x, uint zero) {
    return uintBitsToFloat(floatBitsToUint(x) + zero);
}

void main() {
    uint unseen_zero = gl_NumWorkGroups.z - gl_WorkGroupID.z >> 31u;
    for (float k = 3.0; k > 0.0; k = opaque(k - 0.3, unseen_zero)) {
        sum += k;
    }
    for (float k = 0.0; k < end; k = opaque(by + k, unseen_zero)) {
        sum += k;
    }
    for (float k = -1.0; k <= 1.0; k += 0.5) {
        sum += k;
    }
    float drift = 0.0;
    for (float k = 1.0; k < end; k += sqrt(k)) {
        drift += 0.1;
    }
    sum += drift;
}
