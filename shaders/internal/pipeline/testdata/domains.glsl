buffer B { float x, y; };
void main() { y = atan(x) + clamp(x, y, 1.0) + clamp(x, 0.0, 1.0) + ldexp(x, 3); }
// ---- after the pass
buffer B { float x; float y; };

float c_atan(float x) {
    return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u || (floatBitsToUint(x) & 0x7fffffffu) < 0x38d1b717u ? x : uintBitsToFloat(floatBitsToUint(abs(atan(x))) | (floatBitsToUint(x) & 0x80000000u));
}

void main() {
    y = c_atan(x) + min(max(x, y), 1.0) + clamp(x, 0.0, 1.0) + x * 8.0;
}
