buffer B { float x; };
void main() { x = log(x) + exp(x); }
// ---- after the pass
buffer B { float x; };

float log_edges(float x, float inside) {
    uint bits = floatBitsToUint(x);
    return (floatBitsToUint(x) & 0x7fffffffu) == 0u ? uintBitsToFloat(0xff800000u) : bits > 0x7f800000u ? uintBitsToFloat(0x7fc00000u) : bits == 0x7f800000u ? x : inside;
}

float bounded_log(float x) {
    return log_edges(x, log(x));
}

float c_exp(float x) {
    return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u ? x : exp(x);
}

void main() {
    x = bounded_log(x) + c_exp(x);
}
