buffer B { vec2 v; float x, y; };
void main() {
    v = mix(v, pow(v, vec2(2)), x);
    y = pow(x, -5.0) + pow(2.0, x) + pow(x, 0.5) + mod(x, 4.0) + cosh(x) + length(x);
}
// ---- after the pass
buffer B { vec2 v; float x; float y; };

vec2 pow2(vec2 a) {
    return a * a;
}

float c_mix(float x, float y, float a) {
    return x * (a == 1.0 ? 0.0 : 1.0 - a) + y * a;
}

vec2 c_mix_vec2(vec2 x, vec2 y, float a) {
    return vec2(c_mix(x.x, y.x, a), c_mix(x.y, y.y, a));
}

float pow5(float a) {
    float power = a * a;
    return power * power * a;
}

float pow_half(float x) {
    return floatBitsToUint(x) - 0x80000001u < 0x7f7fffffu ? uintBitsToFloat(0x7fc00000u) : sqrt(abs(x));
}

float binary_mod(float x, float y) {
    float r = x - y * floor(x / y);
    return (floatBitsToUint(x) & 0x7fffffffu) >= 0x7f800000u ? uintBitsToFloat(0x7fc00000u) : r == 0.0 ? 0.0 : uintBitsToFloat(min(floatBitsToUint(r), floatBitsToUint(y) - 1u));
}

float c_cosh(float x) {
    float h = exp2(abs(x) * 1.442695 - 1.0);
    return h + 0.25 / h;
}

void main() {
    v = c_mix_vec2(v, pow2(v), x);
    y = 1.0 / pow5(x) + exp2(x) + pow_half(x) + binary_mod(x, 4.0) + c_cosh(x) + abs(x);
}
