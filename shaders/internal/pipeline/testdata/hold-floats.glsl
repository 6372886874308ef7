buffer B { float a, b; uvec2 bits; };
void main() { a = a - b; bits = uvec2(floatBitsToUint(b - a), floatBitsToUint(b)); }
// ---- after the pass
buffer B { float a; float b; uvec2 bits; };

void main() {
    uint unseen_zero = gl_NumWorkGroups.z - gl_WorkGroupID.z >> 31u;
    a = a - b;
    bits = uvec2(floatBitsToUint(unseen_zero == 0u ? b - a : 0.0), floatBitsToUint(b));
}
