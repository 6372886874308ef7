buffer B { float a, b, c; };
void main() {
    precise float error = fma(a, b, c);
    c = fma(error, a, b);
}
// ---- after the pass
buffer B { float a; float b; float c; };

float c_fma(float a, float b, float c) {
    precise float a1 = uintBitsToFloat((floatBitsToUint(a) + 2048u) & 0xfffff000u);
    precise float a0 = a - a1;
    precise float b1 = uintBitsToFloat((floatBitsToUint(b) + 2048u) & 0xfffff000u);
    precise float b0 = b - b1;
    precise float product = a * b;
    precise float low = a1 * b1 - product + a1 * b0 + a0 * b1 + a0 * b0;
    precise float sum = product + c;
    precise float lost = product - (sum - (sum - product)) + (c - (sum - product));
    precise float tail = low + lost;
    precise float least = low - (tail - (tail - low)) + (lost - (tail - low));
    precise bool tie = least != 0.0 && 4194305.0 * tail - 4194304.0 * tail == tail;
    precise float r = sum + (tie ? tail * (least < 0.0 == tail < 0.0 ? 1.125 : 0.875) : tail);
    return tail == 0.0 || isnan(r) ? sum : r;
}

void main() {
    precise float error = c_fma(a, b, c);
    c = fma(error, a, b);
}
